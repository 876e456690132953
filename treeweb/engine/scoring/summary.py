"""What there is to say about a scored file as a whole."""

import msgspec
import numpy as np

from treeweb.engine.errors import InputError
from treeweb.engine.i18n import Message, format_number, format_percent
from treeweb.engine.i18n import gettext as _
from treeweb.engine.rules.wording import condition_text
from treeweb.engine.scoring.file_evaluation import evaluate_scores
from treeweb.engine.scoring.files import FileScores
from treeweb.engine.scoring.scores import Scores
from treeweb.engine.splits.sample import Sample
from treeweb.engine.splits.weights import FileRows
from treeweb.engine.tables.options import DecimalMark
from treeweb.engine.tables.units import Unit
from treeweb.engine.trees.quality.drift import Shift, find_shifts
from treeweb.engine.trees.quality.evaluation import AnyEvaluation, Evaluation, leaf_places
from treeweb.engine.trees.quality.number_evaluation import NumberEvaluation, leaf_predictions
from treeweb.engine.trees.target import NumberTarget
from treeweb.engine.trees.tree import Tree

NO_CASE = -2


class NumberSummary(msgspec.Struct, frozen=True):
    """Each of `segments` is a rule's number, name, prediction and rows, highest prediction first.

    `scale` is as in `Unit.text`. `is_amount` says that the predictions can be added up.
    """

    unit: Unit
    scale: float | None
    is_amount: bool
    segments: list[tuple[int, str, float, int]]
    evaluation: NumberEvaluation | None = None

    def text(self, value: float) -> str:
        return self.unit.text(value, self.scale)


class Summary(msgspec.Struct, frozen=True, kw_only=True):
    """`predicted` counts the rows by class, or has one count for a `number`. `shifts` is None
    where the tree cannot tell.

    `decimal` and `separator` are those of a file that has its numbers as text. `expected` is the
    sum of the rows' chances of the `outcome`, if the tree looked for one, or of a number's
    predictions.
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
    number: NumberSummary | None = None

    @property
    def tested(self) -> AnyEvaluation | None:
        """How the tree did, if the file has the target."""
        return self.number.evaluation if self.number else self.evaluation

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
        tested = evaluate_scores(
            scores, training, FileRows(scored.row_numbers, scored.report.notes)
        )
        notes = tested.notes if tested else []
    except InputError as error:
        tested, notes = None, [error.message]
    remarks = [(sentence, len(rows)) for sentence, rows in scored.remarks]
    evaluation = tested.evaluation if tested else None
    summed = "prediction" if tree.number else "chance"
    summary = Summary(
        classes=tree.classes,
        predicted=np.bincount(scores.predicted, minlength=len(tree.classes)).tolist(),
        noted=int(noted.sum()),
        remarks=sorted(remarks, key=lambda remark: -remark[1]),
        reading_notes=[note.message for note in scored.report.warnings],
        decimal=scored.report.decimal if scored.cell_types is None else None,
        separator=scored.report.separator,
        shifts=find_shifts(tree, scores.table, np.flatnonzero(inside)),
        evaluation=evaluation if isinstance(evaluation, Evaluation) else None,
        evaluation_notes=notes,
        outcome=tree.target.outcome,
        expected=sum(float(c.data.sum()) for c in scores.columns() if c.name == summed),
        number=_of_number(scores, evaluation),
    )
    actual = tested.actual if tested else np.full(len(inside), -1, dtype=np.int16)
    return summary, scored.in_place(np.where(inside, actual, NO_CASE), NO_CASE)


def _of_number(scores: Scores, evaluation: AnyEvaluation | None) -> NumberSummary | None:
    tree, target = scores.tree, scores.tree.target
    if not isinstance(target, NumberTarget):
        return None
    rows = np.bincount(leaf_places(tree, scores.positions), minlength=len(tree.leaves)).tolist()
    # Every leaf is a rule.
    figures = zip(tree.leaves, leaf_predictions(tree).tolist(), rows, strict=True)
    segments = [
        (n, leaf.name, mean, size) for n, (leaf, mean, size) in enumerate(figures, 1) if size
    ]
    return NumberSummary(
        target.info.unit,
        10 * target.spread(target.whole) or None,
        target.info.is_amount and target.info.unit.style == "number",
        sorted(segments, key=lambda segment: -segment[2]),
        evaluation if isinstance(evaluation, NumberEvaluation) else None,
    )


def expected_sentence(summary: Summary) -> str:
    """Empty if the tree names the class."""
    if (number := summary.number) and summary.rows:
        template = _("The predictions average %(mean)s.")
        if number.is_amount:
            template = _("The predictions average %(mean)s and add up to %(total)s.")
        mean = number.text(summary.expected / summary.rows)
        return template % {"mean": mean, "total": number.unit.text(summary.expected)}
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
