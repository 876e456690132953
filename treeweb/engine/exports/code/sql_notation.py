"""SQL that rewrites a cell such as 1.234,5 ₫ or 31/12/2025 in its plain form.

A cell of a number or date type, and text of any other shape, comes out as it went in.
"""

from collections.abc import Callable
from typing import NamedTuple

from treeweb.engine.exports.code.dialects import DIALECTS, DialectName
from treeweb.engine.exports.code.inputs import Input

_GAPS = " \xa0\u202f'’"
_MONTHS = "/jan/feb/mar/apr/may/jun/jul/aug/sep/oct/nov/dec"


class _Recipe(NamedTuple):
    """In each, `cell` is the cell and `t` the text so far."""

    if_text: str
    # Takes the marks for thousands and for decimals.
    is_grouped: str
    # Takes the places of the day, the month and the year.
    date_steps: Callable[[int, int, int], list[str]]


def _sqlite_date(day: int, month: int, year: int) -> list[str]:
    rest = "SUBSTR({0}, INSTR({0}, '/') + 1)".format
    parts = ["t", rest("t"), rest(rest("t"))]
    named = f"(INSTR('{_MONTHS}', '/' || SUBSTR({parts[month]}, 1, 3)) + 3) / 4"
    hour = (
        "CASE WHEN clock GLOB '*[ap]m' THEN hour % 12 + 12 * (clock GLOB '*pm') ELSE hour END, "
        "RTRIM(SUBSTR(clock, INSTR(clock, ':')), ' apm')"
    )
    return [
        "LOWER(REPLACE(REPLACE(t, '.', '/'), '-', '/')) AS t, "
        "LOWER(TRIM(SUBSTR(t, INSTR(t || ' ', ' ')))) AS clock",
        f"t, clock, CAST(clock AS INTEGER) AS hour, CAST({parts[day]} AS INTEGER) AS d, "
        f"MAX(CAST({parts[month]} AS INTEGER), {named}) AS m, CAST({parts[year]} AS INTEGER) AS y",
        "CASE WHEN t GLOB '[0-9][0-9][0-9][0-9]/*' THEN REPLACE(TRIM(cell), '/', '-') "
        "WHEN t GLOB '[0-9]*/*/[0-9]*' THEN PRINTF('%04d-%02d-%02d', "
        "y + CASE WHEN y < 50 THEN 2000 WHEN y < 100 THEN 1900 ELSE 0 END, m, d) || "
        f"CASE WHEN clock = '' THEN '' ELSE PRINTF(' %02d%s', {hour}) END ELSE cell END AS t",
    ]


def _postgresql_date(day: int, month: int, year: int) -> list[str]:
    parts = {day: "([0-9]{1,2})", month: "([0-9]{1,2}|[A-Za-z]{3,9})", year: "([0-9]{4}|[0-9]{2})"}
    pattern = "^" + "[-/.]".join(parts[place] for place in range(3)) + "( .*|)$"
    y, m, d = (f"p[{place + 1}]" for place in (year, month, day))
    century = f"CASE WHEN LENGTH({y}) = 4 THEN '' WHEN {y} < '50' THEN '20' ELSE '19' END"
    plain = f"{century} || {y} || '-' || {m} || '-' || {d} || p[4]"
    return [
        f"t, REGEXP_MATCH(t, '{pattern}') AS p",
        f"COALESCE({plain}, CASE WHEN t ~ '^[0-9]{{4}}/' THEN REPLACE(t, '/', '-') END, t) AS t",
    ]


_RECIPES: dict[DialectName, _Recipe] = {
    "sqlite": _Recipe(
        "CASE WHEN TYPEOF(cell) = 'text' THEN t ELSE cell END",
        "t || ' ' GLOB '*{0}[0-9][0-9][0-9][^0-9]*' AND t NOT GLOB '*{1}*{0}*' "
        "AND LTRIM(t, '-') GLOB '[1-9]*' AND INSTR(LTRIM(t, '-'), '{0}') < 5",
        _sqlite_date,
    ),
    "postgresql": _Recipe(
        "CASE WHEN PG_TYPEOF(cell)::TEXT ~ 'char|text' THEN t ELSE cell::TEXT END",
        "t ~ '^-?[1-9][0-9]{{0,2}}([{0}][0-9]{{2,3}})*[{0}][0-9]{{3}}([{1}][0-9]*)?(e-2)?$'",
        _postgresql_date,
    ),
}


def is_rewritten(column: Input, dialect: DialectName) -> bool:
    return dialect in _RECIPES and column.kind != "category" and bool(column.notation.convention)


def plain_cell(column: Input, cell: str, dialect: DialectName) -> list[str]:
    """The lines of one expression. Each step is a SELECT from the step before it."""
    recipe, order = _RECIPES[dialect], column.notation.convention
    if column.kind == "date":
        steps = recipe.date_steps(*map(order.index, "dmy"))
    else:
        steps = _number_steps(column, dialect)
    text = DIALECTS[dialect].text.format(cell)
    return [
        f"(SELECT {recipe.if_text}",
        *(f"  FROM (SELECT cell, {step}" for step in reversed(steps)),
        f"  FROM (SELECT {cell} AS cell, TRIM({text}) AS t" + ") step" * (len(steps) + 1) + ")",
    ]


def _number_steps(column: Input, dialect: DialectName) -> list[str]:
    string, decimal = DIALECTS[dialect].string, column.notation.convention
    thousands = "." if decimal == "," else ","
    changes = dict.fromkeys((*column.notation.units, *_GAPS, ")"), "")
    bare = "t"
    for old, new in (changes | {"(": "-", "−": "-", "%": "e-2"}).items():
        bare = f"REPLACE({bare}, {string(old)}, '{new}')"
    is_grouped = _RECIPES[dialect].is_grouped.format(thousands, decimal)
    whole = f"CASE WHEN {is_grouped} THEN REPLACE(t, '{thousands}', '') ELSE t END"
    return [
        # A spreadsheet's accounting format writes zero as $ -.
        f"CASE WHEN t <> '-' AND t LIKE '%-%' AND {bare} = '-' THEN '0' ELSE {bare} END AS t",
        f"REPLACE({whole}, ',', '.') AS t" if decimal == "," else f"{whole} AS t",
    ]
