"""What there is to say about a scored file as a whole."""

import msgspec
import numpy as np

from treeweb.engine.errors import InputError
from treeweb.engine.i18n import Message, format_number, format_percent
from treeweb.engine.i18n import gettext as _
from treeweb.engine.rules.wording import condition_text
from treeweb.engine.scoring.file_evaluation import evaluate_scores
from treeweb.engine.scoring.files import FileScores
from treeweb.engine.splits.sample import Sample
from treeweb.engine.tables.options import DecimalMark
from treeweb.engine.trees.quality.drift import Shift, find_shifts
from treeweb.engine.trees.quality.evaluation import Evaluation
from treeweb.engine.trees.tree import Tree

NO_CASE = -2


class Summary(msgspec.Struct, frozen=True, kw_only=True):
    """`predicted` counts the rows by class. `shifts` is None where the tree cannot tell.

    `decimal` and `separator` are those of a file that has its numbers as text. `expected` is the
    sum of the rows' chances of the `outcome`, if the tree looked for one.
    """

    classes: tuple[str, ...]
    predicted: list[int]
    noted: int
    remarks: list[tuple[str, int]]
    reading_notes: list[Message]
    decimal: DecimalMark | None
    separator: str | None = None
    shifts: list[Shift] | None
    evaluation: Evaluation | None = None
    evaluation_notes: list[Message] = []
    outcome: str | None = None
    expected: float = 0.0

    @property
    def rows(self) -> int:
        return sum(self.predicted)


def summarise(scored: FileScores, training: Sample | None = None) -> tuple[Summary, np.ndarray]:
    """Also gives each row's class in the evaluation, or -1 where it was not counted.

    It is NO_CASE where the tree says nothing of the row: it is no data, empty, or filtered out.
    """
    scores, tree = scored.scores, scored.scores.tree
    noted, inside = np.zeros(len(scored.cells), bool), np.ones(len(scores.positions), bool)
    for _sentence, rows in scored.remarks:
        noted[rows] = True
    # Training skipped empty rows, so they would pass for a shift towards blanks.
    inside[scored.empty_rows()] = False
    for outside in scores.outside.values():
        inside &= ~outside
    try:
        tested = evaluate_scores(scores, training)
        notes = tested.notes if tested else []
    except InputError as error:
        tested, notes = None, [error.message]
    remarks = [(sentence, len(rows)) for sentence, rows in scored.remarks]
    summary = Summary(
        classes=tree.classes,
        predicted=np.bincount(scores.predicted, minlength=len(tree.classes)).tolist(),
        noted=int(noted.sum()),
        remarks=sorted(remarks, key=lambda remark: -remark[1]),
        reading_notes=[note.message for note in scored.report.warnings],
        decimal=scored.report.decimal if scored.cell_types is None else None,
        separator=scored.report.separator,
        shifts=find_shifts(tree, scores.table, np.flatnonzero(inside)),
        evaluation=tested.evaluation if tested else None,
        evaluation_notes=notes,
        outcome=tree.target.outcome,
        expected=sum(float(c.data.sum()) for c in scores.columns() if c.name == "chance"),
    )
    actual = tested.actual if tested else np.full(len(inside), -1, dtype=np.int16)
    return summary, scored.in_place(np.where(inside, actual, NO_CASE), NO_CASE)


def expected_sentence(summary: Summary) -> str:
    """Empty if the tree looked for no outcome."""
    if summary.outcome is None or not summary.rows:
        return ""
    return _(
        "By their chances, expect about %(count)s of these rows (%(share)s) to be “%(outcome)s”."
    ) % {
        "count": format_number(round(summary.expected)),
        "share": format_percent(summary.expected / summary.rows),
        "outcome": summary.outcome,
    }


def shift_sentence(tree: Tree, shift: Shift) -> str:
    name = shift.condition.column
    return _(
        "“%(column)s” has shifted: %(condition)s for %(now)s of these rows, against %(before)s in "
        "training."
    ) % {
        "column": name,
        "condition": condition_text(shift.condition, tree.column_by_name[name]),
        "now": format_percent(shift.now, 0),
        "before": format_percent(shift.before, 0),
    }
