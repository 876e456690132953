"""What a refreshed tree's report says of then and now."""

from dataclasses import dataclass
from itertools import accumulate

from treeweb.engine.exports.charts import Chart
from treeweb.engine.exports.charts.change import MIX_COLOUR, waterfall
from treeweb.engine.exports.palette import ACCENT, MUTED
from treeweb.engine.exports.pdf.blocks import Cell, Clauses, Detailed, Grid, Headline
from treeweb.engine.exports.report import cells
from treeweb.engine.exports.report.plots import Bar, Bars
from treeweb.engine.i18n import gettext as _
from treeweb.engine.i18n import pgettext
from treeweb.engine.rules import change_wording as words
from treeweb.engine.rules.change import Change, SegmentChange
from treeweb.engine.rules.fallback_routes import number_spans
from treeweb.engine.rules.summary import value_heading
from treeweb.engine.rules.wording import Wording, brief

MOST_SEGMENTS = 10


@dataclass(frozen=True)
class Changes:
    """`steps` are the figures of the `chart`, as distances from the value then.

    `in_brief` is for the first page, where a change must not stand alone if it may be chance.
    """

    title: str
    headline: Headline
    sentences: list[str]
    chart: Chart
    steps: Bars
    table: Grid
    in_brief: str

    @classmethod
    def of(cls, change: Change, wording: Wording) -> Changes:
        headline, *lead = words.summary(change)
        chart = waterfall(change)
        return cls(
            _("What changed"),
            Headline(headline, " ".join(lead)),
            words.part_sentences(change),
            chart,
            Bars(chart.title, _steps(change)),
            _table(change, wording),
            headline if change.whole.value_moved else f"{headline} {words.cause(change)}",
        )


def _steps(change: Change) -> list[Bar]:
    figures = [cells.target_difference(change.tree, part.amount) for part in change.parts]
    starts = accumulate((figure.value or 0.0 for figure in figures), initial=0.0)
    bars = [
        Bar(words.part_label(part), figure, MIX_COLOUR if part.kind == "mix" else ACCENT, start)
        for part, figure, start in zip(change.parts, figures, starts, strict=False)
    ]
    whole = cells.target_difference(change.tree, change.now - change.then)
    return [*bars, Bar(_("The whole change"), whole, MUTED)]


def _table(change: Change, wording: Wording) -> Grid:
    """The segments that did most to the whole."""

    def figures(segment: SegmentChange) -> list[Cell]:
        sides, difference = (segment.then, segment.now), segment.difference
        moved = (
            cells.NONE if difference is None else cells.target_difference(change.tree, difference)
        )
        return [
            *(cells.percent(side.share) for side in sides),
            *(cells.target_value(change.tree, side.value) for side in sides),
            Detailed(moved, _("Beyond chance") if segment.value_moved else ""),
        ]

    names = [brief(name, 24) for name in words.side_names(change)]
    titles = (pgettext("size of a segment", "Share"), value_heading(change.target))
    header: list[Cell] = ["#", _("Segment"), *(Detailed(t, n) for t in titles for n in names)]
    header.append(Detailed(pgettext("from then to now", "Change"), _("Verdict")))
    largest = sorted(change.segments, key=lambda s: -abs(s.mix) - abs(s.within))[:MOST_SEGMENTS]
    rows: list[list[Cell]] = [
        [
            number_spans(each.numbers),
            Clauses(wording.conditions(each.conditions), wording.joint, each.name),
            *figures(each),
        ]
        for each in largest
        if each.conditions
    ]
    rows.append(["", _("All rows"), *figures(change.whole)])
    note = _("The segments that did most to the change, counted on all their rows.")
    note = f"{words.subject(change.target)}. {note}"
    return Grid(header, rows, "rlrrrrr", cells.column_widths(header, rows), note, [len(rows) - 1])
