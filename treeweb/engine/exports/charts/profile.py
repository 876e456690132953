"""A column's values by class, and its gain at each cut."""

from collections.abc import Sequence

import numpy as np

from treeweb.engine.exports.charts.chart import Chart, Spec
from treeweb.engine.exports.palette import ACCENT, CLASS_COLOURS, INK, MUTED, class_colour
from treeweb.engine.i18n import gettext as _
from treeweb.engine.profiling.detail import GainCurve, Tally
from treeweb.engine.rules.wording import shown_value
from treeweb.engine.tables.table import Column

_WIDTH = 770


def _bars(tally: Tally, column: Column) -> tuple[list[str], np.ndarray]:
    names = [shown_value(column.kind, value) for value in tally.values]
    counts = list(tally.counts)
    for name, rest in ((_("(others)"), tally.others), (_("(blank)"), tally.blank)):
        if rest.any():
            names.append(name)
            counts.append(rest)
    return names, np.array(counts)


def values_chart(tally: Tally, column: Column, classes: Sequence[str], ranges: bool) -> Chart:
    """Stacked bars: upright along a number or date, lying for the labels of a category."""
    names, counts = _bars(tally, column)
    shown = np.sort(np.argsort(-counts.sum(axis=0), kind="stable")[: len(CLASS_COLOURS)])
    legend, colours = [classes[i] for i in shown], [class_colour(i) for i in shown]
    rest, counts = counts.sum(axis=1) - counts[:, shown].sum(axis=1), counts[:, shown]
    if rest.any():
        legend, colours = [*legend, _("(others)")], [*colours, MUTED]
        counts = np.column_stack([counts, rest])
    points = [
        {"value": names[bar], "class": legend[place], "place": place, "rows": counts[bar, place]}
        for bar, place in zip(*np.nonzero(counts), strict=True)
    ]
    value: Spec = {"field": "value", "type": "nominal", "scale": {"domain": names}, "title": None}
    axis = {"format": ",.0f", "tickMinStep": 1}
    rows = {"field": "rows", "type": "quantitative", "title": _("Rows"), "axis": axis}
    if column.kind == "category":
        layout: Spec = {"width": _WIDTH - 130, "height": {"step": 24}}
        placing = {"y": value, "x": rows}
    else:
        title = _("%(column)s (each bar starts at its label)") if ranges else "%(column)s"
        value["title"] = title % {"column": column.name}
        value["axis"] = {"labelAngle": 0, "labelOverlap": "greedy", "labelSeparation": 8}
        layout = {"width": min(_WIDTH, 90 * len(names) + 60), "height": 190}
        placing = {"x": value, "y": rows}
    colour = {
        "field": "class",
        "type": "nominal",
        "scale": {"domain": legend, "range": colours},
        "legend": {"title": None, "columns": 6},
    }
    spec = {
        **layout,
        "data": {"values": points},
        "mark": "bar",
        "encoding": {**placing, "color": colour, "order": {"field": "place"}},
    }
    return Chart(spec, _("Rows of each class by “%(column)s”") % {"column": column.name})


def gain_chart(curve: GainCurve, column: Column) -> Chart:
    is_date = column.kind == "date"
    cuts = curve.values * 1000 if is_date else curve.values
    x: Spec = {"field": "cut", "title": column.name}
    if is_date:
        x |= {
            "type": "temporal",
            "scale": {"type": "utc"},
            "axis": {"format": "%Y-%m-%d", "tickCount": 6},
        }
    else:
        x |= {"type": "quantitative", "scale": {"zero": False}}
    y = {"field": "gain", "type": "quantitative", "title": _("Gain")}
    points = [{"cut": cut, "gain": gain} for cut, gain in zip(cuts, curve.gain, strict=True)]
    line = {"data": {"values": points}, "mark": {"type": "line", "point": len(points) <= 30}}
    marked = {_("best cut"): curve.best, _("cut at the mean"): curve.at_mean}
    dots = [points[at] | {"words": words} for words, at in marked.items() if at is not None]
    names = [dot["words"] for dot in dots]
    by_name = {"field": "words", "type": "nominal", "title": None}
    marks = {
        "data": {"values": dots},
        "mark": {"type": "point", "size": 130, "filled": True, "opacity": 1},
        "encoding": {
            "shape": by_name | {"scale": {"domain": names, "range": ["circle", "diamond"]}},
            "color": by_name | {"scale": {"domain": names, "range": [ACCENT, INK]}},
        },
    }
    spec = {"width": _WIDTH, "height": 170, "encoding": {"x": x, "y": y}, "layer": [line, marks]}
    return Chart(spec, _("Gain at each cut of “%(column)s”") % {"column": column.name})
