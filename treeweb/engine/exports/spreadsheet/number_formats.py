"""Excel's number format for a figure in a column's own unit."""

import re

from treeweb.engine.i18n import local_marks
from treeweb.engine.tables.units import Unit


def number_format(unit: Unit, example: str) -> str:
    """With as many decimals as the example has. Hours and dates are shown as plain numbers."""
    if unit.style in ("clock", "date"):
        return "0.00"
    found = re.search(rf"\d{re.escape(unit.mark or local_marks('.'))}(\d+)", example)
    digits = "#,##0" + ("." + "0" * len(found[1]) if found else "")
    if unit.style == "percent":
        return f"{digits}%"
    return _literal(unit.before) + digits + _literal(unit.after)


def _literal(text: str) -> str:
    kept = "".join(each for each in text if each.isprintable() and each != '"')
    return f'"{kept}"' if kept else ""
