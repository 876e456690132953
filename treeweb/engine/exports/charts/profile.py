"""A column's values by class, a rate or a mean along them, and its gain at each cut."""

from collections.abc import Sequence

import numpy as np

from treeweb.engine.exports.charts.chart import Chart, Spec
from treeweb.engine.exports.palette import ACCENT, CLASS_COLOURS, INK, MUTED, class_colour
from treeweb.engine.i18n import gettext as _
from treeweb.engine.profiling.detail import GainCurve, Tally
from treeweb.engine.rules.wording import shown_value
from treeweb.engine.splits.policy import has_order
from treeweb.engine.splits.totals import Totals
from treeweb.engine.tables.table import Column
from treeweb.engine.trees.target import NumberTarget, Target

_WIDTH = 770


def _bars(tally: Tally, column: Column) -> tuple[list[str], list[Totals]]:
    names, parts = [shown_value(column.kind, value) for value in tally.values], list(tally.totals)
    for name, rest in ((_("(others)"), tally.others), (_("(blank)"), tally.blank)):
        if rest.rows:
            names.append(name)
            parts.append(rest)
    return names, parts


def values_chart(
    tally: Tally, column: Column, target: Target, classes: Sequence[str], ranges: bool
) -> Chart:
    """Bars, stacked by any classes: upright along a number or date, lying for a category."""
    names, parts = _bars(tally, column)
    counts = np.array([part.sums if classes else [target.size(part)] for part in parts])
    title = _("Rows of each class by “%(column)s”") if classes else _("Rows by “%(column)s”")
    has_legend, classes = bool(classes), classes or [""]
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
    rows = {"field": "rows", "type": "quantitative", "title": size_title(target), "axis": axis}
    if column.kind == "category":
        layout: Spec = {"width": _WIDTH - 130, "height": {"step": 24}}
        placing = {"y": value, "x": rows}
    else:
        along = _("%(column)s (each bar starts at its label)") if ranges else "%(column)s"
        value["title"] = along % {"column": column.name}
        value["axis"] = {"labelAngle": 0, "labelOverlap": "greedy", "labelSeparation": 8}
        layout = {"width": min(_WIDTH, 90 * len(names) + 60), "height": 190}
        placing = {"x": value, "y": rows}
    colour = {
        "field": "class",
        "type": "nominal",
        "scale": {"domain": legend, "range": colours},
        "legend": {"title": None, "columns": 6} if has_legend else None,
    }
    spec = {
        **layout,
        "data": {"values": points},
        "mark": "bar",
        "encoding": {**placing, "color": colour, "order": {"field": "place"}},
    }
    return Chart(spec, title % {"column": column.name})


def size_title(target: Target) -> str:
    """What the sizes of a weighted table count."""
    if target.settings.sampling_weight:
        return _("Weighted rows")
    return _("Cases") if target.settings.weight else _("Rows")


def _value_axis(target: Target) -> tuple[Spec, float]:
    """The axis of a rate or a mean, and what a value is multiplied by to lie on it."""
    if not isinstance(target, NumberTarget):
        return {"type": "quantitative", "title": _("Rate"), "axis": {"format": ".1~%"}}, 1
    unit, title = target.info.unit, _("Mean")
    if unit.style == "date":
        axis: Spec = {"format": "%Y-%m-%d", "tickCount": 5}
        return {"type": "temporal", "title": title, "scale": {"type": "utc"}, "axis": axis}, 1000
    if sign := (unit.before + unit.after).strip():
        title = f"{title} ({sign})"
    axis = {"format": ".1~%" if unit.style == "percent" else ",~r", "tickCount": 6}
    return {"type": "quantitative", "title": title, "scale": {"zero": False}, "axis": axis}, 1


def finding_chart(tally: Tally, column: Column, target: Target, ranges: bool) -> Chart:
    """A dot for the rate or mean at each value with its 95% interval, against that of all rows."""
    names, parts = _bars(tally, column)
    rate, factor = _value_axis(target)
    if ranges:
        for place in range(len(tally.values)):
            names[place] = _("from %(value)s") % {"value": names[place]}
    points: list[Spec] = []
    for place, part in enumerate(parts):
        if part.rows:
            low, high = _reach(target, part)
            figures = {"rate": target.value(part), "low": low, "high": high}
            points.append(
                {"value": names[place], "is_value": place < len(tally.values)}
                | {name: figure * factor for name, figure in figures.items()}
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
    dots = {along: value, up: rate | {"field": "rate"}}
    layers: list[Spec] = [
        {
            "data": {"values": [{"rate": target.value(target.whole) * factor}]},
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
    title = _("Rate of “%(outcome)s” by “%(column)s”")
    title = title if target.outcome else _("Mean of “%(outcome)s” by “%(column)s”")
    title %= {"outcome": target.outcome_caption or target.caption, "column": column.name}
    return Chart({**layout, "data": {"values": points}, "layer": layers}, title)


def _reach(target: Target, part: Totals) -> tuple[float, float]:
    """The interval, cut short where that of a few rows would flatten the whole chart."""
    low, high = target.interval(part, target.sought or 0)
    if not isinstance(target, NumberTarget):
        return low, high
    mean, most = target.value(part), 2 * target.spread(target.whole)
    return max(low, mean - most), min(high, mean + most)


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
