"""Which spellings are one value, and which are blank."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence

ERROR_CELLS = (
    *("#N/A", "#NAME?", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"),
    *("#GETTING_DATA", "#FIELD!", "#BLOCKED!", "#CONNECT!", "#BUSY!", "#UNKNOWN!", "#ERROR!"),
    *("#NV", "#WERT!", "#ZAHL!", "#BEZUG!", "#VALEUR!", "#NOM?", "#N/D", "#¡DIV/0!", "#¡VALOR!"),
    *("#¡REF!", "#¡NUM!", "#¡NULO!", "Err:501", "Err:502", "Err:503", "Err:504", "Err:508"),
    *("Err:509", "Err:510", "Err:511", "Err:522", "Err:523"),
)
# Characters that only look different from a plainer one, or cannot be seen at all.
PLAINER = {
    **dict.fromkeys("\x1a\u00ad\u200b\u200e\u200f\u2060\ufeff", ""),
    **dict.fromkeys("\t\n\v\f\r\x1c\x1d\x1e\x1f\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000", " "),
    **dict.fromkeys(map(chr, range(0x2000, 0x200B)), " "),
    **dict(zip("‘’“”−–—", "''\"\"---", strict=True)),
    **{chr(0xFF00 + offset): chr(0x20 + offset) for offset in range(1, 95)},
}
# Both Hòa and Hoà, Thủy and Thuỷ are right, and keyboards differ in which they type.
LATE_TONES = {
    a + tone + b: a + b + tone
    for a, b in ("oa", "oe", "uy")
    for tone in "\u0300\u0301\u0303\u0309\u0323"
}
TRUTH_VALUES = {"false": "0", "true": "1"}

_PLAINER = str.maketrans(PLAINER | {"\0": ""})
_EARLY_TONE = re.compile("|".join(LATE_TONES))
# Excel shows an apostrophe before digits that are meant as text.
_CODE = re.compile(r"'?(-?)(?=[0-9])0*([0-9]*)(?:[.,]([0-9]*?)0*)?")
_MONTH_LABEL = re.compile(r"([0-9]{4}-[0-9]{2})(?:-01(?: 00:00:00)?)?")
_TIME_LABEL = re.compile(r"([0-9]{1,2})(:[0-5][0-9])(:[0-5][0-9])?(?: ?(am|sa|pm|ch))?")


def tidy(text: str) -> str:
    """The text with plain characters and single spaces, and without quotation marks around it."""
    text = " ".join(unicodedata.normalize("NFC", text.translate(_PLAINER)).split())
    if len(text) > 2 and text.startswith('="') and text.endswith('"'):
        # Exports write ="00123" to keep Excel from dropping the zeros.
        return text[2:-1].strip()
    if len(text) > 1 and text.startswith("'") and text.endswith("'"):
        return text[1:-1].replace("''", "'").strip()
    return text


def merge_key(text: str) -> str:
    """Equal for spellings that also differ in case, in the place of a Vietnamese tone mark or by
    a closing full stop."""
    key = unicodedata.normalize("NFD", tidy(text).casefold())
    key = _EARLY_TONE.sub(lambda found: LATE_TONES[found[0]], key)
    return unicodedata.normalize("NFC", re.sub(r"(?<=[^0-9.])\.$", "", key))


def value_key(text: str) -> str:
    """Equal also for 007 and 7.0, and for 10-14 and 10 - 14."""
    key = merge_key(text)
    if found := _CODE.fullmatch(key):
        return f"{found[1]}{found[2]}.{found[3] or ''}"
    return key.replace(" -", "-").replace("- ", "-")


def aliases(label: str) -> Iterator[str]:
    """What spreadsheets and databases turn a label into: TRUE into 1, a month into its first day,
    8:00 into 08:00:00."""
    key = merge_key(label)
    for word, digit in TRUTH_VALUES.items():
        if value_key(key) in (word, value_key(digit)):
            yield from (word, digit)
    if found := _MONTH_LABEL.fullmatch(key):
        yield from (found[1] + ending for ending in ("", "-01", "-01 00:00:00"))
    if found := _TIME_LABEL.fullmatch(key):
        hour = int(found[1])
        if found[4] and hour <= 12:
            hour = hour % 12 + 12 * (found[4] in ("pm", "ch"))
        halves = (" am", "am", " sa") if hour < 12 else (" pm", "pm", " ch")
        hours = [(hour, ""), *((hour % 12 or 12, half) for half in halves if hour < 24)]
        seconds = ("", ":00") if found[3] in (None, ":00") else (found[3],)
        for shown, half in hours:
            yield from (f"{shown:0{w}}{found[2]}{s}{half}" for w in (1, 2) for s in seconds)


# From the strictest to the loosest way for a cell to match a label.
KEYS: tuple[Callable[[str], str], ...] = (str.strip, tidy, merge_key, value_key)


def label_table(labels: Sequence[str], key: Callable[[str], str]) -> dict[str, str]:
    """The labels by one of KEYS. A key that two labels share finds neither."""
    owners: dict[str, str | None] = {}
    for label in labels:
        for each in dict.fromkeys(map(key, (label, *(aliases(label) if key is value_key else ())))):
            owners[each] = None if each in owners else label
    return {each: label for each, label in owners.items() if label is not None}


def label_finder(labels: Sequence[str]) -> Callable[[str], str | None]:
    """A function that gives the one label that a text stands for, if there is one."""
    tables: dict[Callable[[str], str], dict[str, str]] = {}

    def find(text: str) -> str | None:
        for key in KEYS:
            if key not in tables:
                tables[key] = label_table(labels, key)
            if (label := tables[key].get(key(text))) is not None:
                return label
        return None

    return find


def is_blank(text: str, markers: Sequence[str]) -> bool:
    """Whether a cell is blank whatever its column's type."""
    text = tidy(text)
    return not text or text in ERROR_CELLS or text.lower() in (tidy(m).lower() for m in markers)
