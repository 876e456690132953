"""Formula steps, made from what a person typed."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from difflib import get_close_matches

from treeweb.engine.errors import InputError
from treeweb.engine.tables.formulas.compiler import read_typed
from treeweb.engine.tables.formulas.syntax import FormulaError, Token
from treeweb.engine.tables.formulas.tokens import tokens_of, written, written_name
from treeweb.engine.tables.formulas.values import FormulaType
from treeweb.engine.tables.notation.spelling import TRUTH_VALUES
from treeweb.engine.tables.step_checks import check_steps
from treeweb.engine.tables.steps import AddFormula
from treeweb.engine.tables.table import Column, Table
from treeweb.engine.tables.values import spelling_key

LONGEST_NAME = 100
_DEFINITION = re.compile(r"\s*(?:\[((?:[^]]|\]\])+)\]\s*|([^=]*))=(.*)", re.DOTALL)


def formula_step(table: Table, name: str, typed: str) -> AddFormula:
    """Raises FormulaError, with its place in `typed`."""
    return AddFormula(name, *read_typed(typed, lambda token: _named_column(table, token)))


def checked_name(table: Table, name: str) -> str:
    """A new column's name, tidied."""
    name = " ".join(unicodedata.normalize("NFC", name).split())
    if not name or len(name) > LONGEST_NAME or not name.isprintable():
        raise InputError(
            "Give the column a name of at most %(most)s characters.", most=LONGEST_NAME
        )
    if spelling_key(name) in map(spelling_key, table.names):
        raise InputError("There is already a column “%(name)s”.", name=name)
    return name


def with_formulas(table: Table, definitions: Iterable[str]) -> tuple[Table, tuple[AddFormula, ...]]:
    """The table with a column for each "NAME = EXPRESSION", and the steps that add them."""
    steps = []
    for definition in definitions:
        found = _DEFINITION.fullmatch(unicodedata.normalize("NFC", definition))
        if not found or not (name := (found[1] or "").replace("]]", "]") or found[2].strip()):
            raise InputError(
                "Write a formula as NAME = EXPRESSION, not “%(text)s”.", text=definition
            )
        typed = found[3].strip()
        try:
            steps.append(formula_step(table, checked_name(table, name), typed))
        except FormulaError as fault:
            raise InputError(
                "In the formula for “%(name)s”, at character %(place)s (“%(part)s”): %(cause)s",
                name=name,
                place=fault.start + 1,
                part=typed[fault.start : fault.end or None][:40],
                cause=str(fault),
            ) from fault
        checked = check_steps(table, steps[-1:])
        if checked.faults:
            raise InputError("%(column)s: %(cause)s", column=name, cause=str(checked.faults[0]))
        table = checked.table
    return table, tuple(steps)


def renamed_formula(step: AddFormula, names: Mapping[str, str]) -> AddFormula:
    """The same calculation on columns that now have other `names`."""
    reads = tuple((names.get(name, name), type) for name, type in step.reads)
    return AddFormula(step.name, written(tokens_of(step.formula), names), reads)


def formula_type(column: Column) -> FormulaType:
    if column.kind != "category":
        return column.kind
    are_truths = all(label.lower() in TRUTH_VALUES for label in column.labels)
    return "truth" if column.labels and are_truths else "text"


def _named_column(table: Table, token: Token) -> tuple[str, FormulaType]:
    if column := table.find(token.text):
        return column.name, formula_type(column)
    names = {spelling_key(name): name for name in table.names}
    for key in get_close_matches(spelling_key(token.text), names, 1):
        raise FormulaError(
            "There is no column “%(name)s”. Did you mean %(other)s?",
            name=token.text,
            other=written_name(names[key]),
        ).at(token)
    raise FormulaError(
        "There is no column “%(name)s”. Text goes in double quotation marks.", name=token.text
    ).at(token)
