"""What a tree predicts. The target turns a segment's sums into impurity, prediction, loss and
words, so that cards, rules, scoring and exports need not know what the sums are."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple, Protocol

import msgspec
lazy import numpy as np

from treeweb.engine.i18n import format_number, format_percent, ngettext
from treeweb.engine.i18n import gettext as _
from treeweb.engine.tables.values import Kind
from treeweb.engine.trees.quality.intervals import Interval, expected_range, wilson_interval
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.totals import Segment, Totals
lazy from treeweb.engine.splits.measures import entropy
lazy from treeweb.engine.trees.fitting.losses import LossMatrix, loss_matrix

_LARGEST_COUNT = 2**40
_CHANCE_DECIMALS = 6
# Set-aside rows disagree only if there are this many and the confidence differs by this much.
_FEWEST_ROWS, _SMALLEST_GAP = 5, 0.05
# One node in a hundred is marked by chance; one in twenty of those whose class would change.
_Z_ANY_GAP, _Z_OTHER_CLASS = 2.576, 1.645

type Result = str | float


class Figures(msgspec.Struct, frozen=True, gc=False):
    """How a prediction does on some rows. With no rows it has no confidence and no lift.

    `lower_bound` is the low end of Wilson's 95% interval for the confidence.
    """

    rows: int
    share: float
    confidence: float | None = None
    lower_bound: float | None = None
    lift: float | None = None


class ClassRows(NamedTuple):
    """One class's training rows in a segment, and their share of it."""

    name: str
    rows: float
    share: float


class Finding(NamedTuple):
    """What a card leads with in a tree of rates."""

    outcome: str
    rate: float
    lift: float

    @property
    def rate_text(self) -> str:
        """As in "41.0% Yes". An outcome that could be read as a figure is quoted."""
        name = self.outcome if self.outcome[:1].isalpha() else f"“{self.outcome}”"
        return f"{format_percent(self.rate)} {name}"

    @property
    def lift_text(self) -> str:
        return f"{format_number(self.lift, 1)}×"


class Leaf(Protocol):
    @property
    def id(self) -> int: ...
    @property
    def label(self) -> int: ...


@dataclass(frozen=True, eq=False)
class ClassTarget:
    """A column of classes. Its sums are the rows of each class; `whole` holds all training rows.

    In intervals and tests, `design_effect` rows count as one.
    """

    settings: Settings
    classes: tuple[str, ...]
    whole: Totals
    design_effect: float = 1.0
    kind: Kind = "category"
    # What a scored row gains beside its prediction, confidence and rule.
    own_results: ClassVar[dict[str, Kind]] = {}

    @property
    def name(self) -> str:
        return self.settings.target

    @property
    def outcome(self) -> str | None:
        """The class that the tree looks for; None if it names the class."""
        return None

    @staticmethod
    def totals(counts: np.ndarray) -> list[Totals]:
        """From class counts of shape (segments, classes)."""
        return [Totals(sum(each), tuple(each)) for each in counts.tolist()]

    def is_valid(self, totals: Totals) -> bool:
        """Whether totals from a file could have been counted for this target."""
        return (
            len(totals.sums) == len(self.classes)
            and all(isinstance(n, int) and 0 <= n <= _LARGEST_COUNT for n in totals.sums)
            and totals.rows == sum(totals.sums)
        )

    def impurity(self, segments: Sequence[Segment]) -> np.ndarray:
        """Each segment's entropy times its rows. A split's gain is the fall in this."""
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
        """Sibling leaves with equal keys predict the same, and so make one rule."""
        return leaf.label

    @property
    def sought(self) -> int | None:
        """Of two classes the rarer, which analysts usually look for."""
        counts = self.whole.sums
        return int(counts[1] <= counts[0]) if len(counts) == 2 else None

    def featured(self, sums: Sequence[float]) -> tuple[str, float]:
        """The class to show for a branch, and its share: the sought one, or else the commonest."""
        index = sums.index(max(sums)) if self.sought is None else self.sought
        return self.classes[index], sums[index] / (sum(sums) or 1)

    def finding(self, totals: Totals | Segment) -> Finding | None:
        """None where the predicted class leads instead."""
        return None

    def hits(self, totals: Totals, label: int) -> float:
        """How many of the rows have this class."""
        return totals.sums[label] if totals.rows else 0

    def loss(self, segment: Segment) -> float:
        """How many training rows the prediction gets wrong."""
        return sum(segment.sums) - segment.sums[segment.label]

    def confidence(self, segment: Segment) -> float:
        """The share of the training rows that have the predicted class; 0 with no rows."""
        return segment.sums[segment.label] / (sum(segment.sums) or 1)

    def is_outvoted(self, segment: Segment) -> bool:
        """Whether another class is commoner than the predicted one, as costs can make it."""
        return segment.sums[segment.label] < max(segment.sums)

    def mix(self, segment: Segment) -> list[ClassRows]:
        total = sum(segment.sums) or 1
        return [ClassRows(c, n, n / total) for c, n in zip(self.classes, segment.sums, strict=True)]

    def interval(self, totals: Totals, label: int) -> Interval:
        """The 95% interval for the share of the rows that have this class."""
        return wilson_interval(self.hits(totals, label), sum(totals.sums), self.design_effect)

    def figures(self, totals: Totals, label: int, whole: Totals) -> Figures:
        if not totals.rows:
            return Figures(0, 0.0)
        hits, size, overall = totals.sums[label], sum(totals.sums), sum(whole.sums)
        lift = hits / size * overall / whole.sums[label] if whole.sums[label] else None
        lower_bound = self.interval(totals, label)[0]
        return Figures(totals.rows, size / overall, hits / size, lower_bound, lift)

    def disagrees(self, segment: Segment) -> bool:
        """Whether the confidence on set-aside rows differs by more than chance explains."""
        if segment.aside_rows < _FEWEST_ROWS or not segment.rows:
            return False
        trained, tested = sum(segment.sums), sum(segment.aside_sums)
        hits, aside_hits = segment.sums[segment.label], segment.aside_sums[segment.label]
        gap = hits / trained - aside_hits / tested
        if abs(gap) < _SMALLEST_GAP:
            return False
        pooled = (hits + aside_hits) / (trained + tested)
        variance = pooled * (1 - pooled) * (1 / trained + 1 / tested)
        z = gap / math.sqrt(self.design_effect * variance)
        overtaken = not self.is_outvoted(segment) and aside_hits < max(segment.aside_sums)
        return abs(z) > _Z_ANY_GAP or (overtaken and z > _Z_OTHER_CLASS)

    def headline(self, segment: Segment) -> str:
        """The figure that stands beside the prediction on a card; empty with no rows."""
        return format_percent(self.confidence(segment)) if segment.rows else ""

    def evidence(self, segment: Segment) -> str:
        if not segment.rows:
            return _("no training rows")
        return ngettext(
            "%(rows)s row, %(confidence)s right",
            "%(rows)s rows, %(confidence)s right",
            segment.rows,
        ) % {"rows": format_number(segment.rows), "confidence": self.headline(segment)}

    def results(self, segment: Segment, name: str) -> dict[str, Result]:
        """The values of `own_results` for a row of this segment."""
        return {}


