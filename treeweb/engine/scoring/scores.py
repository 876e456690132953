"""What a tree says about each row of a table. No row is ever dropped."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from treeweb.engine.i18n import gettext as _
from treeweb.engine.rules.extraction import leaf_rules
from treeweb.engine.rules.results import result_kinds, rule_results
from treeweb.engine.rules.rule import Rule
from treeweb.engine.scoring.notes import Remark, fallback_remarks
from treeweb.engine.tables.preparation import prepare
from treeweb.engine.tables.steps import FilterRows
from treeweb.engine.tables.table import Column, Table
from treeweb.engine.trees.prediction import leaf_positions
from treeweb.engine.trees.redaction import formula_labels
from treeweb.engine.trees.tree import Tree


@dataclass(frozen=True, eq=False)
class Scores:
    """`table` is prepared, and `positions` are the rows' leaves as indexes into `tree.nodes`.

    `outside` marks, by column, the rows that a filter would have kept out of training;
    `unreadable` the cells that held something but count as blank.
    """

    tree: Tree
    table: Table
    positions: np.ndarray
    outside: Mapping[str, np.ndarray]
    unreadable: Mapping[str, np.ndarray]

    @cached_property
    def _rules(self) -> dict[int, Rule]:
        return leaf_rules(self.tree)

    @cached_property
    def predicted(self) -> np.ndarray:
        """Indexes into the tree's classes, if it has any."""
        return np.array([node.label for node in self.tree.nodes], dtype=np.int16)[self.positions]

    @cached_property
    def rule_numbers(self) -> np.ndarray:
        numbers = {leaf: rule.number for leaf, rule in self._rules.items()}
        return np.array([numbers.get(node.id, 0) for node in self.tree.nodes])[self.positions]

    @cached_property
    def remarks(self) -> list[Remark]:
        remarks = list(fallback_remarks(self.tree, self.table, self.positions, self.unreadable))
        sentence = _("The tree learned only from rows with other values of “%(column)s”.")
        for name, rows in self.outside.items():
            remarks.append((sentence % {"column": name}, np.flatnonzero(rows)))
        return [remark for remark in remarks if len(remark[1])]

    def columns(self) -> list[Column]:
        """The figures are the rule's, so they agree with the rule list and the exported code."""
        rules = {rule.number: rule for rule in self._rules.values()}.values()
        results, places = [rule_results(self.tree, rule) for rule in rules], self.rule_numbers - 1
        columns = []
        for name, kind in result_kinds(self.tree).items():
            values = [each[name] for each in results]
            if kind != "category":
                columns.append(Column(name, kind, np.array(values, dtype=float)[places]))
                continue
            # A prediction's code is its class's index.
            labels = self.tree.classes if name == "prediction" else dict.fromkeys(map(str, values))
            code_of = {label: code for code, label in enumerate(labels)}
            codes = np.array([code_of[str(value)] for value in values])
            columns.append(Column.from_codes(name, codes[places], tuple(labels)))
        return columns


def score_table(
    tree: Tree, table: Table, unreadable: Mapping[str, np.ndarray] | None = None
) -> Scores:
    """The table has the tree's needed inputs, under the tree's names, types and spellings."""
    table, outside = prepare_every_row(table, tree)
    return Scores(tree, table, leaf_positions(tree, table), outside, unreadable or {})


def prepare_every_row(table: Table, tree: Tree) -> tuple[Table, dict[str, np.ndarray]]:
    """The table after the steps and, by column, the rows that its filters would have removed."""
    outside: dict[str, np.ndarray] = {}
    labels = formula_labels(tree)
    for step in tree.settings.steps:
        if not isinstance(step, FilterRows):
            table = prepare(table, [step], keep_rows=True, labels=labels)
        elif (column := table.find(step.condition.column)) is not None:
            outside[column.name] = ~step.condition.matches(column) | outside.get(column.name, False)
    return table, outside
