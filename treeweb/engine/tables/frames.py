"""From a pandas data frame to a table."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd
from pandas.api import types

from treeweb.engine.errors import InputError
from treeweb.engine.tables.table import BLANK_CODE, Column, Kind, Table
from treeweb.engine.tables.typing.markers import NO_VALUE
from treeweb.engine.tables.values import number_text, spelling_key
from treeweb.engine.threads import parallel_slices

_NO_VALUE = re.compile(NO_VALUE)
# Without a leading zero, and short enough not to be a code.
_NUMBER = re.compile(r"[-+]?(?:0|[1-9]\d{0,14}|(?=\.))(?:\.\d+)?(?:[eE][-+]?\d\d?)?")
_ISO_DATE = re.compile(r"[12]\d{3}-\d\d-\d\d(?:[ T][\d:.]+)?")
_FEW_VALUES = 12


def label_of(value: object) -> str:
    """A cell as a category's label. 1 and 1.0 are one label: blanks turn integers into floats."""
    return number_text(float(value)) if isinstance(value, float | np.floating) else str(value)


def as_category(name: str, series: pd.Series) -> Column:
    ordered = isinstance(series.dtype, pd.CategoricalDtype) and bool(series.dtype.ordered)
    if isinstance(series.dtype, pd.CategoricalDtype):
        codes, values = series.array.codes, series.dtype.categories
    else:
        codes, values = pd.factorize(series)
    texts = [label_of(value) for value in values.tolist()]
    labels = [text for text in dict.fromkeys(texts if ordered else sorted(texts)) if text.strip()]
    if labels == texts:
        return Column.from_codes(name, codes, labels, ordered)
    code_of = {label: code for code, label in enumerate(labels)}
    recoded = np.array([*(code_of.get(text, BLANK_CODE) for text in texts), BLANK_CODE])
    small = recoded.astype(np.min_scalar_type(-len(labels) - 1))
    return Column.from_codes(name, small[codes], labels, ordered)


def as_number(name: str, series: pd.Series) -> Column:
    if series.dtype in (np.float32, np.float64):
        data = series.to_numpy()
    else:
        data = series.to_numpy(dtype=float, na_value=np.nan)
    data = np.ascontiguousarray(data)
    if np.isinf(data).any():
        raise InputError(
            "“%(name)s” has an infinite value. Replace it, or make it blank.", name=name
        )
    return Column(name, "number", data)


def as_date(name: str, series: pd.Series) -> Column:
    # The clock time as written, which is what a cut such as "before 2024-03-01" means.
    moments = pd.to_datetime(series).dt.tz_localize(None).to_numpy(dtype="datetime64[us]")
    return Column(name, "date", np.where(np.isnat(moments), np.nan, moments.astype(np.int64) / 1e6))


def column_of(name: str, series: pd.Series) -> Column:
    """Numbers and dates by their dtype, their objects or their text; all else is a category."""
    if types.is_complex_dtype(series.dtype):
        raise InputError("Complex data not supported: “%(name)s”.", name=name)
    content = types.infer_dtype(series) if series.dtype == object else ""
    if content in ("integer", "floating", "mixed-integer-float", "decimal") or (
        types.is_numeric_dtype(series.dtype) and not types.is_bool_dtype(series.dtype)
    ):
        return as_number(name, series)
    if content in ("date", "datetime", "datetime64") or types.is_datetime64_any_dtype(series.dtype):
        return as_date(name, series)
    if types.is_timedelta64_dtype(series.dtype):
        return as_number(name, series.dt.total_seconds())
    category = as_category(name, series)
    if isinstance(series.dtype, pd.CategoricalDtype) or len(category.labels) <= _FEW_VALUES:
        return category
    return _spelled_values(category, series) or category


def _spelled_values(category: Column, series: pd.Series) -> Column | None:
    """pandas leaves dates as text, and numbers too as soon as one cell is "?" or a space."""

    def all_are(shape: re.Pattern[str]) -> bool:
        texts = map(str.strip, category.labels)
        return all(shape.fullmatch(text) or _NO_VALUE.match(text) for text in texts)

    if all_are(_ISO_DATE):
        with suppress(ValueError):
            return as_date(category.name, _parse(series, "date"))
    if not all_are(_NUMBER):
        return None
    column = as_number(category.name, _parse(series, "number"))
    # Whole numbers with no such cell were made text on purpose, to serve as categories.
    marked = column.blanks > series.isna().sum()
    return column if marked or (column.data % 1 > 0).any() else None


def _parse(series: pd.Series, kind: Kind) -> pd.Series:
    """Text as numbers or dates. Raises ValueError for a cell that is neither that nor a marker."""
    if not types.is_string_dtype(series.dtype):
        return series
    markers = [
        value
        for value in series.unique()
        if isinstance(value, str) and (not value.strip() or _NO_VALUE.match(value.strip()))
    ]
    filled = series.mask(series.isin(markers) | series.isna(), np.nan)
    return pd.to_datetime(filled, format="ISO8601") if kind == "date" else filled.astype(float)


def table_of(frame: pd.DataFrame) -> Table:
    named = [(str(name), series) for name, series in frame.items()]
    if len({name for name, _ in named}) < len(named):
        raise InputError("Two columns have the same name. Rename one of them.")
    columns: list[Column | None] = [None] * len(named)

    def convert(hand: slice) -> None:
        columns[hand] = [column_of(name, series) for name, series in named[hand]]

    parallel_slices(convert, len(named), cells=frame.size)
    return Table(tuple(column for column in columns if column is not None))


def column_like(known: Column, series: pd.Series) -> Column:
    """New cells in a known column's terms. Labels become their index there; infinity if new."""
    if known.kind != "category":
        try:
            convert = as_date if known.kind == "date" else as_number
            return convert(known.name, _parse(series, known.kind))
        except InputError:
            raise
        except (TypeError, ValueError) as error:
            raise InputError(
                "“%(name)s” does not have the type that it had in training: %(cause)s",
                name=known.name,
                cause=str(error),
            ) from error
    column = as_category(known.name, series)
    exact = {label: code for code, label in enumerate(known.labels)}
    alike = {spelling_key(label): code for label, code in reversed(exact.items())}
    codes = [exact.get(label, alike.get(spelling_key(label), np.inf)) for label in column.labels]
    return Column(known.name, "number", np.array([*codes, np.nan], dtype=np.float32)[column.data])
