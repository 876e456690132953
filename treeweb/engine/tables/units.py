"""How a figure that was worked out from a column is written: in the column's own unit."""

import math
import unicodedata
from typing import Annotated, Literal

import msgspec

from treeweb.engine.i18n import format_number, local_marks, ngettext
from treeweb.engine.tables.notation.numbers import number_form
from treeweb.engine.tables.values import DAY, date_text
lazy from treeweb.engine.tables.table import Column

_Affix = Annotated[str, msgspec.Meta(max_length=20)]
_DATES = -62135596800, 253402214400  # the years 1 to 9999


class Unit(msgspec.Struct, frozen=True, omit_defaults=True):
    """`mark` is the column's decimal mark; without one, the reader's language decides.

    A "clock" counts hours or minutes, and is written as 7:30.
    """

    style: Literal["number", "percent", "date", "clock"] = "number"
    before: _Affix = ""
    after: _Affix = ""
    mark: Literal["", ".", ","] = ""

    @classmethod
    def of(cls, column: Column) -> Unit:
        convention = column.notation.convention
        if column.kind == "date":
            return cls("date")
        if convention not in (".", ","):
            return cls("clock" if convention else "number")
        forms = [form for form in map(number_form, column.notation.forms) if form and form.body]
        # Cells in two currencies, or with and without a per cent sign, have no one unit.
        currencies = {form.currency for form in forms} - {""}
        if forms and all(form.power == -2 for form in forms):
            return cls("percent", mark=convention)
        before = after = ""
        for form in forms:
            if unit := (len(currencies) == 1 and form.currency) or form.measure:
                start = form.frame.find(unit)
                if 0 <= start < form.frame.index("9"):
                    before = unit + " " * form.frame[start + len(unit) :].startswith(" ")
                else:
                    after = " " * (start < 0 or form.frame[start - 1] == " ") + unit
                break
        return cls("number", before, after, convention)

    def rounded(self, value: float, scale: float | None = None) -> float:
        """A date to the day or, where `scale` is finer, to the minute. A number stays as it is."""
        if self.style != "date":
            return value
        unit = DAY if scale is None or scale >= 3 * DAY else 60
        return float(min(max(round(value / unit) * unit, _DATES[0]), _DATES[1]))

    def text(self, value: float, scale: float | None = None) -> str:
        """With three digits, or with more where they are needed to show a step of `scale`."""
        step = min((abs(each) for each in (value, scale) if each), default=100)
        if self.style == "date":
            return date_text(self.rounded(value, scale))
        sign = "-" * (value < 0)
        if self.style == "clock":
            whole, sixtieths = divmod(round(abs(value) * 60), 60)
            return f"{sign}{whole}:{sixtieths:02}"
        factor, after = (100, "%") if self.style == "percent" else (1, self.after)
        decimals = min(max(2 - math.floor(math.log10(step * factor)), 0), 15) if value else 0
        if decimals == 1 and any(unicodedata.category(c) == "Sc" for c in self.before + after):
            decimals = 2  # Nobody writes $74.3.
        digits = self._marked(f"{abs(value) * factor:,.{decimals}f}")
        return f"{sign}{self.before}{digits}{after}"

    def distance_text(self, distance: float) -> str:
        """A difference or a spread. Between dates it is in days."""
        if self.style != "date":
            return self.text(distance)
        days = distance / DAY
        figure = format_number(days, 0 if abs(days) >= 10 else 2 - (abs(days) >= 1))
        return ngettext("%(days)s day", "%(days)s days", 2) % {"days": figure}

    def _marked(self, number: str) -> str:
        if not self.mark:
            return local_marks(number)
        return number.translate(str.maketrans(",.", ".,")) if self.mark == "," else number
