"""Targets whose sums are the weight of each class: naming the class, and one outcome's rate."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple

lazy import numpy as np

from treeweb.engine.i18n import format_number, format_percent
from treeweb.engine.i18n import gettext as _
from treeweb.engine.splits.totals import Totals
from treeweb.engine.tables.values import Kind
from treeweb.engine.trees.quality.intervals import Interval, expected_range, wilson_interval
from treeweb.engine.trees.target.base import FEWEST_CASES, Figures, Finding, Leaf, Result, Target
from treeweb.engine.trees.totals import Segment
lazy from treeweb.engine.splits.measures import entropy
lazy from treeweb.engine.trees.fitting.losses import LossMatrix, loss_matrix

_CHANCE_DECIMALS = 6
# Set-aside rows disagree only if the confidence differs by this much.
_SMALLEST_GAP = 0.05
# One node in a hundred is marked by chance; one in twenty of those whose class would change.
_Z_ANY_GAP, _Z_OTHER_CLASS = 2.576, 1.645


class ClassRows(NamedTuple):
    """One class's training rows in a segment, weighted, and their share of it."""

    name: str
    rows: float
    share: float


@dataclass(frozen=True, eq=False)
class ClassTarget(Target):
    """A column of classes, of which the tree names one."""

    classes: tuple[str, ...]

    ranks: ClassVar[bool] = False

    def size(self, totals: Totals | Segment) -> float:
        return sum(totals.sums)

    @property
    def amount_width(self) -> int:
        return len(self.classes)

    def _has_valid_sums(self, totals: Totals) -> bool:
        return len(totals.sums) == len(self.classes) and min(totals.sums) >= 0

    def impurity(self, segments: Sequence[Segment]) -> np.ndarray:
        counts = np.array([segment.sums for segment in segments])
        return counts.sum(axis=1) * entropy(counts)

    def is_pure(self, segment: Segment) -> bool:
        return max(segment.sums) == sum(segment.sums)

    @cached_property
    def loss_matrix(self) -> LossMatrix:
        return loss_matrix(self.settings, self.classes, np.array(self.whole.sums))

    def best_label(self, totals: Totals, parent_label: int | None) -> int:
        """The class that costs least, under the tree's costs and balancing."""
        return self.loss_matrix.label(np.array(totals.sums), parent_label)

    def prediction(self, segment: Segment) -> str:
        return self.classes[segment.label]

    def rule_key(self, leaf: Leaf) -> Hashable:
        return leaf.label

    @property
    def sought(self) -> int | None:
        """Of two classes the rarer, which analysts usually look for."""
        counts = self.whole.sums
        return int(counts[1] <= counts[0]) if len(counts) == 2 else None

    def featured(self, sums: Sequence[float]) -> tuple[str, float]:
        """The class to show for a branch, and its share: the sought one, or else the commonest."""
        index = sums.index(max(sums)) if self.sought is None else self.sought
        return self.class_caption(self.classes[index]), sums[index] / (sum(sums) or 1)

    def hits(self, totals: Totals, label: int) -> float:
        """How many of the rows have this class."""
        return totals.sums[label] if totals.rows else 0

    def loss(self, segment: Segment) -> float:
        return sum(segment.sums) - segment.sums[segment.label]

    def confidence(self, segment: Segment) -> float:
        """The share of the training rows that have the predicted class; 0 with no rows."""
        return segment.sums[segment.label] / (sum(segment.sums) or 1)

    def is_outvoted(self, segment: Segment) -> bool:
        """Whether another class is commoner than the predicted one, as costs can make it."""
        return segment.sums[segment.label] < max(segment.sums)

    def mix(self, segment: Segment) -> list[ClassRows]:
        total = sum(segment.sums) or 1
        names = map(self.class_caption, self.classes)
        return [ClassRows(c, n, n / total) for c, n in zip(names, segment.sums, strict=True)]

    def _effective(self, totals: Totals, label: int) -> tuple[float, float]:
        """The class's rows and all rows, scaled to the effective size."""
        size, effective = self.size(totals), self.effective_size(totals)
        return effective * (self.hits(totals, label) / (size or 1)), effective

    def interval(self, totals: Totals, label: int) -> Interval:
        return wilson_interval(*self._effective(totals, label))

    def value(self, totals: Totals | Segment) -> float:
        return totals.sums[self.sought or 0] / sum(totals.sums) if totals.rows else 0.0

    def total(self, totals: Totals | Segment) -> float:
        return totals.sums[self.sought or 0] if totals.rows else 0

    def value_text(self, value: float) -> str:
        return format_percent(value)

    def difference_text(self, difference: float) -> str:
        return _("%(points)s points") % {"points": format_number(100 * difference, 1)}

    def value_variance(self, totals: Totals) -> float:
        # One more row of each kind (Agresti and Caffo), so that a rate of 0 is not certain.
        hits, size = self._effective(totals, self.sought or 0)
        rate = (hits + 1) / (size + 2)
        return rate * (1 - rate) / (size + 2)

    def aside_range(self, segment: Segment) -> Interval:
        trained = self._effective(segment.train, self.sought or 0)
        return expected_range(*trained, self.effective_size(segment.aside))

    def figures(self, totals: Totals, label: int, whole: Totals) -> Figures:
        if not totals.rows:
            return Figures(0, 0.0, weight=self.weight(totals))
        hits, size, overall = totals.sums[label], sum(totals.sums), sum(whole.sums)
        lift = hits / size * overall / whole.sums[label] if whole.sums[label] else None
        low = self.interval(totals, label)[0]
        return Figures(
            totals.rows, size / overall, hits / size, low, lift, None, self.weight(totals)
        )

    def disagrees(self, segment: Segment) -> bool:
        """Whether the confidence on set-aside rows differs by more than chance explains."""
        if self.cases(segment.aside) < FEWEST_CASES or not segment.rows:
            return False
        hits, trained = self._effective(segment.train, segment.label)
        aside_hits, tested = self._effective(segment.aside, segment.label)
        gap = hits / trained - aside_hits / tested
        if abs(gap) < _SMALLEST_GAP:
            return False
        pooled = (hits + aside_hits) / (trained + tested)
        z = gap / math.sqrt(pooled * (1 - pooled) * (1 / trained + 1 / tested))
        is_beaten = segment.aside_sums[segment.label] < max(segment.aside_sums)
        overtaken = is_beaten and not self.is_outvoted(segment)
        return abs(z) > _Z_ANY_GAP or (overtaken and z > _Z_OTHER_CLASS)

    def headline(self, segment: Segment) -> str:
        return format_percent(self.confidence(segment)) if segment.rows else ""

    def _evidence(self, segment: Segment) -> str:
        return _("%(confidence)s right") % {"confidence": self.headline(segment)}


