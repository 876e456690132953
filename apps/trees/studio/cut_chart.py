"""The chart in which cuts are dragged, as shapes for its template."""

import json
from typing import Any

import numpy as np

from apps.trees.studio.draft import Draft
from treeweb.engine.exports.palette import class_colour
from treeweb.engine.splits.split import CutSplit
from treeweb.engine.splits.totals import Totals
from treeweb.engine.tables.values import DAY, Kind
from treeweb.engine.trees.editing.cut_chart import cut_chart
from treeweb.engine.trees.editing.drafts import cut_separator, cut_text
from treeweb.engine.trees.target import NumberTarget

# Both panes are drawn in a square of this side, and stretched to fit.
SIDE = 100
BAR_GAP = 0.12
# One bar, often of zeros, may be this many times the next tallest; more would flatten the rest.
TALLEST = 3


def _shortened(bars: np.ndarray) -> np.ndarray:
    sizes = bars.sum(axis=1)
    limit = TALLEST * np.sort(sizes)[:-1].max(initial=0) or sizes.max()
    return bars * (limit / np.maximum(sizes, limit))[:, None]


def _bar_paths(bars: np.ndarray) -> list[tuple[str, str]]:
    """A colour and an outline for each class, stacked."""
    tops = bars.cumsum(axis=1) * SIDE / bars.sum(axis=1).max()
    heights = np.diff(tops, axis=1, prepend=0)
    width = SIDE / len(tops)
    paths = []
    for index in np.flatnonzero(heights.max(axis=0) > 0.1).tolist():
        boxes = (
            f"M{(bar + BAR_GAP / 2) * width:.2f} {SIDE - tops[bar, index]:.2f}"
            f"h{width * (1 - BAR_GAP):.2f}v{heights[bar, index]:.2f}h{width * (BAR_GAP - 1):.2f}z"
            for bar in np.flatnonzero(heights[:, index]).tolist()
        )
        paths.append((class_colour(index), "".join(boxes)))
    return paths


def _means(target: NumberTarget, bars: np.ndarray) -> dict[str, str]:
    """A level stroke at each bar's mean, from the lowest at the bottom to the highest on top."""
    filled, width = np.flatnonzero(bars[:, 0]), SIDE / len(bars)
    means = np.array([target.value(Totals(1, tuple(sums))) for sums in bars[filled].tolist()])
    heights = 0.95 - 0.9 * (means - means.min()) / (np.ptp(means) or 1)
    strokes = zip(filled.tolist(), heights.tolist(), strict=True)
    return {
        "path": "".join(f"M{i * width:.2f} {SIDE * y:.2f}h{width:.2f}" for i, y in strokes),
        "low": target.value_text(float(means.min())),
        "high": target.value_text(float(means.max())),
    }


def _tick(kind: Kind, value: float, span: float) -> str:
    if kind == "date":
        return cut_text(kind, round(value) if span < 3 * DAY else value // DAY * DAY)
    return cut_text(kind, round(value, 2 - int(np.floor(np.log10(span)))))


def chart_context(draft: Draft) -> dict[str, Any] | None:
    kind, suggested = draft.column.kind, draft.best_cuts
    best = suggested.cuts if suggested else ()
    chart = cut_chart(draft.sample, draft.column.name, draft.rows, best)
    if chart is None or not len(chart.stops):
        return None
    stops = [(round(chart.place(s), 5), s, cut_text(kind, s)) for s in chart.stops.tolist()]
    top, span = float(chart.gains.max()), chart.high - chart.low
    curve = " ".join(
        f"{SIDE * place:.2f},{SIDE - 0.94 * SIDE * gain / (top or 1):.2f}"
        for (place, *_), gain in zip(stops, chart.gains.tolist(), strict=True)
    )
    target = draft.tree.target
    counts = chart.bars if draft.tree.classes else chart.bars[:, :1]
    bars = _shortened(counts)
    return {
        "bars": _bar_paths(bars),
        "means": _means(target, chart.bars) if isinstance(target, NumberTarget) else None,
        "shortened": (bars < counts).any(),
        "curve": curve,
        "area": f"{SIDE * stops[0][0]:.2f},{SIDE} {curve} {SIDE * stops[-1][0]:.2f},{SIDE}",
        "best": cut_text(kind, chart.stops[chart.gains.argmax()].item()) if top else "",
        "ticks": [_tick(kind, chart.low + span * share, span) for share in (0, 0.5, 1)],
        "clipped": chart.clipped,
        "axis": json.dumps(
            {"low": chart.low, "high": chart.high, "stops": stops, "separator": cut_separator()}
        ),
    }


def cuts_json(draft: Draft) -> str:
    """The typed cuts, for the chart's handles to follow."""
    assert isinstance(draft.split, CutSplit)
    return json.dumps([(cut, cut_text(draft.column.kind, cut)) for cut in draft.split.cuts])
