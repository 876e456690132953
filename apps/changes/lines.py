"""The lines of the two tables on the page, in the reader's words."""

from typing import NamedTuple

from django.utils.translation import gettext as _

from treeweb.engine.rules.change import Change, SegmentChange
from treeweb.engine.rules.change_wording import segment_title, signed
from treeweb.engine.rules.periods import Periods, Trend
from treeweb.engine.rules.wording import Wording, brief, one_line
from treeweb.engine.trees.target import Target
from treeweb.web.tags import NO_VALUE

LONGEST_CONDITION = 90
DEEPEST_SHADE = 0.3


def _text(target: Target, value: float | None) -> str:
    return NO_VALUE if value is None else target.value_text(value)


class ChangeLine(NamedTuple):
    """`sizes` and `values` are of then and of now."""

    segment: SegmentChange
    title: str
    conditions: list[str]
    sizes: list[str]
    values: list[str]
    difference: str

    @classmethod
    def of(cls, change: Change, segment: SegmentChange, wording: Wording) -> ChangeLine:
        target, sides = change.target, (segment.then, segment.now)
        return cls(
            segment,
            segment_title(segment),
            [brief(text, LONGEST_CONDITION) for text in wording.conditions(segment.conditions)],
            [target.size_text(side.totals) for side in sides],
            [_text(target, side.value) for side in sides],
            NO_VALUE if segment.difference is None else signed(target, segment.difference),
        )


class TrendCell(NamedTuple):
    text: str
    size: str
    shade: float
    held: bool | None


class TrendLine(NamedTuple):
    trend: Trend
    title: str
    premise: str
    value: str
    cells: list[TrendCell]

    @classmethod
    def all_of(cls, periods: Periods, target: Target, wording: Wording) -> list[TrendLine]:
        """Shaded on one scale, that of the segments' values over all periods."""
        trends = [periods.whole, *periods.trends]
        low, high = min(t.value for t in trends), max(t.value for t in trends)

        def shade(value: float | None) -> float:
            place = 0 if value is None or high == low else (value - low) / (high - low)
            return DEEPEST_SHADE * min(max(place, 0), 1)

        def line(trend: Trend) -> TrendLine:
            title, premise = _("All rows"), ""
            if rule := trend.rule:
                title = one_line(rule.name) or _("Rule %(number)s") % {"number": rule.number}
                premise = wording.premise(rule.conditions)
            cells = [
                TrendCell(
                    _text(target, c.value), target.size_text(c.totals), shade(c.value), c.held
                )
                for c in trend.cells
            ]
            return cls(trend, title, premise, target.value_text(trend.value), cells)

        return list(map(line, trends))
