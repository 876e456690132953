"""How well a tree puts the rows of one class first: gains, lift and ROC."""

import math
from dataclasses import dataclass

import numpy as np

from treeweb.engine.splits.measures import shares
from treeweb.engine.trees.quality.evaluation import Evaluation
from treeweb.engine.trees.quality.intervals import Z_95
from treeweb.engine.trees.tree import Tree

TOP_SHARE = 0.2


@dataclass(frozen=True)
class Band:
    """A line of a gains table: a leaf, or a tenth of the rows.

    `found` of its `rows` have the class, where training `promised` that rate. `taken` and `recall`
    are the shares of all rows and of the class that it holds together with the bands before it.
    With no rows it has no rate and no lift.
    """

    rows: float
    found: float
    promised: float
    rate: float | None
    lift: float | None
    taken: float
    recall: float


@dataclass(frozen=True)
class Ranking:
    """Rows taken leaf by leaf, likeliest first by the class's share in training.

    `found` and `others` are running counts, from 0, of the rows with and without the class, and
    `promised` is what `found` would be at the training rates. Leaves of equal rate make one step.
    """

    label: str
    found: np.ndarray
    others: np.ndarray
    promised: np.ndarray
    design_effect: float = 1.0

    @property
    def rows(self) -> np.ndarray:
        return self.found + self.others

    @property
    def recall(self) -> np.ndarray:
        return self.found / self.found[-1]

    @property
    def false_alarms(self) -> np.ndarray:
        return self.others / self.others[-1]

    @property
    def taken(self) -> np.ndarray:
        return self.rows / self.rows[-1]

    @property
    def auc(self) -> float:
        return float(np.trapezoid(self.recall, self.false_alarms))

    @property
    def beats_chance(self) -> bool:
        """By the Mann-Whitney test, corrected for the ties within a leaf."""
        found, others = float(self.found[-1]), float(self.others[-1])
        rows = found + others
        tied = np.diff(self.rows).astype(float)
        untied = max(rows + 1 - float((tied**3 - tied).sum()) / (rows * (rows - 1)), 0.0)
        variance = self.design_effect * untied / (12 * found * others)
        return len(tied) > 1 and self.auc - 0.5 > Z_95 * math.sqrt(variance)

    def gain_at(self, taken: float = TOP_SHARE) -> float:
        """The share of the class found in this share of the rows; ties are taken at random."""
        return float(np.interp(taken, self.taken, self.recall))

    def rates_at(self, taken: float = TOP_SHARE) -> tuple[float, float]:
        """The promised and the observed rate in this share of the rows."""
        promised, found = (np.interp(taken, self.taken, n) for n in (self.promised, self.found))
        return float(promised / taken / self.rows[-1]), float(found / taken / self.rows[-1])

    def steps(self) -> list[Band]:
        rows = np.diff(self.rows)
        return _bands(rows, np.diff(self.found), np.diff(self.promised) / rows)

    def tenths(self) -> list[Band]:
        """A leaf that lies across two tenths is shared between them."""
        edges = np.linspace(0, 1, 11)
        rows, found, promised = (
            np.diff(np.interp(edges, self.taken, running))
            for running in (self.rows, self.found, self.promised)
        )
        return _bands(rows, found, promised / rows)


def rank(evaluation: Evaluation, index: int) -> Ranking | None:
    """None unless the tested rows hold both this class and another."""
    tested, rates = np.array(evaluation.tested), shares(evaluation.trained)[:, index]
    label, effect = evaluation.classes[index], evaluation.design_effect
    rows, found = tested.sum(axis=1), tested[:, index]
    return rank_groups(label, evaluation.priorities(index), rows, found, effect, rates)


def outcome_ranking(tree: Tree, evaluation: Evaluation) -> Ranking | None:
    """None for a tree that is not judged by how it ranks."""
    outcome = tree.target.outcome
    return rank(evaluation, tree.classes.index(outcome)) if outcome else None


def rank_groups(
    label: str,
    priorities: np.ndarray,
    rows: np.ndarray,
    found: np.ndarray,
    design_effect: float,
    rates: np.ndarray | float = 0.0,
) -> Ranking | None:
    """From each group's priority, its tested rows, those of them that have the class, and the rate
    that it promised."""
    level = np.unique(-priorities, return_inverse=True)[1]
    rows, found, promised = (np.bincount(level, counts) for counts in (rows, found, rates * rows))
    if not 0 < found.sum() < rows.sum():
        return None
    found, others, promised = (
        np.append(0, counts[rows > 0].cumsum()) for counts in (found, rows - found, promised)
    )
    return Ranking(label, found, others, promised, design_effect)


def leaf_gains(evaluation: Evaluation, index: int) -> dict[int, Band]:
    """By the leaf's place in the evaluation, highest training rate first. Ties keep their order."""
    promised = shares(evaluation.trained)[:, index]
    order = np.argsort(-promised, kind="stable")
    tested = np.array(evaluation.tested)[order]
    bands = _bands(tested.sum(axis=1), tested[:, index], promised[order])
    return dict(zip(order.tolist(), bands, strict=True))


def _bands(rows: np.ndarray, found: np.ndarray, promised: np.ndarray) -> list[Band]:
    overall = float(found.sum() / (rows.sum() or 1))
    taken, recall = (counts.cumsum() / (counts.sum() or 1) for counts in (rows, found))
    columns = (each.tolist() for each in (rows, found, promised, taken, recall))
    bands = []
    for size, hits, promise, *so_far in zip(*columns, strict=True):
        rate = hits / size if size else None
        lift = rate / overall if rate is not None and overall else None
        bands.append(Band(size, hits, promise, rate, lift, *so_far))
    return bands


def class_of_interest(evaluation: Evaluation) -> int:
    """The rarest class among the tested rows: usually the one that people are looking for."""
    present = [score for score in reversed(evaluation.class_scores) if score.rows]
    return min(present, key=lambda score: score.rows).index