class RateTarget(ClassTarget):
    """A column of classes of which one, the outcome, is looked for. Every leaf is a rule.

    Rates are real shares: costs and balancing change only the predicted class.
    """

    ranks: ClassVar[bool] = True

    @property
    def outcome(self) -> str:
        return self.settings.outcome or ""

    @cached_property
    def sought(self) -> int:
        return self.classes.index(self.outcome)

    def rule_key(self, leaf: Leaf) -> Hashable:
        return leaf.id

    @property
    def own_results(self) -> dict[str, Kind]:
        return {"chance": "number", "segment": "category"}

    def results(self, segment: Segment, name: str) -> dict[str, Result]:
        return {"chance": round(self.rate(segment), _CHANCE_DECIMALS), "segment": name}

    def rate(self, totals: Totals | Segment) -> float:
        """The outcome's share of the rows; 0 with no rows."""
        return self.value(totals)

    def _evidence(self, segment: Segment) -> str:
        return f"{format_percent(self.rate(segment))} “{self.outcome_caption}”"

    def finding(self, totals: Totals | Segment) -> Finding:
        """As in "41.0% Yes". An outcome that could be read as a figure is quoted."""
        outcome = self.outcome_caption
        name = outcome if outcome[:1].isalpha() else f"“{outcome}”"
        rate = self.rate(totals)
        return Finding(rate, f"{format_percent(rate)} {name}", self.lift(totals))

    def lift(self, totals: Totals | Segment) -> float:
        """The rate over that of all training rows; 0 if none of them has the outcome."""
        overall = self.rate(self.whole)
        return self.rate(totals) / overall if overall else 0.0

    def disagrees(self, segment: Segment) -> bool:
        return self.held(segment) is False
