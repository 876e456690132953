"""Numbers with more to them than digits: 70 kg, 8,5 triệu, 120k, 14:30."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from treeweb.engine.tables.arrays import matches, to_arrow, to_numpy
from treeweb.engine.tables.dates import seconds_of_day
from treeweb.engine.tables.typing.cells import Cells

_UNIT = (
    r"g|m|l|L|ft|mi|m2|m²|m³|ha|°[CF]?|℃|[KMGT]B|ms|(?i:kg|mg|lbs?|oz|km|cm|mm|ml|kWh?|km/h|mph|"
    r"mmHg|sec|mins?|hrs?|hours?|days?|weeks?|months?|years?|yrs?|pcs|"
    r"tuổi|năm|tháng|tuần|ngày|giờ|phút|người|lần|cái|tấn)"
)
_FACTORS = {"(?i:k|nghìn|ngàn)": 1e3, "M|(?i:triệu|tr)": 1e6, "B|(?i:bn|tỷ|tỉ)": 1e9}
_NUMBER = r"^[-−]?\p{Sc}?\d(?:[\d.,\p{Zs}]*\d)?\p{Zs}*"


def without_suffixes(
    texts: pa.Array, cells: Cells, known: np.ndarray | None
) -> tuple[pa.Array, str, np.ndarray | None]:
    """The bare numbers, the one unit that followed them, and each one's factor if any has one.

    `known` are the column's cells that were numbers already.
    """
    suffix = "|".join([_UNIT, *_FACTORS])
    suffixed = matches(texts, f"{_NUMBER}(?:{suffix})$", among=matches(texts, r"\d.*\D$"))
    # 12B alone is a seat or a flat.
    if not matches(texts, r"\p{Sc}|[^B]$|\pLB$", among=suffixed).any():
        return texts, "", None
    endings = pc.replace_substring_regex(texts, _NUMBER, "")
    factors = np.ones(len(texts))
    for spellings, factor in _FACTORS.items():
        factors[matches(endings, f"^(?:{spellings})$", among=suffixed)] = factor
    units = endings.filter(to_arrow(suffixed & (factors == 1))).unique().to_pylist()
    plain = 0 if known is None else int(np.count_nonzero(~np.isnan(known)))
    # Beside mostly bare numbers, "12 triệu" may mean 12, and "6 months" be one among years.
    usual = cells.count(suffixed) >= plain + cells.count(~suffixed & ~cells.no_value)
    kinds = {re.sub(r"(?<=\w\w)s$", "", unit.lower()) for unit in units}
    if not usual or len(kinds) + (factors > 1).any() > 1:
        return texts, "", None
    bare = pc.replace_substring_regex(texts, rf"(\d)\p{{Zs}}*(?:{suffix})$", r"\1")
    return bare, max(units, default=""), None if units else factors


def without_footnotes(texts: pa.Array) -> pa.Array:
    """1,200[3] and 4.5† as tables on the web have them. 4* may be a hotel, and stays."""
    mark = r"(\d%?)(?: ?\[\w{1,2}\]|†)+$|(\d[\d.,]\d+%?)\*+$"
    if not matches(texts, r"[]*†]$").any():
        return texts
    return pc.replace_substring_regex(texts, mark, r"\1\2")


def clock_hours(texts: pa.Array, cells: Cells) -> np.ndarray | None:
    """Times of day and lengths of time in hours, if that is what most cells hold."""
    shaped = matches(texts, r"^\d{1,4}:\d\d")
    if cells.count(shaped) <= cells.count(~shaped & ~cells.no_value):
        return None
    encoded = texts.dictionary_encode()
    seconds = [seconds_of_day(text) if text else np.nan for text in encoded.dictionary.to_pylist()]
    # Four decimals keep the seconds apart.
    return np.round(np.array(seconds) / 3600, 4)[to_numpy(encoded.indices)]
