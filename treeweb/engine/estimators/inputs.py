"""The arguments of `fit` and `predict`, as the engine takes them."""

from collections.abc import Container
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_array, column_or_1d

from treeweb.engine.errors import InputError
from treeweb.engine.tables.frames import as_category, as_number
from treeweb.engine.tables.table import Column


def as_frame(X: Any) -> tuple[pd.DataFrame, bool]:
    """The input as a data frame, and whether its columns have names."""
    if isinstance(X, pd.DataFrame):
        if not len(X):
            raise InputError("The table has no rows.")
        named = any(isinstance(name, str) for name in X.columns)
        frame = X
    else:
        # A list of rows may mix text and numbers, which numpy would turn into text alike.
        X = np.array(X, dtype=object) if isinstance(X, list | tuple) else X
        frame = pd.DataFrame(check_array(X, dtype=None, ensure_all_finite=False), copy=False)
        named = False
    names = [str(name) if named else f"x{j}" for j, name in enumerate(frame.columns)]
    return frame.set_axis(names, axis="columns"), named


def free_name(values: Any, usual: str, taken: Container[str]) -> str:
    """The name of a series or else the usual one, made unlike those that are taken."""
    name = str(getattr(values, "name", None) or usual)
    while name in taken:
        name += "_"
    return name


def target_series(y: Any, rows: int, estimator: str) -> pd.Series:
    if y is None:
        raise InputError(
            "%(estimator)s requires y to be passed, but the target y is None.", estimator=estimator
        )
    series = y if isinstance(y, pd.Series) else pd.Series(column_or_1d(y, warn=True))
    if len(series) != rows:
        raise InputError(
            "The table has %(rows)s rows, but the target has %(values)s values.",
            rows=rows,
            values=len(series),
        )
    return series


def _one_for_each_row(values: Any, rows: int, name: str) -> np.ndarray:
    array = np.asarray(values)
    if array.shape != (rows,):
        raise InputError(
            "%(name)s needs one value for each of the %(rows)s rows.", name=name, rows=rows
        )
    return array


def group_column(groups: Any, rows: int) -> Column | None:
    if groups is None or groups is False:
        return None
    values = pd.Series(_one_for_each_row(groups, rows, "groups"))
    return as_category(str(getattr(groups, "name", None) or "groups"), values)


def weight_column(sample_weight: Any, rows: int, taken: Container[str]) -> Column:
    values = pd.Series(_one_for_each_row(sample_weight, rows, "sample_weight"))
    name = free_name(sample_weight, "sample_weight", taken)
    column = as_number(name, pd.to_numeric(values, errors="coerce"))
    if not column.data.any():
        raise InputError("Every sample_weight is zero, so no row is left.")
    return column


def weight_setting(weights: Column, kind: str | None) -> str:
    """The field of `Settings` that is to name the column."""
    if kind is None:
        kind = "sampling" if (np.floor(weights.data) < weights.data).any() else "frequency"
    if kind not in ("frequency", "sampling"):
        raise InputError("weight_kind is “frequency”, “sampling” or None.")
    return "weight" if kind == "frequency" else "sampling_weight"
