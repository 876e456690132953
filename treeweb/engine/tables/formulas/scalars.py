"""The operations of `terms` on single values. The Python export carries this source."""

import math
import unicodedata
from typing import Any

from treeweb.engine.tables.notation.spelling import merge_key

# A blank number. Blank text is "", and a test gives 1 or 0.
BLANK = math.nan


def divide(a: float, b: float) -> float:
    return a / b if b else BLANK


def power(a: float, b: float) -> float:
    return BLANK if math.isnan(a) or math.isnan(b) else math.pow(a, b)


def ln(a: float) -> float:
    return math.log(a) if a > 0 else BLANK


def floor(a: float) -> float:
    return float(math.floor(a)) if math.isfinite(a) else a


def less(a: float, b: float) -> float:
    return BLANK if math.isnan(a) or math.isnan(b) else float(a < b)


def equal(a: float, b: float) -> float:
    return BLANK if math.isnan(a) or math.isnan(b) else float(a == b)


def missing(a: float) -> float:
    return float(math.isnan(a))


def otherwise(a: float, b: float) -> float:
    return b if math.isnan(a) else a


def choose(test: float, yes: Any, no: Any) -> Any:
    if math.isnan(test):
        return "" if isinstance(yes, str) else BLANK
    return yes if test else no


def join(a: str, b: str) -> str:
    return a + b


def part(text: str, start: float, count: float) -> str:
    return text[int(start) - 1 :][: int(count)]


def length(text: str) -> float:
    return float(len(text))


def spell(whole: float) -> str:
    return str(int(whole))


def same(a: str, b: str) -> float:
    return float(merge_key(a) == merge_key(b))


def precedes(a: str, b: str) -> float:
    keys = [unicodedata.normalize("NFD", merge_key(text)) for text in (a, b)]
    return float(keys[0] < keys[1])
