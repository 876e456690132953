"""Numbers as people write them: 1.234,50, 12%, ($1,200), 70 kg, 8,5 triệu, 13.50 DR, <1."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

from treeweb.engine.tables.notation.spelling import TRUTH_VALUES, tidy

_SIGNS = "[$¢-¥֏؋৳฿៛₠-⃀￠￡￥￦]"
_CODES = (
    "USD|EUR|GBP|JPY|CNY|RMB|KRW|INR|(?i:vn[dđ])|THB|SGD|MYR|IDR|PHP|AUD|NZD|CAD|CHF|SEK|NOK|"
    "DKK|PLN|CZK|HUF|RUB|BRL|MXN|ZAR|HKD|TWD|AED|TRY"
)
_BEFORE = rf"(?:US|AU|CA|NZ|HK|NT|[ACRS])?\$|{_SIGNS}|{_CODES}|Rp\.?|Rs\.?|kr\.?"
_AFTER = rf"{_SIGNS}|{_CODES}|(?i:đồng|đ)|zł|Kč|Ft|kr\.?|руб\.?|円|元|원"
_MEASURES = (
    r"g|m|l|L|ft|mi|m²|m³|ha|°[CF]?|℃|[KMGT]B|ms|(?i:kg|mg|lbs?|oz|km|cm|mm|ml|kWh?|km/h|mph|"
    r"mmHg|sec|mins?|hrs?|hours?|days?|weeks?|months?|years?|yrs?|pcs|"
    r"tuổi|năm|tháng|tuần|ngày|giờ|phút|người|lần|cái|tấn)"
)
_FACTORS = {"(?i:k|nghìn|ngàn)": 3, "M|(?i:triệu|tr)": 6, "B|(?i:bn|tỷ|tỉ)": 9}
_SHAPE = (
    rf"(?:(?P<bound>[<>]=?|[≤≥]) ?)?(?:(?P<sign>[-+]) ?)?(?:(?P<before>{_BEFORE}) ?)?"
    rf"(?:(?P<bracket>\() ?(?:(?P<inside>{_BEFORE}) ?)?)?(?P<late_sign>[-+])?"
    r"(?P<body>[.,]?[09](?:[.,' ]?9)*[.,]?)(?P<exponent>[eE][-+]?9{1,3})?(?P<minus>-)?"
    rf"(?: ?(?P<factor>{'|'.join(_FACTORS)})(?![A-Za-z]))?(?: ?(?P<after>%|{_AFTER}))?"
    rf"(?: ?(?P<measure>{_MEASURES}|m9))?(?(bracket) ?\)(?: ?(?P<outside>%|{_AFTER}))?)"
    r"(?: ?(?P<side>(?i:dr|cr))\.?)?(?P<plus>\+)?(?P<footnote>(?: ?\[\w\w?\]|[†*])*)"
)
# How a spreadsheet's accounting format shows zero.
_ZERO = f"{_SIGNS} ?-|- ?{_SIGNS}"


class NumberForm(NamedTuple):
    """What the cells of one shape mean. The `body` is their digits, with the marks among them.

    The `frame` is the shape with one 9 for the body. `power` is the power of ten that a per cent
    sign or a factor such as k stands for, and `bound` is -1 for <5 and 1 for >5 or 5+.
    """

    frame: str
    body: str
    negative: bool = False
    power: int = 0
    bound: int = 0
    currency: str = ""
    measure: str = ""
    factor: str = ""
    scientific: bool = False

    @property
    def suffix(self) -> str:
        """Equal for what can share a column: Kg and kg, day and days, or any two factors."""
        return "×" * bool(self.factor) + re.sub(r"(?<=\w\w)s$", "", self.measure.lower())


def number_shape(text: str) -> str:
    """The tidied text with 9 for each digit, but for a first digit that is 0."""
    return re.sub(r"^([^0-9]*0)|[0-9]", lambda found: found[1] or "9", tidy(text))


@lru_cache(maxsize=10_000)
def number_form(shape: str) -> NumberForm | None:
    if re.fullmatch(_ZERO, shape):
        return NumberForm(shape, "", currency=shape.strip("- "))
    found = re.fullmatch(_SHAPE, shape)
    if not found:
        return None
    body, after = found["body"], found["after"] or found["outside"] or ""
    # 12- is negative, but 12.- is a price without cents.
    minus = found["minus"] if body[-1].isdigit() else None
    signs = [s for s in (*found.group("sign", "late_sign", "bracket", "side"), minus) if s]
    if len(signs) > 1 or (found["exponent"] and shape.lstrip("-+") != body + found["exponent"]):
        return None
    factor = found["factor"] or ""
    power = next((p for words, p in _FACTORS.items() if re.fullmatch(words, factor)), 0)
    start, end = found.span("body")
    return NumberForm(
        shape[:start] + re.sub("[09](.*9)?", "9", body) + shape[end:],
        body,
        negative=bool(signs) and signs[0].lower() in ("-", "(", "dr"),
        power=power - 2 * (after == "%"),
        bound=-1 if shape[0] in "<≤" else int(bool(found["bound"] or found["plus"])),
        currency=found["before"] or found["inside"] or after.strip("%"),
        measure=(found["measure"] or "").replace("m9", "m²"),
        factor=factor,
        scientific=bool(found["exponent"]),
    )


def decimal_places(body: str, mark: str) -> int | None:
    """How many of a body's digits are decimals under this decimal mark; None if it does not fit."""
    whole, _mark, decimals = body.partition(mark)
    group = r"\." if mark == "," else ","
    # India groups by twos above the thousand.
    lakhs = "|99?(,99)+,999" if mark == "." else ""
    fits = re.fullmatch(rf"[09]*|9{{1,3}}(({group}999)+|([ ']999)+){lakhs}", whole)
    return len(decimals) if fits and not decimals.strip("09") else None


def suffixes_of(frames: Iterable[str]) -> set[str]:
    return {form.suffix for form in map(number_form, frames) if form and form.suffix}


def has_fitting_suffix(text: str, frames: Iterable[str]) -> bool:
    """Whether the cell has no unit or factor other than those of its column's frames."""
    return suffixes_of([number_shape(text)]) <= suffixes_of(frames)


def beyond(value: Any, bound: Any, places: int) -> Any:
    """A bound's value: one step past its number. Also takes arrays."""
    scale = 10.0**places
    return ((value * scale + 0.5) // 1 + bound) / scale


def read_number(text: str, mark: str, places: int = 6) -> float | None:
    """The number that a cell spells with this decimal mark, if any."""
    text = tidy(text)
    text = TRUTH_VALUES.get(text.lower(), text)
    form = number_form(number_shape(text))
    if form is None or (decimals := decimal_places(form.body, mark)) is None:
        return None
    digits = re.sub("[^0-9]", "", text)[: len(re.sub("[^09]", "", form.body))]
    power = int(text.lower().partition("e")[2]) if form.scientific else form.power
    # An exponent, since 7 / 100 is not always the number that 0.07 spells.
    value = float(f"{'-' * form.negative}0{digits}e{power - decimals}") + 0.0
    if abs(value) == float("inf"):
        return None
    return beyond(value, form.bound, places) if form.bound else value
