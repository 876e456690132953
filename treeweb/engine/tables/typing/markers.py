"""What people write in place of a value, as patterns for a whole trimmed cell."""

import re

from treeweb.engine.tables.notation.dates import ZERO_DATES
from treeweb.engine.tables.notation.spelling import ERROR_CELLS

_ERRORS = "|".join(map(re.escape, ERROR_CELLS))
_NONE = "none|nil|không có"
_WORDS = (
    r"n/?a|n\.a\.?|n/?d|n\.d\.?|nan|nat|<na>|null|\(null\)|\\N|missing|unknown|blank|"
    r"\(blank\)|empty|undefined|tbd|not (?:available|applicable|known)|no data|[-+]?inf(?:inity)?|"
    rf"không rõ|chưa có|chưa rõ|trống|{_NONE}"
)

# Blank in every column.
SPREADSHEET_ERROR = f"^(?:{_ERRORS})$"
# Blank among numbers and dates. Among categories NA is North America and None a level of cover.
NO_VALUE = rf"(?i)^(?:{_ERRORS}|{_WORDS}|[-–—?.:*_#…]+|{'|'.join(map(re.escape, ZERO_DATES))})$"
# Those of them that can also mean a count of zero.
NONE = f"(?i)^(?:{_NONE})$"
# Kept among categories, but worth a word to the user.
LIKELY_BLANK = r"^(?:\?|[Nn]/[Aa]|NULL|null|NaN|nan|<NA>)$"
