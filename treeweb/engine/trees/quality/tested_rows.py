"""Which rows a tree was tried on, and how much they can tell."""

from typing import Literal

import msgspec
import numpy as np

from treeweb.engine.splits.totals import Totals
from treeweb.engine.splits.weights import Weights
from treeweb.engine.trees.settings import Settings

Source = Literal["training", "set-aside", "cross-validation", "file"]


class Weighting(msgspec.Struct, frozen=True):
    """How the `rows`, which are real ones, were weighted.

    `effects` has for each class, or once for a number, the weight that tells as much as one
    unweighted row: Σw² / Σw, from Kish's effective size.
    """

    kind: Literal["frequency", "sampling", "true-rate"]
    rows: int
    effects: list[float]

    @classmethod
    def of_rows(
        cls, settings: Settings, weights: Weights, y: np.ndarray | None = None, classes: int = 1
    ) -> Weighting | None:
        """None without weights. `y` has each row's class, where there are classes."""
        if (combined := weights.combined) is None:
            return None
        y = np.zeros(len(combined), dtype=np.int8) if y is None else y
        squared = combined if weights.sampling is None else combined * weights.sampling
        sizes, squares = (np.bincount(y, each, classes) for each in (combined, squared))
        effects = np.divide(squares, sizes, out=np.ones(classes), where=sizes > 0)
        if not settings.true_rate:
            effects[:] = squares.sum() / sizes.sum()
        return cls(_kind(settings), len(combined), effects.tolist())

    @classmethod
    def of_leaves(cls, settings: Settings, leaves: list[Totals], classes: int) -> Weighting | None:
        """From what a tree stores. `classes` is 1 for a number."""
        if not settings.has_weights:
            return None
        filled = [leaf for leaf in leaves if leaf.rows]
        sizes = np.array([leaf.sums[:classes] for leaf in filled], dtype=float)
        squares = np.array([leaf.squares for leaf in filled])
        effects = np.full(classes, squares.sum() / sizes.sum() or 1.0)
        if settings.true_rate:
            # A true rate weighs whole classes up or down, which the leaves' squares give away.
            fitted, _residual, rank, _singular = np.linalg.lstsq(sizes, squares)
            effects = fitted if rank == classes and fitted.min() > 0 else effects
        return cls(_kind(settings), sum(leaf.rows for leaf in filled), effects.tolist())


def _kind(settings: Settings) -> Literal["frequency", "sampling", "true-rate"]:
    if settings.true_rate:
        return "true-rate"
    return "sampling" if settings.sampling_weight else "frequency"


class BaseEvaluation(msgspec.Struct, frozen=True, dict=True, kw_only=True):
    """Where the rows come in groups by the column `group`, `design_effect` of them are worth one
    independent row. The column `chosen_by`, if any, picks the rows to set aside."""

    source: Source
    group: str = ""
    chosen_by: str = ""
    design_effect: float = 1.0
    weighting: Weighting | None = None

    @property
    def is_test(self) -> bool:
        return self.source != "training"

    @property
    def rows(self) -> float:
        """The rows' weight: without weights, their number."""
        raise NotImplementedError

    @property
    def real_rows(self) -> int:
        return self.weighting.rows if self.weighting else round(self.rows)

    def effect(self, index: int = 0) -> float:
        """The weight of this class's rows that tells as much as one independent row."""
        return self.design_effect * (self.weighting.effects[index] if self.weighting else 1.0)
