"""What people write in place of a value, as RE2 patterns for a whole trimmed cell."""

_ERRORS = (
    r"#(?:N/A|NAME\?|DIV/0!|VALUE!|REF!|NUM!|NULL!|SPILL!|CALC!|GETTING_DATA|FIELD!|BLOCKED!|"
    r"CONNECT!|BUSY!|UNKNOWN!|ERROR!|NV|WERT!|ZAHL!|BEZUG!|VALEUR!|NOM\?|N/D|¡[A-Z/0]+!)|Err:5\d\d"
)
_WORDS = (
    r"n/?a|n\.a\.?|n/?d|n\.d\.?|nan|nat|<na>|null|\(null\)|none|nil|\\N|missing|unknown|blank|"
    r"\(blank\)|empty|undefined|tbd|not (?:available|applicable|known)|no data|[-+]?inf(?:inity)?|"
    r"không rõ|không có|chưa có|chưa rõ|trống"
)
# What databases and spreadsheets show for a date that is not there.
_ZERO_DATE = r"(?:0000-00-00|00[./]00[./]0000|00[-./]01[-./]1900|1/0/1900)(?: 0?0:00(?::00)?)?"

# Blank in every column.
SPREADSHEET_ERROR = f"^(?:{_ERRORS})$"
# Blank among numbers and dates. Among categories NA is North America and None a level of cover.
NO_VALUE = rf"(?i)^(?:{_ERRORS}|{_WORDS}|[-–—?.:*_#…]+|{_ZERO_DATE})$"
# Kept among categories, but worth a word to the user.
LIKELY_BLANK = r"^(?:\?|[Nn]/[Aa]|NULL|null|NaN|nan|<NA>)$"
# In lower case, as numbers.
TRUTH_VALUES = {"false": "0", "true": "1"}
