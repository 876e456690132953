"""TreeWeb's engine: plain Python, usable without the web application."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from treeweb.engine.classifier import TreeClassifier
    from treeweb.engine.tables.reading import read_table

__all__ = ["TreeClassifier", "read_table"]

# Loaded on first use: scikit-learn alone takes longer to import than a small tree takes to train.
_HOMES = {"TreeClassifier": "classifier", "read_table": "tables.reading"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
