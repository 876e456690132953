"""One case, typed in or sent as JSON."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from treeweb.engine.errors import InputError
from treeweb.engine.rules.extraction import tree_rules
from treeweb.engine.rules.results import json_results
from treeweb.engine.rules.rule import Rule
from treeweb.engine.scoring.inputs import missing_columns, needed_inputs
from treeweb.engine.scoring.scores import score_table
from treeweb.engine.tables.arrays import matches, text_array
from treeweb.engine.tables.dates import typed_date
from treeweb.engine.tables.notation import Notation
from treeweb.engine.tables.notation.dates import read_clock
from treeweb.engine.tables.notation.numbers import has_fitting_suffix
from treeweb.engine.tables.notation.spelling import is_blank
from treeweb.engine.tables.numbers import not_a_number, typed_number
from treeweb.engine.tables.table import BLANK_CODE, Column, Table
from treeweb.engine.tables.typing.markers import NO_VALUE
from treeweb.engine.tables.typing.respelling import respell
from treeweb.engine.tables.values import spelling_key, value_text
from treeweb.engine.trees.quality.empty_leaves import nearest_with_rows
from treeweb.engine.trees.tree import ColumnInfo, Node, Tree

Typed = str | float | bool | None


@dataclass(frozen=True)
class Answer:
    """`results` are those of a scored row, by name. `prediction` is written for a reader."""

    prediction: str
    leaf: Node
    rule: Rule
    sentence: str
    notes: list[str]
    results: dict[str, Any]


def score_case(tree: Tree, values: Mapping[str, Typed]) -> Answer:
    """Names match in any letter case. A blank is None or "", and must be given as such."""
    by_key = {spelling_key(name): value for name, value in values.items()}
    needed = needed_inputs(tree)
    if missing := [info.name for info in needed if spelling_key(info.name) not in by_key]:
        raise missing_columns(missing, values)
    cells = []
    for info in needed:
        try:
            value = values.get(info.name, by_key[spelling_key(info.name)])
            cells.append(case_cell(tree, info, value))
        except InputError as error:
            raise InputError("%(column)s: %(cause)s", column=info.name, cause=str(error)) from error
    # A tree without splits asks for nothing, but a table needs a column to have a row.
    scores = score_table(tree, Table(tuple(cells) or (Column("", "number", np.zeros(1)),)))
    own = tree_rules(tree)
    rule = own.rules[scores.rule_numbers[0] - 1]
    leaf = tree.nodes[scores.positions[0]]
    known = nearest_with_rows(tree, leaf.id)
    return Answer(
        prediction=tree.target.prediction_text(rule if rule.rows or not tree.number else known),
        leaf=leaf,
        rule=rule,
        sentence=own.sentence(rule),
        notes=list(dict.fromkeys(sentence for sentence, _rows in scores.remarks)),
        results=json_results(tree, rule),
    )


def case_cell(tree: Tree, info: ColumnInfo, value: Typed) -> Column:
    """A column of one row. What is no number or date is refused: a person can correct it."""
    if isinstance(value, bool):
        value = str(value)
    text = "" if value is None else value_text("number", value).strip()
    text = "" if is_blank(text, tree.settings.blank_markers) else text
    if info.kind == "category":
        typed = Column.from_codes(info.name, np.array([0 if text else BLANK_CODE]), [text])
        return respell(typed, info.labels)
    if not text or matches(text_array([text]), NO_VALUE)[0]:
        number = np.nan
    elif info.kind == "date":
        number = typed_date(text, info.notation)
    else:
        number = _number(text, info.notation) if isinstance(value, str) else float(text)
    return Column(info.name, info.kind, np.array([number]))


def _number(text: str, notation: Notation) -> float:
    """As the training file wrote the column, or plain."""
    number = read_clock(text, notation.convention) if notation.convention else None
    if number is None and has_fitting_suffix(text, notation.forms):
        number = typed_number(text, notation)
    if number is None:
        raise not_a_number(text)
    return number
