"""A number to predict. Its sums are a weight, and two moments about an offset."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import msgspec
lazy import numpy as np

from treeweb.engine.i18n import gettext as _
from treeweb.engine.splits.totals import Totals
from treeweb.engine.tables.notation import PLAIN, Notation
from treeweb.engine.tables.units import Unit
from treeweb.engine.tables.values import Kind
from treeweb.engine.trees.quality.intervals import Interval, student_95
from treeweb.engine.trees.target.base import Figures, Finding, Result, Target
from treeweb.engine.trees.totals import Segment

# Sums of floats are right to about this many digits. A mean keeps no more.
_DIGITS = 12
# Losses up to this part of the gains, such as a few refunds among sales, leave shares a meaning.
FEW_LOSSES = 0.02


def is_amount(values: np.ndarray) -> bool:
    """Whether ratios and shares of these values have a meaning."""
    return bool(-values[values < 0].sum() <= FEW_LOSSES * values[values > 0].sum())


def _without_noise(value: float, reach: float) -> float:
    """`reach` is the size of the terms that were added up."""
    return round(value, _DIGITS - math.ceil(math.log10(reach)) if reach else _DIGITS) + 0.0


class NumberInfo(msgspec.Struct, frozen=True, omit_defaults=True):
    """`offset` is a round number near the mean. Sums about it keep their precision.

    `is_amount` says that next to nothing is negative, so that ratios and shares have a meaning.
    `notation` settles how the number is read in a later file.
    """

    offset: float
    unit: Unit = Unit()
    is_amount: bool = False
    notation: Notation = PLAIN


@dataclass(frozen=True, eq=False)
class NumberTarget(Target):
    """A leaf predicts its mean; one without rows, the mean of all. Every leaf is a rule."""

    info: NumberInfo

    ranks: ClassVar[bool] = True
    is_share: ClassVar[bool] = False

    @property
    def kind(self) -> Kind:
        return "date" if self.info.unit.style == "date" else "number"

    def size(self, totals: Totals | Segment) -> float:
        return totals.sums[0] if totals.sums else 0

    def _has_valid_sums(self, totals: Totals) -> bool:
        has_order = list(totals.quantiles) == sorted(totals.quantiles)
        fits = len(totals.sums) == 3 and len(totals.quantiles) in (0, 3)
        return fits and has_order and totals.sums[2] >= 0

    def value(self, totals: Totals | Segment) -> float:
        weight, first, second = (totals if totals.rows else self.whole).sums
        return _without_noise(self.info.offset + first / weight, math.sqrt(second / weight))

    def total(self, totals: Totals | Segment) -> float:
        if not totals.rows:
            return 0.0
        weight, first, second = totals.sums
        return _without_noise(self.info.offset * weight + first, math.sqrt(second * weight))

    def squared_error(self, totals: Totals | Segment, about: float | None = None) -> float:
        """The weighted sum of squared distances from `about`, or from the rows' own mean."""
        if not totals.rows:
            return 0.0
        weight, first, second = totals.sums
        own = second - first * first / weight
        own = own if own > second * 10.0**-_DIGITS else 0.0
        if about is None:
            return own
        return own + weight * (about - self.info.offset - first / weight) ** 2

    def spread(self, totals: Totals | Segment) -> float:
        """The standard deviation: the typical distance of a row from the mean."""
        return math.sqrt(self.squared_error(totals) / (self.size(totals) or 1))

    @property
    def value_title(self) -> str:
        return _("%(target)s: mean") % {"target": self.caption}

    def span(self, segment: Segment) -> Interval:
        return self.usual_range(segment)

    def spread_figures(self, segment: Segment) -> list[tuple[str, str]]:
        median = self.median(segment)
        middle = [] if median is None else [(_("Median"), self.value_text(median))]
        return [*middle, (_("Spread"), self.headline(segment))]

    def usual_range(self, segment: Totals | Segment) -> Interval:
        """The range that holds the middle 80% of the rows."""
        low, _median, high = segment.quantiles or self.whole.quantiles or [self.value(segment)] * 3
        return low, high

    def impurity(self, segments: Sequence[Segment]) -> np.ndarray:
        return np.array([self.squared_error(segment) for segment in segments])

    def is_pure(self, segment: Segment) -> bool:
        return not self.squared_error(segment)

    def loss(self, segment: Segment) -> float:
        return self.squared_error(segment)

    def prediction(self, segment: Segment) -> float:
        return self.rounded(self.value(segment))

    def rounded(self, value: float) -> float:
        """A date as finely as it is shown. A number stays as it is."""
        return self.info.unit.rounded(value, self._scale or None)

    def prediction_text(self, segment: Segment) -> str:
        return self.value_text(self.value(segment))

    @cached_property
    def _scale(self) -> float:
        """Means are shown finely enough to tell apart those that differ by part of the spread."""
        return 10 * self.spread(self.whole)

    def value_text(self, value: float) -> str:
        return self.info.unit.text(value, self._scale or None)

    def difference_text(self, difference: float) -> str:
        return self.info.unit.distance_text(difference)

    def lift(self, totals: Totals | Segment, whole: Totals | None = None) -> float | None:
        overall = self.value(whole or self.whole)
        return self.value(totals) / overall if self.info.is_amount and overall else None

    def finding(self, totals: Totals | Segment) -> Finding:
        mean = self.value(totals)
        return Finding(mean, self.value_text(mean), self.lift(totals))

    def row_variance(self, totals: Totals) -> float:
        """Unbiased. One row says nothing of the spread, so that of all rows stands in."""
        cases = self.effective_size(totals) * self.design_effect
        if cases < 2:
            return self.spread(self.whole) ** 2
        return self.spread(totals) ** 2 * cases / (cases - 1)

    def value_variance(self, totals: Totals) -> float:
        return self.row_variance(totals) / (self.effective_size(totals) or 1)

    def interval(self, totals: Totals, label: int = 0) -> Interval:
        reach = student_95(self.effective_size(totals) - 1) * math.sqrt(self.value_variance(totals))
        return self.value(totals) - reach, self.value(totals) + reach

    def aside_range(self, segment: Segment) -> Interval:
        trained, tested = self.effective_size(segment.train), self.effective_size(segment.aside)
        # Pooled, because growth makes a leaf's own rows look more alike than new ones are.
        variances = self.row_variance(segment.train), self.row_variance(segment.aside)
        pooled = (trained * variances[0] + tested * variances[1]) / (trained + tested or 1)
        error = math.sqrt(pooled * (1 / (trained or 1) + 1 / (tested or 1)))
        reach = student_95(trained + tested - 2) * error
        return self.value(segment) - reach, self.value(segment) + reach

    def figures(self, totals: Totals, label: int, whole: Totals) -> Figures:
        if not totals.rows:
            return Figures(0, 0.0, weight=self.weight(totals))
        return Figures(
            totals.rows,
            self.share(totals, whole),
            lower_bound=self.interval(totals)[0],
            lift=self.lift(totals, whole),
            mean=self.value(totals),
            weight=self.weight(totals),
        )

    def headline(self, segment: Segment) -> str:
        return f"± {self.difference_text(self.spread(segment))}" if segment.rows else ""

    def _evidence(self, segment: Segment) -> str:
        low, high = map(self.value_text, self.usual_range(segment))
        return _("80%% of them from %(low)s to %(high)s") % {"low": low, "high": high}

    @property
    def own_results(self) -> dict[str, Kind]:
        return {"low": self.kind, "high": self.kind, "segment": "category"}

    def results(self, segment: Segment, name: str) -> dict[str, Result]:
        low, high = self.usual_range(segment)
        return {"low": low, "high": high, "segment": name}
