"""SPSS, Stata and SAS store a date or a time as a number. Only its display format tells."""

import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from treeweb.engine.tables.arrays import text_array, to_arrow
from treeweb.engine.tables.files.cell_types import CellType
from treeweb.engine.tables.files.columns import RawColumn, from_arrow
from treeweb.engine.tables.report import StatisticsFormat
from treeweb.engine.tables.values import DAY

_FIRST, _END = np.array(["0001-01-01", "10000-01-01"], "datetime64[s]").astype(float)


class Clock(NamedTuple):
    """It counts steps of so many `seconds`, or `per_year` of them, from `start`.

    With no start it tells a time of day or a duration.
    """

    start: str | None
    seconds: float = 1
    per_year: int = 0


_SPSS = {
    r"([AEJS]?DATE|QYR|MOYR|WKYR|DATETIME|YMDHMS)[\d.]*": Clock("1582-10-14"),
    r"[DM]?TIME[\d.]*": Clock(None),
}
_STATA = {
    # Only hours, minutes and seconds are shown.
    r"%-?t[cC](HH|Hh|hH|hh|MM|mm|SS|ss|\.s+|[aApP]\.?[mM]\.?|[:_.])+": Clock(None, 0.001),
    r"%-?t[cC].*": Clock("1960-01-01", 0.001),
    r"%-?t?d.*": Clock("1960-01-01", DAY),
    r"%-?tw.*": Clock("1960-01-01", per_year=52),
    r"%-?tm.*": Clock("1960-01-01", per_year=12),
    r"%-?tq.*": Clock("1960-01-01", per_year=4),
    r"%-?th.*": Clock("1960-01-01", per_year=2),
}
_SAS = {
    r"(?i)(DATETIME|DATEAMPM|MDYAMPM|DT[A-Z]+|NLDATM[A-Z]*|EURDFDT|([BE]|IS)8601(D[NTXZ]|LX))"
    r"[\d.]*": Clock("1960-01-01"),
    r"(?i)(DATE|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|MONYY|YYMON|JULIAN|JULDAY|"
    r"(WEEK|WORD)DAT[EX]|DAY|DOWNAME|WEEKDAY|WEEK[UVW]|MONTH|MONNAME|QTRR?|YEAR|NLDATE[A-Z]*|"
    r"EURDF[A-Z]+|([BE]|IS)8601DA)[\d.]*": Clock("1960-01-01", DAY),
    r"(?i)(TIME|TIMEAMPM|TOD|HHMM|HOUR|MMSS|NLTIM[A-Z]+|([BE]|IS)8601(T[MXZ]|LZ))[\d.]*": Clock(
        None
    ),
}
_CLOCKS = {"sav": _SPSS, "dta": _STATA, "sas7bdat": _SAS, "xpt": _SAS}


def as_moments(
    numbers: np.ndarray, display_format: str, kind: StatisticsFormat
) -> tuple[RawColumn, CellType] | None:
    """None for the format of a number, or if some value is no date of the years 1 to 9999."""
    clocks = _CLOCKS[kind].items()
    clock = next((each for form, each in clocks if re.fullmatch(form, display_format)), None)
    blank = np.isnan(numbers)
    counts = np.where(blank, 0, numbers)
    if clock is None or np.abs(counts).max(initial=0) > (1e6 if clock.per_year else 1e15):
        return None
    seconds = np.round(_seconds(counts, clock), 3)
    if clock.start is None:
        return _times(seconds, blank), CellType.TIME
    if ((seconds < _FIRST) | (seconds >= _END)).any():
        return None
    if (seconds[~blank] % DAY).any():
        steps, arrow_type = np.round(seconds * 1000).astype(np.int64), pa.timestamp("ms")
    else:
        steps, arrow_type = (seconds // DAY).astype(np.int32), pa.date32()
    buffers = [to_arrow(~blank).buffers()[1], pa.py_buffer(steps)]
    return from_arrow(pa.chunked_array([pa.Array.from_buffers(arrow_type, len(steps), buffers)]))


def _seconds(counts: np.ndarray, clock: Clock) -> np.ndarray:
    """Since 1970. A week, month, quarter or half-year becomes its first day."""
    start = np.datetime64(clock.start or "1970-01-01")
    if not clock.per_year:
        return counts * clock.seconds + start.astype("datetime64[s]").astype(float)
    years, steps = np.divmod(counts.astype(np.int64), clock.per_year)
    months, days = (0, 7 * steps) if clock.per_year == 52 else (12 // clock.per_year * steps, 0)
    first = start.astype("datetime64[M]") + (12 * years + months).astype("timedelta64[M]")
    return first.astype("datetime64[s]").astype(float) + days * DAY


def _times(seconds: np.ndarray, blank: np.ndarray) -> RawColumn:
    def text(value: float) -> str:
        minutes, rest = divmod(abs(value), 60)
        hours, minutes = divmod(int(minutes), 60)
        return f"{'-' * (value < 0)}{hours:02}:{minutes:02}:{rest:06.3f}".removesuffix(".000")

    distinct, codes = np.unique(seconds, return_inverse=True)
    texts = text_array([*map(text, distinct.tolist()), ""])
    return RawColumn.coded(texts, np.where(blank, len(distinct), codes))
