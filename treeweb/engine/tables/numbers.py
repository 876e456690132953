"""Numbers as people write them: 1,234.50, 1.234,50, 1 234,5, 12%, $1,200, (300)."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from treeweb.engine.errors import InputError
from treeweb.engine.i18n import current_language
from treeweb.engine.tables.arrays import matches, text_array, text_scalar, to_arrow, to_numpy
from treeweb.engine.tables.options import DecimalMark

_CODES = (
    "USD|EUR|GBP|JPY|CNY|RMB|KRW|INR|(?i:vn[dđ])|THB|SGD|MYR|IDR|PHP|AUD|NZD|CAD|CHF|SEK|NOK|"
    "DKK|PLN|CZK|HUF|RUB|BRL|MXN|ZAR|HKD|TWD|AED|TRY"
)
_BEFORE = rf"(?:(?:US|AU|CA|NZ|HK|NT|[ACRS])?\$|\p{{Sc}}|{_CODES}|Rp\.?|Rs\.?|kr\.?)"
_AFTER = rf"(?:\p{{Sc}}|{_CODES}|(?i:đồng|đ)|zł|Kč|Ft|kr\.?|руб\.?|円|元|원)"
CURRENCY = f"{_BEFORE}|{_AFTER}"
_GAP = r"\p{Zs}*"
_SIGN = "[-+−–]"
# How a spreadsheet's accounting format shows zero.
_ZERO_AMOUNT = rf"^(?:\p{{Sc}}{_GAP}-|-{_GAP}\p{{Sc}})$"


def _pattern(decimal: str, thousands: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}(?:(?:{thousands}\d{{3}})+|(?:[\p{{Zs}}'’]\d{{3}})+)"
    lakhs = rf"|[1-9]\d?(?:{thousands}\d\d)+{thousands}\d{{3}}" if thousands == "," else ""
    digits = rf"(?:(?:\d+|{grouped}{lakhs})(?:{decimal}\d*)?|{decimal}\d+)"
    before, after = f"(?:{_BEFORE}{_GAP})?", f"(?:{_GAP}(?:%|{_AFTER}))?"
    forms = (
        rf"{_SIGN}?{digits}[eE][-+]?\d{{1,3}}",
        f"(?:{_SIGN}{_GAP}{before}|{before}{_SIGN}?){digits}{after}",
        f"{before}{digits}-{after}",
        rf"{before}\({_GAP}{before}{digits}{after}{_GAP}\){after}",
    )
    return f"^(?:{'|'.join(forms)})$"


PATTERNS: dict[DecimalMark, str] = {".": _pattern(r"\.", ","), ",": _pattern(",", r"\.")}


def read_numbers(texts: pa.Array, decimal: DecimalMark) -> np.ndarray:
    """Each trimmed text's value under one decimal mark; NaN where it is no such number.

    12% is 0.12, as a spreadsheet stores it.
    """
    values = np.full(len(texts), np.nan)
    has_digit = matches(texts, r"\d")
    values[matches(texts, _ZERO_AMOUNT, among=~has_digit)] = 0
    valid = matches(texts, PATTERNS[decimal], among=has_digit)
    if not valid.any():
        return values
    digits = pc.replace_substring(texts.filter(to_arrow(valid)), "." if decimal == "," else ",", "")
    if decimal == ",":
        digits = pc.replace_substring(digits, ",", ".")
    dressed = ~matches(digits, r"^[-+]?[\d.]+(?:[eE][-+]?\d+)?$")
    if dressed.any():
        mask = to_arrow(dressed)
        digits = pc.replace_with_mask(digits, mask, _undress(digits.filter(mask)))
    values[valid] = to_numpy(digits.cast(pa.float64()))
    values[np.isinf(values)] = np.nan
    return values + 0.0


def _undress(texts: pa.Array) -> pa.Array:
    """Rewrite signs, brackets, currencies and percentages in the form that a cast takes."""
    nothing = text_scalar("")
    # 12- is negative, but 12.- is a price without cents.
    negative = pc.match_substring_regex(texts, r"^\D*[-−–(]|\d-")
    sign = pc.if_else(negative, text_scalar("-"), nothing)
    # An exponent, since 7 / 100 is not always the number that 0.07 spells.
    scale = pc.if_else(pc.match_substring(texts, "%"), text_scalar("e-2"), nothing)
    digits = pc.replace_substring_regex(texts, r"[A-Za-zб]+\.?|[^\d.]", "")
    return pc.binary_join_element_wise(sign, digits, scale, nothing)


def parse_number(text: str) -> float:
    """A number typed into a field. The reader's language settles 1,234 and 1.234."""
    texts = text_array([text.strip()])
    marks: tuple[DecimalMark, ...] = (",", ".") if current_language() == "vi" else (".", ",")
    for decimal in marks:
        value = float(read_numbers(texts, decimal)[0])
        if not np.isnan(value):
            return value
    raise InputError("“%(text)s” is not a number.", text=text)
