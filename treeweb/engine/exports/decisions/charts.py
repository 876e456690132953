"""Risk profiles, one-way sensitivity and the tornado."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import accumulate

from treeweb.engine.decisions.modelling.model import Model
from treeweb.engine.decisions.modelling.naming import branch_name, score_name
from treeweb.engine.decisions.sensitivity.analysis import Sensitivity, Swing
from treeweb.engine.decisions.solving.evaluation import Evaluation, Option
from treeweb.engine.decisions.wording import input_value
from treeweb.engine.exports.charts import Chart, Spec, class_scale
from treeweb.engine.exports.palette import ACCENT, INK, class_colour
from treeweb.engine.i18n import gettext as _

MAX_BARS = 12
_MAX_STEPS = 120
_DASHES = [[1, 0], [7, 3], [2, 2], [9, 3, 2, 3], [4, 4], [12, 4], [2, 5], [6, 2, 2, 2, 2, 2]]
_AMOUNTS = {"labelOverlap": "greedy", "labelSeparation": 8}


def _distinct(names: Sequence[str]) -> list[str]:
    """A chart would merge two series of one name."""
    counts = Counter(names)
    return [f"{name} ({n})" if counts[name] > 1 else name for n, name in enumerate(names, 1)]


def _series(names: list[str]) -> Spec:
    """Told apart by dashes as well as colour."""
    shared = {"field": "option", "type": "nominal", "title": None}
    legend = {"symbolType": "stroke", "symbolSize": 500, "columns": 3, "labelLimit": 130}
    return {
        "color": {**shared, "scale": class_scale(names), "legend": legend},
        "strokeDash": {**shared, "scale": {"domain": names, "range": _DASHES[: len(names)]}},
    }


def _number_axis(field: str, title: str | None, **options: Spec) -> Spec:
    return {"field": field, "type": "quantitative", "title": title, **options}


def _total_axis(model: Model) -> Spec:
    title = _("Total cost") if model.goal == "cost" else _("Total payoff")
    scale = {"zero": False, "padding": 16, "nice": False}
    return _number_axis("x", title, scale=scale, axis=_AMOUNTS)


def _thinned(profile: list[tuple[float, float]]) -> list[tuple[float, float]]:
    """Outcomes too close together to tell apart on a chart become one, at their mean."""
    if len(profile) <= _MAX_STEPS:
        return profile
    low, width = profile[0][0], (profile[-1][0] - profile[0][0]) / _MAX_STEPS
    bins = defaultdict(list)
    for total, chance in profile:
        bins[int((total - low) / width)].append((total, chance))
    masses = [(part, sum(chance for _total, chance in part)) for part in bins.values()]
    return [(sum(total * (p / mass) for total, p in part), mass) for part, mass in masses]


def profile_chart(model: Model, options: list[Option]) -> Chart:
    names = _distinct([option.name for option in options])
    values = [
        {"option": name, "x": total, "p": chance}
        for name, option in zip(names, options, strict=True)
        for total, chance in _thinned(option.profile)
    ]
    header = {"labelAngle": 0, "labelAlign": "left", "labelLimit": 110}
    spec = {
        "data": {"values": values},
        "mark": {"type": "bar", "width": 7 if len(values) < 20 * len(options) else 2},
        "width": 400,
        "height": max(44, 220 // len(options) - 14),
        "spacing": 14,
        "encoding": {
            "row": {"field": "option", "sort": names, "title": None, "header": header},
            "x": _total_axis(model),
            "y": _number_axis("p", None, axis={"format": "~%", "tickCount": 2}),
            "color": {"field": "option", "scale": class_scale(names), "legend": None},
        },
    }
    return Chart(spec, _("The probability of each total, for each option"))


def cumulative_chart(model: Model, options: list[Option]) -> Chart:
    names = _distinct([option.name for option in options])
    low = min(option.profile[0][0] for option in options)
    high = max(option.profile[-1][0] for option in options)
    margin = (high - low) / 25 or 1
    values = []
    for name, option in zip(names, options, strict=True):
        totals, chances = zip(*_thinned(option.profile), strict=True)
        steps = zip(
            [low - margin, *totals, high + margin], [0, *accumulate(chances), 1], strict=True
        )
        values += [{"option": name, "x": x, "p": min(p, 1)} for x, p in steps]
    spec = {
        "data": {"values": values},
        "mark": {"type": "line", "interpolate": "step-after"},
        "width": 440,
        "height": 200,
        "encoding": {
            "x": _total_axis(model) | {"scale": {"zero": False, "nice": False}},
            "y": _number_axis("p", _("Chance of this much or less"), axis={"format": ".0%"}),
            **_series(names),
        },
    }
    return Chart(spec, _("The chance that the total is at most a given amount, for each option"))


def sensitivity_chart(model: Model, sensitivity: Sensitivity) -> Chart:
    varied = sensitivity.varied
    names = _distinct([branch_name(model, position) for position in sensitivity.options])
    values = [
        {"option": name, "x": point.at, "y": score}
        for point in sensitivity.points
        for name, score in zip(names, point.scores, strict=True)
    ]
    low, high = sensitivity.points[0].at, sensitivity.points[-1].at
    is_log = varied.kind == "tolerance"
    scale = {"type": "log" if is_log else "linear", "domain": [low, high], "nice": False}
    axis = _AMOUNTS | ({"format": "~%"} if varied.is_chance else {})
    if is_log:
        # Vega leaves a log axis below 0 without labels.
        axis = _AMOUNTS | {"labelExpr": "format(datum.value, ',')"}
    x = _number_axis("x", varied.label, scale=scale, axis=axis)
    y = _number_axis("y", score_name(model, sensitivity.criterion), scale={"zero": False})
    flips = [
        {"x": flip.at, "y": flip.score, "text": input_value(varied, flip.at)}
        for flip in sensitivity.flips
    ]
    now = [{"x": varied.base}] if varied.base is not None and low <= varied.base <= high else []
    layers = [*_layers(values, ["line"], x=x, y=y, **_series(names)), *_now_marker(now, x)]
    # Past a few, the labels would run into each other; the sentences have the values.
    marks: list[Spec] = [{"type": "point", "filled": True, "size": 70, "color": INK, "opacity": 1}]
    if len(flips) <= 3:
        marks.append(
            {"type": "text", "dy": -13, "fontWeight": "bold", "text": {"expr": "datum.text"}}
        )
    layers += _layers(flips, marks, x=x, y=y)
    summary = _("Each option's value as “%(input)s” changes") % {"input": varied.label}
    return Chart({"layer": layers, "width": 520, "height": 250}, summary)


def _layers(values: list[Spec], marks: Sequence[object], **encoding: Spec) -> list[Spec]:
    """A layer for each mark, or none if there is nothing to show."""
    return [{"data": {"values": values}, "mark": m, "encoding": encoding} for m in marks if values]


def _now_marker(values: list[Spec], x: Spec) -> list[Spec]:
    label = {"type": "text", "y": -7, "text": _("now")}
    return _layers(values, [{"type": "rule", "strokeDash": [3, 3]}, label], x=x)


def tornado_chart(evaluation: Evaluation, swings: list[Swing]) -> Chart:
    swings, base = swings[:MAX_BARS], evaluation.worth()
    names = _distinct([swing.varied.label for swing in swings])
    sides = [_("Input at its low end"), _("Input at its high end")]
    ends = [
        (name, side, point.score)
        for name, swing in zip(names, swings, strict=True)
        for side, point in zip(sides, (swing.low, swing.high), strict=True)
    ]
    # Both ends can pull the same way, so the shorter bar is drawn last.
    ends.sort(key=lambda end: -abs(end[2] - base))
    values = [{"input": name, "side": side, "x": x, "base": base} for name, side, x in ends]
    x = _total_axis(evaluation.model) | {"title": score_name(evaluation.model)}
    y = {"field": "input", "sort": names, "title": None, "axis": {"labelLimit": 230}}
    scale = {"domain": sides, "range": [class_colour(1), ACCENT]}
    colour = {"field": "side", "title": None, "scale": scale, "legend": {"columnPadding": 28}}
    bar = {"type": "bar", "height": 16}
    bars = _layers(values, [bar], x=x, x2={"field": "base"}, y=y, color=colour)
    spec = {"layer": bars + _now_marker([{"x": base}], x), "width": 560, "height": 28 * len(swings)}
    return Chart(spec, _("How far each input moves the value of the best policy"))
