"""Lists of values too long for a sentence, which a report gives apart and refers to by number."""

from collections.abc import Iterator, Sequence

from treeweb.engine.i18n import format_number
from treeweb.engine.i18n import gettext as _

# A list stays in its sentence unless it passes both.
MOST_VALUES, MOST_CHARACTERS = 8, 400


class ValueLists:
    """Lists are numbered as they are first referred to."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[str, tuple[str, ...]], int] = {}

    def __iter__(self) -> Iterator[tuple[int, str, tuple[str, ...]]]:
        """Each list's number, column and values."""
        return ((number, *key) for key, number in self._numbers.items())

    def reference(self, column: str, values: Sequence[str]) -> str:
        """Empty for a list that is short enough to be spelled out."""
        if len(values) <= MOST_VALUES or sum(map(len, values)) <= MOST_CHARACTERS:
            return ""
        number = self._numbers.setdefault((column, tuple(values)), len(self._numbers) + 1)
        words = {"number": number, "count": format_number(len(values))}
        return _("list %(number)s (%(count)s values)") % words
