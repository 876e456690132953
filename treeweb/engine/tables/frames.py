"""From a pandas data frame to a table."""

import warnings
from collections import Counter

import numpy as np
import pandas as pd
from pandas.api import types

from treeweb.engine.errors import InputError
from treeweb.engine.tables.arrays import text_array
from treeweb.engine.tables.dates import is_date_or_time
from treeweb.engine.tables.files.columns import RawColumn
from treeweb.engine.tables.notation import Notation
from treeweb.engine.tables.notation.numbers import number_form, number_shape
from treeweb.engine.tables.options import ReadingOptions
from treeweb.engine.tables.table import Column, Table
from treeweb.engine.tables.typing.candidates import Candidate
from treeweb.engine.tables.typing.conventions import Conventions
from treeweb.engine.tables.typing.inference import TypeInferrer
from treeweb.engine.tables.typing.remarks import Remarks
from treeweb.engine.tables.typing.respelling import known_spellings
from treeweb.engine.tables.values import number_text
from treeweb.engine.threads import parallel_map

_LABELS_TRIED = 16
_FEW_VALUES = 12
# Python writes numbers with a decimal point.
_POINT = Notation(convention=".", forms=("9",))


def label_of(value: object) -> str:
    """A cell as a category's label. 1 and 1.0 are one label: blanks turn integers into floats."""
    return number_text(float(value)) if isinstance(value, float | np.floating) else str(value)


def as_category(name: str, series: pd.Series) -> Column:
    ordered = isinstance(series.dtype, pd.CategoricalDtype) and bool(series.dtype.ordered)
    if isinstance(series.dtype, pd.CategoricalDtype):
        codes, values = series.array.codes, series.dtype.categories
    else:
        try:
            codes, values = pd.factorize(series)
        except TypeError:
            raise InputError("“%(name)s” holds lists. Leave the column out.", name=name) from None
    texts = [label_of(value) for value in values.tolist()]
    labels = [text for text in dict.fromkeys(texts if ordered else sorted(texts)) if text.strip()]
    if labels == texts:
        return Column.from_codes(name, codes, labels, ordered)
    return Column(name, "category", codes).relabel(labels, texts, ordered)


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
    # The time on the clock of the column's zone, which is what "before 2024-03-01" means.
    if series.dtype == object:
        zones = Counter(getattr(value, "tzinfo", None) for value in series.dropna())
        zone = next((zone for zone, _count in zones.most_common() if zone), None)
        series = series.map(
            lambda v: v.astimezone(zone).replace(tzinfo=None) if getattr(v, "tzinfo", None) else v
        )
    elif isinstance(series.dtype, pd.PeriodDtype):
        series = series.dt.to_timestamp()
    moments = pd.to_datetime(series).dt.tz_localize(None).to_numpy(dtype="datetime64[us]")
    return Column(name, "date", np.where(np.isnat(moments), np.nan, moments.astype(np.int64) / 1e6))


def _as_stored(name: str, series: pd.Series) -> Column | None:
    """Numbers and dates by their dtype or their objects."""
    if types.is_complex_dtype(series.dtype):
        raise InputError("Complex data not supported: “%(name)s”.", name=name)
    content = types.infer_dtype(series) if series.dtype == object else ""
    if content in ("integer", "floating", "mixed-integer-float", "decimal") or (
        types.is_numeric_dtype(series.dtype) and not types.is_bool_dtype(series.dtype)
    ):
        return as_number(name, series)
    is_moment = series.dtype.kind == "M" or isinstance(series.dtype, pd.PeriodDtype)
    if content in ("date", "datetime", "datetime64") or is_moment:
        return as_date(name, series)
    if content in ("timedelta", "timedelta64") or series.dtype.kind == "m":
        return as_number(name, pd.to_timedelta(series).dt.total_seconds())
    return None


def column_of(name: str, series: pd.Series) -> Column:
    """pandas leaves dates as text, and numbers too as soon as one cell is "?" or "$5"."""
    if (stored := _as_stored(name, series)) is not None:
        return stored
    category = as_category(name, series)
    if isinstance(series.dtype, pd.CategoricalDtype) or len(category.labels) <= _FEW_VALUES:
        return category
    tried = category.labels[:: len(category.labels) // _LABELS_TRIED + 1]
    values = [text for text in tried if number_form(number_shape(text)) or is_date_or_time(text)]
    if len(values) < len(tried) / 2:
        return category
    # Bare digits were made text on purpose, to serve as categories.
    if all(map(str.isdecimal, category.labels)) and not category.blanks > series.isna().sum():
        return category
    inferrer = _inferrer(category)
    found = inferrer.infer()
    settled = _settled(found, inferrer.remarks, _POINT) if isinstance(found, Candidate) else None
    return category if settled is None else settled


def _inferrer(category: Column) -> TypeInferrer:
    raw = RawColumn.coded(text_array(["", *category.labels]), category.data + np.int32(1))
    return TypeInferrer(raw, Remarks(category.name, np.arange(len(raw)) + 1), ReadingOptions())


def _settled(candidate: Candidate, remarks: Remarks, earlier: Notation) -> Column | None:
    """No other column has a say, and unreadable cells give a Python warning."""
    column = Conventions(ReadingOptions()).column(candidate, remarks, earlier)
    for note in remarks.notes:
        if note.topic == "unreadable":
            warnings.warn(str(note), stacklevel=2)
    return column


def table_of(frame: pd.DataFrame) -> Table:
    named = [(str(name), series) for name, series in frame.items()]
    if len({name for name, _ in named}) < len(named):
        raise InputError("Two columns have the same name. Rename one of them.")
    return Table(tuple(parallel_map(lambda pair: column_of(*pair), named)))


def column_like(known: Column, series: pd.Series) -> Column:
    """New cells in a known column's terms. Labels become their index there; infinity if new."""
    if known.kind != "category":
        stored = _as_stored(known.name, series)
        if stored is None or stored.kind != known.kind:
            return _read_like(known, series)
        return stored
    column = as_category(known.name, series)
    code_of = {label: code for code, label in enumerate(known.labels)}
    codes = [code_of.get(label, np.inf) for label in known_spellings(column.labels, known.labels)]
    return Column(known.name, "number", np.array([*codes, np.nan], dtype=np.float32)[column.data])


def _read_like(known: Column, series: pd.Series) -> Column:
    inferrer = _inferrer(as_category(known.name, series))
    candidate = inferrer.read_as(known.kind, known.notation)
    assert isinstance(candidate, Candidate)
    if candidate.strays.any() and not candidate.value_count():
        raise InputError(
            "“%(name)s” does not have the type that it had in training: %(cause)s",
            name=known.name,
            cause=candidate.cells.quoted(candidate.strays),
        )
    earlier = known.notation if known.notation.convention else _POINT
    if (column := _settled(candidate, inferrer.remarks, earlier)) is None:
        raise InputError(
            "“%(text)s” in “%(name)s” can be read in two ways. Convert the column first.",
            text=candidate.cells.text(int(candidate.ambiguous.argmax())),
            name=known.name,
        )
    return column
