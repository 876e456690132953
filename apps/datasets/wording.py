"""A reading report in the words of the pages."""

from django.utils.formats import date_format
from django.utils.translation import gettext_lazy as _

from treeweb.engine.i18n import local_marks
from treeweb.engine.tables.report import Question
from treeweb.engine.tables.values import number_text, to_datetime

SEPARATORS = {",": _("Comma"), ";": _("Semicolon"), "\t": _("Tab"), "|": _("Bar"), " ": _("Space")}
DECIMAL_MARKS = {".": _("1,234.5 (decimal point)"), ",": _("1.234,5 (decimal comma)")}
DATE_ORDERS = {"dmy": _("Day first"), "mdy": _("Month first"), "ymd": _("Year first")}
CLOCK_UNITS = {"hours": _("Hours and minutes"), "minutes": _("Minutes and seconds")}
CENTURIES = {"1900": _("In the 1900s"), "2000": _("In the 2000s")}


def separator_name(separator: str) -> str:
    return str(SEPARATORS.get(separator, separator))


def answers(question: Question) -> list[tuple[str, str, str]]:
    """For each answer: the option's value, what the cell then means, and the convention."""
    if question.option in ("date_order", "century"):
        names = DATE_ORDERS | CENTURIES
        return [
            (key, date_format(to_datetime(seconds), "DATE_FORMAT"), str(names[key]))
            for key, seconds in question.readings.items()
        ]
    if question.option == "clock":
        examples = {"hours": f"{question.cell}:00", "minutes": f"0:{question.cell:0>5}"}
        return [(unit, str(name), examples[unit]) for unit, name in CLOCK_UNITS.items()]
    larger = max(question.readings.values(), key=abs)
    return [
        (mark, local_marks(number_text(value)), str(_("The mark sets off thousands")))
        if value == larger
        else (mark, local_marks(number_text(value)), str(_("The mark sets off decimals")))
        for mark, value in question.readings.items()
    ]