class RateTarget(ClassTarget):
    """A column of classes of which one, the outcome, is looked for. Every leaf is a rule.

    Rates are real shares: costs and balancing change only the predicted class.
    """

    own_results: ClassVar[dict[str, Kind]] = {"chance": "number", "segment": "category"}

    @property
    def outcome(self) -> str:
        return self.settings.outcome or ""

    @cached_property
    def sought(self) -> int:
        return self.classes.index(self.outcome)

    def rule_key(self, leaf: Leaf) -> Hashable:
        return leaf.id

    def results(self, segment: Segment, name: str) -> dict[str, Result]:
        return {"chance": round(self.rate(segment), _CHANCE_DECIMALS), "segment": name}

    def rate(self, totals: Totals | Segment) -> float:
        """The outcome's share of the rows; 0 with no rows."""
        return totals.sums[self.sought] / sum(totals.sums) if totals.rows else 0.0

    def evidence(self, segment: Segment) -> str:
        if not segment.rows:
            return super().evidence(segment)
        return ngettext(
            "%(rows)s row, %(rate)s “%(outcome)s”",
            "%(rows)s rows, %(rate)s “%(outcome)s”",
            segment.rows,
        ) % {
            "rows": format_number(segment.rows),
            "rate": format_percent(self.rate(segment)),
            "outcome": self.outcome,
        }

    def finding(self, totals: Totals | Segment) -> Finding:
        return Finding(self.outcome, self.rate(totals), self.lift(totals))

    def lift(self, totals: Totals | Segment) -> float:
        """The rate over that of all training rows; 0 if none of them has the outcome."""
        overall = self.rate(self.whole)
        return self.rate(totals) / overall if overall else 0.0

    def aside_range(self, segment: Segment) -> Interval:
        """Where the rate on the set-aside rows should fall, 95 times in 100."""
        hits, tested = segment.sums[self.sought], sum(segment.aside_sums)
        return expected_range(hits, sum(segment.sums), tested, self.design_effect)

    def held(self, segment: Segment) -> bool | None:
        """Whether the set-aside rate is within that range; None with too few rows to tell."""
        if segment.aside_rows < _FEWEST_ROWS or not segment.rows:
            return None
        low, high = self.aside_range(segment)
        return low <= self.rate(segment.aside) <= high

    def disagrees(self, segment: Segment) -> bool:
        return self.held(segment) is False
