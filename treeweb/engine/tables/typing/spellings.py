"""Which spellings are one value."""

import re
import unicodedata

from treeweb.engine.tables.values import spelling_key

_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff"))
_FULL_WIDTH = {0xFF00 + offset: 0x20 + offset for offset in range(1, 95)}
_QUOTES = str.maketrans("‘’“”", "''\"\"")
# Both Hòa and Hoà, Thủy and Thuỷ are right, and keyboards differ in which they type.
_LATE_TONES = {
    unicodedata.normalize("NFC", a + tone + b): unicodedata.normalize("NFC", a + b + tone)
    for a, b in ("oa", "oe", "uy")
    for tone in "\u0300\u0301\u0303\u0309\u0323"
}
_EARLY_TONES = {late: early for early, late in _LATE_TONES.items()}
_EARLY_TONE = re.compile("|".join(_LATE_TONES))
_LATE_TONE = re.compile(rf"(?<!q)(?:{'|'.join(_EARLY_TONES)})\b")


def merge_key(text: str) -> str:
    """Equal for spellings that differ in case, spaces, Unicode form, the place of a Vietnamese
    tone mark or a closing full stop."""
    key = spelling_key(text.translate(_INVISIBLE).translate(_FULL_WIDTH | _QUOTES))
    key = _EARLY_TONE.sub(lambda found: _LATE_TONES[found[0]], key)
    return key[:-1] if re.search(r"[^\W\d_]\.$", key) else key


def with_early_tones(key: str) -> str:
    """The other usual spelling of a key: hòa for hoà."""
    return _LATE_TONE.sub(lambda found: _EARLY_TONES[found[0]], key)
