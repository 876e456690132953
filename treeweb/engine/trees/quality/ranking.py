"""How well a tree puts the rows of one class first: ROC, gains and lift."""

import math
from dataclasses import dataclass

import numpy as np

from treeweb.engine.splits.measures import shares
from treeweb.engine.trees.quality.evaluation import Evaluation
from treeweb.engine.trees.quality.intervals import Z_95


@dataclass(frozen=True)
class Ranking:
    """Rows taken leaf by leaf, likeliest first by the class's share in training.

    `found` and `others` are running counts, from 0, of the rows with and without the class.
    """

    label: str
    found: np.ndarray
    others: np.ndarray
    design_effect: float = 1.0

    @property
    def recall(self) -> np.ndarray:
        return self.found / self.found[-1]

    @property
    def false_alarms(self) -> np.ndarray:
        return self.others / self.others[-1]

    @property
    def taken(self) -> np.ndarray:
        rows = self.found + self.others
        return rows / rows[-1]

    @property
    def auc(self) -> float:
        return float(np.trapezoid(self.recall, self.false_alarms))

    @property
    def beats_chance(self) -> bool:
        """By the Mann-Whitney test, corrected for the ties within a leaf."""
        found, others = float(self.found[-1]), float(self.others[-1])
        rows = found + others
        tied = np.diff(self.found + self.others).astype(float)
        untied = max(rows + 1 - float((tied**3 - tied).sum()) / (rows * (rows - 1)), 0.0)
        variance = self.design_effect * untied / (12 * found * others)
        return len(tied) > 1 and self.auc - 0.5 > Z_95 * math.sqrt(variance)

    def gain_at(self, taken: float) -> float:
        """The share of the class found in this share of the rows; ties are taken at random."""
        return float(np.interp(taken, self.taken, self.recall))


def rank(evaluation: Evaluation, index: int) -> Ranking | None:
    """None unless the tested rows hold both this class and another."""
    tested = np.array(evaluation.tested)
    levels, level = np.unique(-shares(evaluation.trained)[:, index], return_inverse=True)
    found = np.bincount(level, tested[:, index], len(levels))
    rows = np.bincount(level, tested.sum(axis=1), len(levels))
    if not 0 < found.sum() < rows.sum():
        return None
    found, others = (np.append(0, counts[rows > 0].cumsum()) for counts in (found, rows - found))
    return Ranking(evaluation.classes[index], found, others, evaluation.design_effect)


def class_of_interest(evaluation: Evaluation) -> int:
    """The rarest class among the tested rows: usually the one that people are looking for."""
    present = [score for score in reversed(evaluation.class_scores) if score.rows]
    return min(present, key=lambda score: score.rows).index
