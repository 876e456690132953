"""TreeWeb's engine: plain Python, usable without the web application."""

# scikit-learn alone takes longer to import than a small tree takes to train.
lazy from treeweb.engine.estimators.classifier import TreeClassifier
lazy from treeweb.engine.estimators.regressor import TreeRegressor
lazy from treeweb.engine.tables.reading import read_table

__all__ = ["TreeClassifier", "TreeRegressor", "read_table"]
