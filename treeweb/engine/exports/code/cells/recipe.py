"""From a cell to the value that the rules test: read it, then carry out the preparation steps."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from treeweb.engine.exports.code.cells import dates, formulas, numbers, text
from treeweb.engine.exports.code.cells.expressions import (
    CELL_NUMBER,
    CELL_TEXT,
    NESTING,
    UNREADABLE,
    Expression,
    Steps,
    field,
    first_of,
)
from treeweb.engine.exports.code.inputs import Calculation, Input
from treeweb.engine.tables.notation.dates import ZERO_DATES
from treeweb.engine.tables.notation.spelling import TRUTH_VALUES, is_blank


@dataclass(frozen=True)
class Recipe:
    """`result` is a number or a label, missing for a blank, and `unreadable` where the program
    cannot tell what TreeWeb would read.

    `as_stored` is the result for a cell that needs no reading, and missing for the others. Most
    cells of a database are such, and the steps would take ten times as long.
    """

    steps: Steps
    result: Expression
    unreadable: str | float | None
    as_stored: Expression | None = None


def recipe(
    column: Input | Calculation, markers: Sequence[str], unseen: str, nesting: int = NESTING
) -> Recipe:
    """`unseen` is the label of a value that the tree does not know.

    The cell is one of the file or, for a column with a calculation, the formula's result.
    """
    if isinstance(column, Calculation):
        return _calculated(column, Steps(nesting))
    if column.calculation and column.kind != "category":
        return value_of_stored(column, unseen, field(column.calculation, "number"))
    steps, markers = Steps(nesting), () if column.calculation else markers
    tidy = text.tidied(steps, column.notation.characters)
    blank = text.is_blank(steps, tidy, markers)
    unreadable = column.unused_label("unreadable")
    if column.kind == "category":
        unknown = text.has_unread_characters(tidy), unreadable
        default = first_of(unknown, default=tidy if column.is_open else unseen, type="text")
        label = text.label(steps, tidy, column, default)
        known = {k: v for k, v in column.tables()[0].items() if not is_blank(k, markers)}
        result = first_of((blank, None), default=label, type="text")
        return Recipe(steps, result, unreadable, CELL_TEXT.look_up(known, None))
    value = _value(steps, column, tidy, blank)
    if column.making == "as is":
        is_final = column.kind == "number" and not markers
        return Recipe(steps, value, UNREADABLE, CELL_NUMBER if is_final else None)
    return Recipe(steps, _made_label(steps, column, value, unseen, unreadable), unreadable)


def value_of_stored(column: Input, unseen: str, value: Expression = CELL_NUMBER) -> Recipe:
    """For a cell that arrives as a number."""
    steps, unreadable = Steps(), column.unused_label("unreadable")
    return Recipe(steps, _made_label(steps, column, value, unseen, unreadable), unreadable)


def _calculated(calculation: Calculation, steps: Steps) -> Recipe:
    """A row with an unreadable cell gets no answer, so here such a cell only has to do no harm."""
    cells = {}
    counts_letters = re.search(r"(LEFT|RIGHT|MID|LEN)\(", calculation.step.formula)
    for name, column in calculation.operands.items():
        if column.making == "as is":
            cell = field(column.part, "number")
            is_lost = cell.otherwise(UNREADABLE).equals(UNREADABLE)
            cell = first_of((is_lost, None), default=cell, type="number")
            cells[name] = steps.let("cell", cell)
        else:
            cell = steps.let("cell", field(column.part, "text").otherwise(""))
            cells[name] = text.composing(steps, cell) if counts_letters else cell
    result = formulas.calculation(steps, calculation.step.compiled().result, cells)
    return Recipe(steps, result, None)


def _value(steps: Steps, column: Input, tidy: Expression, blank: Expression) -> Expression:
    notation = column.notation
    no_digit = ~tidy.has_any("0-9０-９")
    if column.kind == "date":
        value = dates.date(steps, tidy, notation).otherwise(UNREADABLE)
        return first_of(
            (blank | no_digit | tidy.among(ZERO_DATES), None), default=value, type="number"
        )
    read, truths = (dates.clock, {}) if notation.is_clock else (numbers.number, TRUTH_VALUES)
    stored = steps.let("stored", CELL_NUMBER)
    # A currency with a dash is zero, which is sure only for those of the training file.
    is_zero = tidy.has_any("$¢-¥₠-⃀") & ~tidy.before("-").equals(tidy)
    return first_of(
        (blank, None),
        (~stored.is_missing(), stored),
        (tidy.among(numbers.zero_frames(notation)), 0),
        *((tidy.lower().equals(word), int(digit)) for word, digit in truths.items()),
        (no_digit & ~is_zero, None),
        default=read(steps, tidy, notation).otherwise(UNREADABLE),
        type="number",
    )


def _made_label(
    steps: Steps, column: Input, value: Expression, unseen: str, unreadable: str
) -> Expression:
    value = steps.let("value", value)
    tested = value
    if column.making in ("month", "weekday"):
        # The arithmetic must not overflow on what stands for an unreadable cell.
        safe = first_of((value.equals(UNREADABLE), 0), default=value, type="number")
        part = dates.month_of if column.making == "month" else dates.weekday_of
        tested = part(steps, steps.let("value", safe))
    is_banded = column.making == "bands"
    return first_of(
        (value.is_missing(), None),
        (value.equals(UNREADABLE), unreadable),
        *(
            (tested < key if is_banded else tested.equals(key), label)
            for key, label in column.pairs()
        ),
        default=column.labels[-1] if is_banded else unseen,
        type="text",
    )
