"""How well a tree puts one class, or the highest numbers, first: gains, lift and ROC."""

import math
from dataclasses import dataclass

import numpy as np

from treeweb.engine.splits.measures import shares
from treeweb.engine.trees.quality.evaluation import AnyEvaluation, Evaluation
from treeweb.engine.trees.quality.intervals import Z_95, Interval, wilson_interval
from treeweb.engine.trees.quality.number_evaluation import NumberEvaluation
from treeweb.engine.trees.tree import Tree

TOP_SHARE = 0.2


@dataclass(frozen=True)
class Band:
    """A line of a gains table: a leaf, or a tenth of the rows.

    `found` of its `rows` have the class, where training `promised` that rate. `taken` and `recall`
    are the shares of all rows and of the class that it holds together with the bands before it.
    With no rows it has no rate and no lift. Rows are weighted.

    For a number, `found` is its total and `rate` its mean. Only an amount has a lift and a recall.
    """

    rows: float
    found: float
    promised: float
    rate: float | None
    lift: float | None
    taken: float
    recall: float | None


@dataclass(frozen=True)
class GainsCurve:
    """Rows taken leaf by leaf, highest first by the leaf's value in training.

    `rows` and `found` are running sums, from 0, of the rows and of the class or number `label`, and
    `promised` is what `found` would be at the training values. Leaves of equal value make one step.
    Without `has_total`, a share of what is found means nothing, as with dates or temperatures.
    """

    label: str
    rows: np.ndarray
    found: np.ndarray
    promised: np.ndarray
    has_total: bool

    @property
    def recall(self) -> np.ndarray:
        return self.found / self.found[-1]

    @property
    def taken(self) -> np.ndarray:
        return self.rows / self.rows[-1]

    def gain_at(self, taken: float = TOP_SHARE) -> float:
        """The share of the total found in this share of the rows; ties are taken at random."""
        return float(np.interp(taken, self.taken, self.recall))

    def rates_at(self, taken: float = TOP_SHARE) -> tuple[float, float]:
        """The promised and the observed rate, or mean, in this share of the rows."""
        promised, found = (np.interp(taken, self.taken, n) for n in (self.promised, self.found))
        return float(promised / taken / self.rows[-1]), float(found / taken / self.rows[-1])

    def steps(self) -> list[Band]:
        return self._between(self.taken)

    def tenths(self) -> list[Band]:
        """A leaf that lies across two tenths is shared between them."""
        return self._between(np.linspace(0, 1, 11))

    def _between(self, edges: np.ndarray) -> list[Band]:
        rows, found, promised = (
            np.diff(np.interp(edges, self.taken, running))
            for running in (self.rows, self.found, self.promised)
        )
        return bands(rows, found, promised / rows, self.has_total)


@dataclass(frozen=True)
class Ranking(GainsCurve):
    """The curve of a class. `effects` are the weights that tell as much as one independent row,
    among the rows with the class and among the others."""

    effects: tuple[float, float]

    @property
    def others(self) -> np.ndarray:
        return self.rows - self.found

    @property
    def false_alarms(self) -> np.ndarray:
        return self.others / self.others[-1]

    @property
    def auc(self) -> float:
        return float(np.trapezoid(self.recall, self.false_alarms))

    @property
    def beats_chance(self) -> bool:
        """By the Mann-Whitney test, corrected for the ties within a leaf."""
        found, others = self.found / self.effects[0], self.others / self.effects[1]
        tied = np.diff(found + others)
        rows = tied.sum()
        if len(tied) < 2 or rows <= 1:
            return False
        untied = max(1 - ((tied / rows) ** 3).sum(), 0.0) * rows**2 / (rows - 1)
        return self.auc - 0.5 > Z_95 * math.sqrt(untied / (12 * found[-1] * others[-1]))

    def interval(self, band: Band) -> Interval:
        """The 95% interval for the rate of one of this curve's bands."""
        found = min(max(band.found, 0), band.rows)
        squares = found * self.effects[0] + (band.rows - found) * self.effects[1]
        return wilson_interval(found, band.rows, squares / band.rows)


