"""A column's values by class, an outcome's rate along them, and its gain at each cut."""

from collections.abc import Sequence

import numpy as np

from treeweb.engine.exports.charts.chart import Chart, Spec
from treeweb.engine.exports.palette import ACCENT, CLASS_COLOURS, INK, MUTED, class_colour
from treeweb.engine.i18n import gettext as _
from treeweb.engine.profiling.detail import GainCurve, Tally
from treeweb.engine.rules.wording import shown_value
from treeweb.engine.splits.policy import has_order
from treeweb.engine.tables.table import Column
from treeweb.engine.trees.quality.intervals import wilson_interval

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


def rate_chart(tally: Tally, column: Column, sought: int, outcome: str, ranges: bool) -> Chart:
    """A dot for the rate at each value with its 95% interval, against the rate in all rows."""
    names, counts = _bars(tally, column)
    if ranges:
        for place in range(len(tally.values)):
            names[place] = _("from %(value)s") % {"value": names[place]}
    points = []
    for place, (hits, rows) in enumerate(zip(counts[:, sought], counts.sum(axis=1), strict=True)):
        if rows:
            low, high = wilson_interval(hits, rows)
            points.append(
                {"value": names[place], "rate": hits / rows, "low": low, "high": high}
                | {"is_value": place < len(tally.values)}
            )
    in_order = has_order(column)
    if not in_order:
        points.sort(key=lambda point: (not point["is_value"], -point["rate"]))
    domain = [point["value"] for point in points]
    value: Spec = {"field": "value", "type": "nominal", "scale": {"domain": domain}, "title": None}
    if in_order:
        along, up = "x", "y"
        value["axis"] = {"labelAngle": 0, "labelOverlap": "greedy", "labelSeparation": 4}
        layout: Spec = {"width": min(_WIDTH, 90 * len(points) + 60), "height": 190}
    else:
        along, up = "y", "x"
        layout = {"width": _WIDTH - 130, "height": {"step": 24}}
    rate = {"type": "quantitative", "title": _("Rate"), "axis": {"format": ".1~%"}}
    dots = {along: value, up: rate | {"field": "rate"}}
    layers: list[Spec] = [
        {
            "data": {"values": [{"rate": counts[:, sought].sum() / counts.sum()}]},
            "mark": {"type": "rule", "strokeDash": [4, 4]},
            "encoding": {up: dots[up]},
        },
        {
            "mark": "rule",
            "encoding": {along: value, up: rate | {"field": "low"}, f"{up}2": {"field": "high"}},
        },
        {"mark": {"type": "circle", "size": 70, "opacity": 1}, "encoding": dots},
    ]
    if in_order:
        joined = [point for point in points if point["is_value"]]
        layers.append({"data": {"values": joined}, "mark": "line", "encoding": dots})
    title = _("Rate of “%(outcome)s” by “%(column)s”") % {"outcome": outcome, "column": column.name}
    return Chart({**layout, "data": {"values": points}, "layer": layers}, title)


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
