"""The reader's language, for an engine that cannot ask Django."""

import gettext as catalogs
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path

import msgspec

LANGUAGES = ("en", "vi")
LOCALE_DIR = Path(__file__).parent.parent / "locale"

_language: ContextVar[str] = ContextVar("language", default="en")
_on_the_site: ContextVar[bool] = ContextVar("on_the_site", default=False)
_COMMAND_OPTION = re.compile(r" \(--[^()]*\)")
_PLACEHOLDER = re.compile(r"%\((\w+)\)s|%%")
_SWAP_MARKS = str.maketrans(",.", ".,")


def current_language() -> str:
    return _language.get()


@contextmanager
def use_language(language: str) -> Iterator[None]:
    token = _language.set(language if language in LANGUAGES else "en")
    try:
        yield
    finally:
        _language.reset(token)


@contextmanager
def speak_to_site(language: str) -> Iterator[None]:
    """For pages, jobs and the API, whose readers have no command line. See `Message`."""
    token = _on_the_site.set(True)
    try:
        with use_language(language):
            yield
    finally:
        _on_the_site.reset(token)


@cache
def _catalog(language: str) -> catalogs.NullTranslations:
    return catalogs.translation("django", LOCALE_DIR, [language], fallback=True)


def gettext(text: str) -> str:
    return _catalog(current_language()).gettext(text)


def ngettext(singular: str, plural: str, count: int) -> str:
    return _catalog(current_language()).ngettext(singular, plural, count)


def pgettext(context: str, text: str) -> str:
    return _catalog(current_language()).pgettext(context, text)


def gettext_noop(text: str) -> str:
    """Mark text for the catalogue that is translated later, where it is shown."""
    return text


def local_marks(number: str) -> str:
    """Turn a number written the English way, 1,234.5, into the reader's way."""
    return number.translate(_SWAP_MARKS) if current_language() == "vi" else number


def format_number(value: float, decimals: int = 0) -> str:
    return local_marks(f"{value:z,.{decimals}f}")


def format_weight(weight: float) -> str:
    """A count as it is. A small weighted size keeps two digits, so that it never reads as 0."""
    if not 0 < weight < 10 or math.isclose(weight, round(weight)):
        return format_number(weight)
    return format_number(weight, 1 - math.floor(math.log10(weight)))


def format_percent(share: float, decimals: int = 1) -> str:
    """A share of 0 to 1, with more decimals where rounding would claim "none" or "all"."""
    while 0 < share < 1 and decimals < 6 and round(100 * share, decimals) in (0, 100):
        decimals += 1
    return format_number(100 * share, decimals) + "%"


class Message(msgspec.Struct, frozen=True):
    """A sentence that is stored now and put into the reader's language when it is shown.

    It names an option in the words of the page, then the command's flag in brackets, as in
    "Name its encoding (--encoding)." The site leaves such brackets out.
    """

    template: str
    values: dict[str, str | int] = {}

    def __str__(self) -> str:
        template = gettext(self.template)
        if _on_the_site.get():
            template = _COMMAND_OPTION.sub("", template)
        # Not the % operator: a template can arrive in an imported file.
        return _PLACEHOLDER.sub(self._fill, template)

    def _fill(self, placeholder: re.Match[str]) -> str:
        value = self.values.get(placeholder[1], "") if placeholder[1] else "%"
        return value if isinstance(value, str) else format_number(value)


def message(template: str, /, **values: str | int) -> Message:
    """Mark a template with %(name)s placeholders for translation, and keep its values."""
    return Message(template, values)
