import msgspec

from treeweb.engine.errors import InputError
from treeweb.engine.tables.options import ReadingOptions

DESCRIPTION = 'How to read the file, as JSON, such as {"sheet": "2024", "decimal": ","}'


class _KnownOptions(ReadingOptions, frozen=True, forbid_unknown_fields=True):
    pass


def reading_options(text: str) -> ReadingOptions:
    try:
        return msgspec.json.decode(text or "{}", type=_KnownOptions)
    except msgspec.DecodeError as error:
        raise InputError("The reading options are not valid: %(cause)s", cause=str(error)) from None
