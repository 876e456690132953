"""TreeWeb's engine: plain Python, usable without the web application."""

import os
import sys

# scikit-learn alone takes longer to import than a small tree takes to train.
lazy from treeweb.engine.estimators.classifier import TreeClassifier
lazy from treeweb.engine.estimators.regressor import TreeRegressor
lazy from treeweb.engine.tables.reading import read_table

if sys.platform == "win32":
    # Where the msvc-runtime package puts MSVCP140.dll, which numba needs.
    os.add_dll_directory(sys.prefix)

__all__ = ["TreeClassifier", "TreeRegressor", "read_table"]
