"""What every target can be asked, and the answers that are the same for all."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple, Protocol

import msgspec
lazy import numpy as np

from treeweb.engine.i18n import format_number, format_weight, ngettext
from treeweb.engine.i18n import gettext as _
from treeweb.engine.splits.totals import Totals
from treeweb.engine.tables.values import Kind
from treeweb.engine.trees.quality.intervals import Interval
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.totals import Segment

# On fewer set-aside cases, nothing can be said to hold or to disagree.
FEWEST_CASES = 5

type Result = str | float


class Figures(msgspec.Struct, frozen=True, gc=False):
    """How a prediction does on some rows. With no rows it has no confidence and no lift.

    `lower_bound` is the low end of the 95% interval for the confidence or, for a number, the mean.
    `weight` is what the rows stand for, where the tree has weights.
    """

    rows: int
    share: float
    confidence: float | None = None
    lower_bound: float | None = None
    lift: float | None = None
    mean: float | None = None
    weight: float | None = None


class Finding(NamedTuple):
    """What a card leads with: an outcome's rate or a number's mean, also as `text`.

    `lift` is the value over that of all training rows, where such a ratio has a meaning.
    """

    value: float
    text: str
    lift: float | None

    @property
    def lift_text(self) -> str:
        return "" if self.lift is None else f"{format_number(self.lift, 1)}×"


class Amount(NamedTuple):
    """A column's total and its average over the filled cells, in a segment.

    `share` is the part of the whole table's total. The last three are for the rows that have the
    outcome, and None where the tree has none.
    """

    column: str
    total: float
    average: float | None
    share: float | None
    outcome_total: float | None = None
    outcome_average: float | None = None
    outcome_share: float | None = None


class Leaf(Protocol):
    @property
    def id(self) -> int: ...
    @property
    def label(self) -> int: ...


@dataclass(frozen=True, eq=False)
class Target(ABC):
    """`whole` holds all training rows. In intervals and tests, `design_effect` rows count as one.

    `balances` are the amounts with gains in some leaves and losses in others, which have no shares.
    A target that `ranks` gives each segment a `value`, by which segments are ordered and shaded.
    """

    settings: Settings
    whole: Totals
    design_effect: float
    balances: frozenset[str] = field(default=frozenset(), kw_only=True)

    ranks: ClassVar[bool]
    # Whether a `value` is a part of the rows, from 0 to 1.
    is_share: ClassVar[bool] = True

    @property
    def name(self) -> str:
        return self.settings.target

    @property
    def caption(self) -> str:
        """The name, as readers see it."""
        return self.settings.caption_of(self.name).label or self.name

    def class_caption(self, label: str) -> str:
        return self.settings.caption_of(self.name).values.get(label, label)

    @property
    def outcome_caption(self) -> str:
        return self.class_caption(self.outcome or "")

    @property
    def kind(self) -> Kind:
        """That of a prediction."""
        return "category"

    @property
    def outcome(self) -> str | None:
        """The class that the tree looks for, if it looks for one."""
        return None

    @property
    def sought(self) -> int | None:
        """The place of the class whose rows matter most, if one does."""
        return None

    @abstractmethod
    def size(self, totals: Totals | Segment) -> float:
        """The rows' weight: without weights, their number."""

    def effective_size(self, totals: Totals) -> float:
        """How many independent, unweighted rows would tell as much (Kish)."""
        size = self.size(totals)
        return (size * size / totals.squares if totals.squares else size) / self.design_effect

    def cases(self, totals: Totals) -> float:
        """What smallest sizes count: the cases of a table of counts, or else real rows."""
        return self.size(totals) if self.settings.weight else totals.rows

    def share(self, totals: Totals | Segment, whole: Totals | None = None) -> float:
        """The rows' part of the weight of `whole`, which is all training rows unless given."""
        return self.size(totals) / (self.size(whole or self.whole) or 1)

    def size_text(self, totals: Totals | Segment) -> str:
        """As in "717 rows". With weights, the real rows stand beside the weighted figure."""
        rows = ngettext("%(rows)s row", "%(rows)s rows", totals.rows) % {
            "rows": format_number(totals.rows)
        }
        size = self.size(totals)
        if self.settings.weight and not self.settings.sampling_weight:
            text = ngettext("%(size)s case in %(rows)s", "%(size)s cases in %(rows)s", round(size))
        elif self.settings.has_weights:
            text = _("%(size)s weighted, %(rows)s")
        else:
            return rows
        return text % {"size": format_weight(size), "rows": rows}

    def weight(self, totals: Totals | Segment) -> float | None:
        """The size, where it is more than a count of rows."""
        return self.size(totals) if self.settings.has_weights else None

    def amounts(self, totals: Totals | Segment, whole: Totals | None = None) -> list[Amount]:
        """One for each of `settings.amount_columns`. Shares are of `whole`, as in `share`."""
        found = []
        for place, name in enumerate(self.settings.amount_columns):
            sums, weights = self.amount_sums(totals, place)
            of_all, _weights = self.amount_sums(whole or self.whole, place)
            if name in self.balances:
                of_all = (0.0,) * len(of_all)
            figures = _amount_figures(sum(sums), sum(weights), sum(of_all))
            if (c := self.sought) is not None:
                figures += _amount_figures(sums[c], weights[c], of_all[c])
            found.append(Amount(name, *figures))
        return found

    @property
    def amount_width(self) -> int:
        """How many sums each amount is parted into: one for each class."""
        return 1

    def amount_sums(self, totals: Totals | Segment, place: int) -> tuple[Sequence[float], ...]:
        """By class, an amount's total and the weight of its filled cells."""
        width = self.amount_width
        own = totals.amounts[2 * width * place : 2 * width * (place + 1)] or (0.0,) * 2 * width
        return own[:width], own[width:]

    def is_valid(self, totals: Totals) -> bool:
        """Whether totals from a file could have been counted for this target."""
        amounts = 2 * self.amount_width * len(self.settings.amount_columns)
        numbers = (*totals.sums, totals.squares, *totals.amounts, *totals.quantiles)
        return (
            len(totals.amounts) in (0, amounts)
            and all(abs(number) < 1e300 for number in numbers)
            and totals.squares >= 0
            and self._has_valid_sums(totals)
            and (self.size(totals) > 0) == (totals.rows > 0)
        )

    @abstractmethod
    def _has_valid_sums(self, totals: Totals) -> bool: ...

    @abstractmethod
    def impurity(self, segments: Sequence[Segment]) -> np.ndarray:
        """Each segment's impurity times its size. A split's gain is the fall in this."""

    @abstractmethod
    def is_pure(self, segment: Segment) -> bool: ...

    def best_label(self, totals: Totals, parent_label: int | None) -> int:
        """The place of the class to predict; 0 where there are no classes."""
        return 0

    @abstractmethod
    def prediction(self, segment: Segment) -> Result: ...

    def prediction_text(self, segment: Segment) -> str:
        return self.class_caption(str(self.prediction(segment)))

    def rule_key(self, leaf: Leaf) -> Hashable:
        """Sibling leaves with equal keys predict the same, and so make one rule."""
        return leaf.id

    @abstractmethod
    def loss(self, segment: Segment) -> float:
        """What the prediction gets wrong on the training rows."""

    def finding(self, totals: Totals | Segment) -> Finding | None:
        """None where the predicted class leads instead."""
        return None

    @abstractmethod
    def value(self, totals: Totals | Segment) -> float:
        """The sought class's share of the rows, or the number's mean."""

    @abstractmethod
    def total(self, totals: Totals | Segment) -> float:
        """The weight of the sought class, or the number's weighted sum."""

    @abstractmethod
    def value_text(self, value: float) -> str: ...

    @abstractmethod
    def value_variance(self, totals: Totals) -> float:
        """The squared standard error of `value`."""

    @property
    def value_title(self) -> str:
        """What `value` is, for a legend or an axis."""
        names = {"target": self.caption, "outcome": self.outcome_caption}
        return _("%(target)s: rate of “%(outcome)s”") % names

    def span(self, segment: Segment) -> Interval:
        """What a card's bar covers, on the scale of `value`."""
        return 0.0, self.value(segment)

    def median(self, segment: Totals | Segment) -> float | None:
        return segment.quantiles[1] if segment.quantiles else None

    def spread_figures(self, segment: Segment) -> list[tuple[str, str]]:
        """Named figures that say how the rows lie around their `value`."""
        return []

    def difference_text(self, difference: float) -> str:
        """The distance between two values."""
        return self.value_text(difference)

    @abstractmethod
    def interval(self, totals: Totals, label: int) -> Interval:
        """The 95% interval for this class's share of the rows, or for the mean."""

    @abstractmethod
    def aside_range(self, segment: Segment) -> Interval:
        """Where the value on the set-aside rows should fall, 95 times in 100."""

    def held(self, segment: Segment) -> bool | None:
        """Whether the set-aside value is within that range; None with too few rows to tell."""
        if self.cases(segment.aside) < FEWEST_CASES or not segment.rows:
            return None
        low, high = self.aside_range(segment)
        return low <= self.value(segment.aside) <= high

    def disagrees(self, segment: Segment) -> bool:
        return self.held(segment) is False

    @abstractmethod
    def figures(self, totals: Totals, label: int, whole: Totals) -> Figures: ...

    @abstractmethod
    def headline(self, segment: Segment) -> str:
        """The figure that stands beside the prediction on a card; empty with no rows."""

    def evidence(self, segment: Segment) -> str:
        if not segment.rows:
            return _("no training rows")
        return f"{self.size_text(segment)}, {self._evidence(segment)}"

    @abstractmethod
    def _evidence(self, segment: Segment) -> str: ...

    @property
    def own_results(self) -> dict[str, Kind]:
        """What a scored row gains beside its prediction, its rule and a class's confidence."""
        return {}

    def results(self, segment: Segment, name: str) -> dict[str, Result]:
        """The values of `own_results` for a row of this segment."""
        return {}


def _amount_figures(total: float, weight: float, whole: float) -> tuple:
    return total, total / weight if weight else None, total / whole if whole else None