def rank(evaluation: Evaluation, index: int) -> Ranking | None:
    """None unless the tested rows hold both this class and another."""
    tested, rates = np.array(evaluation.tested), shares(evaluation.trained)[:, index]
    others = [score for score in evaluation.class_scores if score.index != index and score.rows]
    if not others:
        return None
    effect = np.average(
        [evaluation.effect(each.index) for each in others], weights=[each.rows for each in others]
    )
    label, effects = evaluation.class_captions[index], (evaluation.effect(index), float(effect))
    rows, found = tested.sum(axis=1), tested[:, index]
    return rank_groups(label, evaluation.priorities(index), rows, found, effects, rates)


def rank_groups(
    label: str,
    priorities: np.ndarray,
    rows: np.ndarray,
    found: np.ndarray,
    design_effect: float | tuple[float, float],
    rates: np.ndarray | float = 0.0,
) -> Ranking | None:
    """From each group's priority, its tested rows, those of them that have the class, and the rate
    that it promised. A pair of design effects is `Ranking.effects`."""
    if not 0 < found.sum() < rows.sum():
        return None
    effects = design_effect if isinstance(design_effect, tuple) else (design_effect, design_effect)
    running = _running(priorities, rows, found, rates * rows)
    return Ranking(label, *running, has_total=True, effects=effects)


def outcome_ranking(tree: Tree, evaluation: AnyEvaluation) -> Ranking | None:
    """None for a tree that is not judged by how it ranks an outcome."""
    outcome = tree.target.outcome
    if outcome and isinstance(evaluation, Evaluation):
        return rank(evaluation, tree.classes.index(outcome))
    return None


def number_curve(evaluation: NumberEvaluation) -> GainsCurve:
    predicted, sizes, means = evaluation.by_leaf[:3]
    running = _running(predicted, sizes, sizes * means, sizes * predicted)
    return GainsCurve(evaluation.name, *running, has_total=evaluation.has_total)


def gains_curve(tree: Tree, evaluation: AnyEvaluation) -> GainsCurve | None:
    """That of the tree's number or outcome, if it has one."""
    if isinstance(evaluation, NumberEvaluation):
        return number_curve(evaluation)
    return outcome_ranking(tree, evaluation)


def _running(
    priorities: np.ndarray, rows: np.ndarray, found: np.ndarray, promised: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """From each leaf's figures to running sums over the levels of priority that have rows."""
    level = np.unique(-priorities, return_inverse=True)[1]
    reached = np.bincount(level, rows) > 0
    rows, found, promised = (
        np.append(0, np.bincount(level, each)[reached].cumsum()) for each in (rows, found, promised)
    )
    return rows, found, promised


def bands(
    rows: np.ndarray, found: np.ndarray, promised: np.ndarray, has_total: bool = True
) -> list[Band]:
    """The lines of a gains table, from each one's rows, find and promised rate, in their order."""
    overall = float(found.sum() / (rows.sum() or 1))
    taken, recall = (each.cumsum() / (each.cumsum()[-1] or 1) for each in (rows, found))
    columns = (each.tolist() for each in (rows, found, promised, taken, recall))
    lines = []
    for size, hits, promise, rows_so_far, found_so_far in zip(*columns, strict=True):
        rate = hits / size if size else None
        lift = rate / overall if rate is not None and overall and has_total else None
        so_far = rows_so_far, found_so_far if has_total else None
        lines.append(Band(size, hits, promise, rate, lift, *so_far))
    return lines


def class_of_interest(evaluation: Evaluation) -> int:
    """The rarest class among the tested rows: usually the one that people are looking for."""
    present = [score for score in reversed(evaluation.class_scores) if score.rows]
    return min(present, key=lambda score: score.rows).index
