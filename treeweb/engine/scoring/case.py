"""One case, typed in or sent as JSON."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from treeweb.engine.errors import InputError
from treeweb.engine.rules.extraction import tree_rules
from treeweb.engine.rules.rule import Rule
from treeweb.engine.scoring.inputs import missing_columns, needed_inputs
from treeweb.engine.scoring.scores import score_table
from treeweb.engine.tables.dates import parse_date
from treeweb.engine.tables.numbers import parse_number
from treeweb.engine.tables.table import BLANK_CODE, Column, Table
from treeweb.engine.tables.typing.respelling import respell
from treeweb.engine.tables.values import spelling_key, value_text
from treeweb.engine.trees.tree import ColumnInfo, Node, Tree

Typed = str | float | bool | None


@dataclass(frozen=True)
class Answer:
    prediction: str
    leaf: Node
    rule: Rule
    sentence: str
    notes: list[str]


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
    return Answer(
        prediction=tree.classes[rule.label],
        leaf=tree.nodes[scores.positions[0]],
        rule=rule,
        sentence=own.sentence(rule),
        notes=list(dict.fromkeys(sentence for sentence, _rows in scores.remarks)),
    )


def case_cell(tree: Tree, info: ColumnInfo, value: Typed) -> Column:
    """A column of one row. What is no number or date is refused: a person can correct it."""
    if isinstance(value, bool):
        value = str(value)
    text = "" if value is None else value_text("number", value).strip()
    if spelling_key(text) in map(spelling_key, tree.settings.blank_markers):
        text = ""
    if info.kind == "category":
        typed = Column.from_codes(info.name, np.array([0 if text else BLANK_CODE]), [text])
        return typed if text in info.labels else respell(typed, info.labels)
    if not text:
        number = np.nan
    elif info.kind == "date":
        number = parse_date(text)
    else:
        number = parse_number(text) if isinstance(value, str) else float(text)
    return Column(info.name, info.kind, np.array([number]))
