"""Between a number field as the reader types it and the text that a model stores."""

import math
import re
import unicodedata
from collections.abc import Callable
from decimal import Decimal

from treeweb.engine.decisions.modelling.formulas import is_number, split_formula
from treeweb.engine.decisions.modelling.model import MAX_FORMULA, MAX_NAME, REST
from treeweb.engine.errors import InputError
from treeweb.engine.i18n import gettext as _
from treeweb.engine.i18n import local_marks
from treeweb.engine.rules.wording import one_line
from treeweb.engine.tables.numbers import parse_number
from treeweb.engine.tables.values import number_text, spelling_key

# "#" is how SilverDecisions spells it.
_WORDS_FOR_REST = {REST, "the rest", "remainder", "còn lại", "phần còn lại", "#"}
_TYPOGRAPHIC = str.maketrans("×−", "*-")
_WHOLE_PART = re.compile(r"^([= ]*)([1-9]\d{3,})(?![\d.]*[eE])")


def stored_name(typed: str, limit: int = MAX_NAME) -> str:
    name = " ".join(one_line(unicodedata.normalize("NFC", typed)).split())
    if len(name) > limit:
        raise InputError(
            "“%(start)s…” is too long. The limit is %(limit)s characters.",
            start=name[:20],
            limit=limit,
        )
    return name


def stored_number(typed: str) -> str:
    """What cannot be read is kept as typed, to be marked where it stands."""
    text = stored_name(typed, MAX_FORMULA)
    if spelling_key(text) in _WORDS_FOR_REST | {spelling_key(_("the rest"))}:
        return REST
    if (whole := _plain_number(text)) != text:
        return whole
    parts = split_formula(text.translate(_TYPOGRAPHIC).removeprefix("="))
    parts[::2] = [part.replace(part.strip(), _plain_number(part.strip())) for part in parts[::2]]
    return stored_name("=" * text.startswith("=") + "".join(parts), MAX_FORMULA)


def stored_cell(value: float, text: str) -> str:
    """For a sheet's cell, whose `value` is NaN unless the text is one number."""
    if math.isnan(value):
        return stored_number(text) if text.strip("-–—") else ""
    return percent_text(value) if "%" in text else number_text(value)


def local_number(stored: str) -> str:
    """With the reader's decimal mark."""
    return _with_numbers(stored, local_marks)


def shown_number(stored: str) -> str:
    """With the reader's decimal and thousands marks."""
    return _with_numbers(stored, lambda number: local_marks(_WHOLE_PART.sub(_grouped, number)))


def _with_numbers(stored: str, write: Callable[[str], str]) -> str:
    if stored == REST:
        return _("the rest")
    parts = split_formula(stored)
    return "".join(write(part) if is_number(part.strip("= ")) else part for part in parts)


def _grouped(found: re.Match[str]) -> str:
    return f"{found[1]}{int(found[2]):,}"


def percent_text(share: float) -> str:
    return number_text(float(Decimal(repr(share)) * 100)) + "%"


def _plain_number(text: str) -> str:
    if text.isdigit() or "/" in text or not any(map(str.isdigit, text)):
        return text
    try:
        value = parse_number(text)
    except InputError:
        return text
    return percent_text(value) if "%" in text else number_text(value)
