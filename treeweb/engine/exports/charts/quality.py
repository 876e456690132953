"""The charts of a tree's quality. Each sets the tree beside a dashed line for guessing."""

import math

import numpy as np

from treeweb.engine.exports.charts.chart import Chart, Spec
from treeweb.engine.exports.palette import ACCENT, INK, MUTED
from treeweb.engine.i18n import gettext as _
from treeweb.engine.rules.extraction import rule_count
from treeweb.engine.tables.units import Unit
from treeweb.engine.trees.quality.evaluation import column_importance
from treeweb.engine.trees.quality.intervals import Z_95
from treeweb.engine.trees.quality.number_evaluation import NumberEvaluation
from treeweb.engine.trees.quality.ranking import GainsCurve, Ranking
from treeweb.engine.trees.tree import Tree

MOST_POINTS = 200
MOST_COLUMNS = 15
MOST_SEGMENTS = 40

_SHARE = {"type": "quantitative", "axis": {"format": ".0%"}, "scale": {"domain": [0, 1]}}


def roc_chart(ranking: Ranking) -> Chart:
    x = _SHARE | {"title": _("Other rows picked by mistake")}
    y = _SHARE | {"title": _("“%(label)s” rows found") % {"label": ranking.label}}
    spec = _against_chance(ranking.false_alarms, ranking.recall, (0, 1), x, y)
    return Chart(spec, _("ROC curve for “%(label)s”") % {"label": ranking.label})


def gains_chart(ranking: GainsCurve) -> Chart:
    """For a class, or for a number that has a total."""
    titles = _("Rows picked, highest prediction first"), _("Share of “%(label)s”")
    if isinstance(ranking, Ranking):
        titles = _("Rows picked, likeliest first"), _("“%(label)s” rows found")
    x = _SHARE | {"title": titles[0]}
    y = _SHARE | {"title": titles[1] % {"label": ranking.label}}
    spec = _against_chance(ranking.taken, ranking.recall, (0, 1), x, y)
    return Chart(spec, _("Gains chart for “%(label)s”") % {"label": ranking.label})


def lift_chart(ranking: Ranking) -> Chart:
    taken = np.linspace(0.02, 1, 50)
    lift = np.array([ranking.gain_at(share) for share in taken]) / taken
    x = _SHARE | {"title": _("Rows picked, likeliest first")}
    y = {"type": "quantitative", "title": _("Times as common as in all rows")}
    spec = _against_chance(taken, lift, (1, 1), x, y)
    return Chart(spec, _("Lift chart for “%(label)s”") % {"label": ranking.label})


def promise_chart(ranking: Ranking) -> Chart:
    """Each segment's rate on the tested rows, with its interval, against its rate in training."""
    bands = ranking.steps()
    bands = bands if len(bands) <= MOST_SEGMENTS else ranking.tenths()
    values: list[Spec] = []
    for band in bands:
        low, high = ranking.interval(band)
        values.append({"x": band.promised, "y": band.rate, "low": low, "high": high})
    end = min(1, math.ceil(10 * max(max(v["x"], v["high"]) for v in values)) / 10)
    share = _SHARE | {"scale": {"domain": [0, end]}}
    x = share | {"field": "x", "title": _("Rate promised by training")}
    y = share | {"field": "y", "title": _("Rate observed")}
    title = _("Promised against observed rates of “%(label)s”") % {"label": ranking.label}
    return Chart(_against_diagonal(values, x, y), title)


def predicted_chart(evaluation: NumberEvaluation) -> Chart:
    """Each segment's actual mean, with its interval, against its prediction.

    Many segments are drawn as fewer groups of neighbours, about equal in weight.
    """
    predicted, sizes, means, squares = evaluation.by_leaf[:, np.argsort(evaluation.by_leaf[0])]
    group = np.arange(len(sizes))
    if len(sizes) > MOST_SEGMENTS:
        places = (sizes.cumsum() - sizes / 2) / evaluation.rows * (MOST_SEGMENTS // 2)
        group = np.unique(places.astype(int), return_inverse=True)[1]
    weights = np.bincount(group, sizes)
    xs, ys = (np.bincount(group, sizes * each) / weights for each in (predicted, means))
    variances = np.bincount(group, squares + sizes * (means - ys[group]) ** 2) / weights
    # A few rows say little of their own spread, so the typical error counts as two more.
    rows = weights / evaluation.effect()
    variances = (rows * variances + 2 * evaluation.typical_error**2) / (rows + 1)
    reach = Z_95 * np.sqrt(variances / rows)
    lows = np.maximum(ys - reach, 0 if evaluation.is_amount else -np.inf)
    points = np.array([xs, ys, lows, ys + reach])
    points *= 1000 if evaluation.unit.style == "date" else 1  # Vega counts milliseconds.
    values = [dict(zip(("x", "y", "low", "high"), p, strict=True)) for p in points.T.tolist()]
    axis = _number_axis(evaluation.unit, points.min(), points.max())
    unit = (evaluation.unit.before + evaluation.unit.after).strip()
    ending = f" ({unit})" if unit else ""
    x = axis | {"field": "x", "title": _("Predicted") + ending}
    y = axis | {"field": "y", "title": _("Actual mean") + ending}
    title = _("Predicted against actual “%(name)s”") % {"name": evaluation.name}
    return Chart(_against_diagonal(values, x, y), title)


def _number_axis(unit: Unit, low: float, high: float) -> Spec:
    scale = {"domain": [low, high], "zero": False}
    axis = {"labelOverlap": "greedy", "labelSeparation": 6, "tickCount": 5}
    if unit.style == "date":
        axis["format"] = "%Y-%m-%d"
        return {"type": "temporal", "scale": scale | {"type": "utc"}, "axis": axis}
    axis["format"] = "~%" if unit.style == "percent" else ",~f"
    return {"type": "quantitative", "scale": scale, "axis": axis}


def _against_diagonal(values: list[Spec], x: Spec, y: Spec) -> Spec:
    return {
        "width": 270,
        "height": 210,
        "data": {"values": values},
        "encoding": {"x": x, "y": y},
        "layer": [
            {
                "data": {"values": [{"x": end, "y": end} for end in x["scale"]["domain"]]},
                "mark": {"type": "line", "strokeDash": [4, 4], "color": MUTED},
            },
            {
                "mark": {"type": "rule", "color": ACCENT, "opacity": 0.5},
                "encoding": {"y": y | {"field": "low"}, "y2": {"field": "high"}},
            },
            {"mark": {"type": "circle", "size": 40, "color": ACCENT, "opacity": 1}},
        ],
    }


def _against_chance(
    xs: np.ndarray, ys: np.ndarray, chance: tuple[int, int], x: Spec, y: Spec
) -> Spec:
    tree, guess = _("Tree"), _("At random")
    # Evenly along the curve, so that a long straight stretch keeps both of its ends.
    marks = np.linspace(0, xs[-1] + ys[-1], MOST_POINTS // 2)
    after = np.searchsorted(xs + ys, marks).clip(0, len(xs) - 1)
    kept = np.union1d(after, (after - 1).clip(0)) if len(xs) > MOST_POINTS else range(len(xs))
    values = [{"x": end, "y": chance[end], "line": guess, "step": end} for end in (0, 1)]
    values += [{"x": xs[i].round(4), "y": ys[i].round(4), "line": tree, "step": i} for i in kept]
    line = {"field": "line", "type": "nominal", "title": None}
    return {
        "width": 270,
        "height": 210,
        "data": {"values": values},
        "mark": "line",
        "encoding": {
            "x": x | {"field": "x"},
            "y": y | {"field": "y"},
            "order": {"field": "step"},
            "color": line | {"scale": {"domain": [tree, guess], "range": [ACCENT, MUTED]}},
            "strokeDash": line | {"scale": {"domain": [tree, guess], "range": [[1, 0], [4, 4]]}},
        },
    }


def importance_chart(tree: Tree, most: int = MOST_COLUMNS) -> Chart:
    shown = list(column_importance(tree).items())[:most]
    spec = {
        "width": 300,
        "height": {"step": 20},
        "data": {"values": [{"column": column, "share": share} for column, share in shown]},
        "encoding": {
            "y": {"field": "column", "type": "nominal", "sort": None, "title": None},
            "x": {"field": "share", "type": "quantitative", "axis": None},
        },
        "layer": [
            {"mark": {"type": "bar", "height": 12}},
            {
                "mark": {"type": "text", "align": "left", "dx": 4},
                "encoding": {"text": {"field": "share", "format": ".1%"}},
            },
        ],
    }
    return Chart(spec, _("How much the tree leans on each column"))


def size_chart(tree: Tree) -> Chart:
    """Accuracy, AUC or R² against the number of rules, with the tree's own size marked."""
    by_auc, by_r2 = tree.size_curve[0].auc is not None, tree.size_curve[0].r2 is not None
    sizes = [point.rules for point in tree.size_curve] + [rule_count(tree)]
    scale = {"type": "log" if max(sizes) > 20 else "linear", "domain": [1, max(*sizes, 2)]}
    ticks = [step * 10**power for power in range(7) for step in (1, 2, 5)]
    ticks = [tick for tick in ticks if tick <= max(sizes)]
    marked = {"values": ticks, "tickCount": 30, "labelOverlap": "greedy", "labelSeparation": 4}
    axis = marked if scale["type"] == "log" else {"tickMinStep": 1}
    x = {
        "field": "rules",
        "type": "quantitative",
        "title": _("Segments") if by_auc or by_r2 else _("Rules"),
        "scale": scale,
        "axis": axis | {"format": ",d"},
    }
    y = {
        "field": "score",
        "type": "quantitative",
        "title": _("Right, weighted") if tree.settings.is_weighted else _("Right while tuning"),
        "scale": {"zero": False},
        "axis": {"format": ".1~%"},
    }
    title = _("Accuracy against the number of rules")
    if by_auc:
        y |= {"title": _("AUC, estimated"), "axis": {"format": ".3~f"}}
        title = _("AUC against the number of segments")
    if by_r2:
        y |= {"title": _("R², estimated"), "axis": {"format": ".3~f"}}
        title = _("R² against the number of segments")
    curve = [
        {"rules": p.rules, "score": p.r2 if by_r2 else p.auc if by_auc else p.accuracy}
        for p in tree.size_curve
    ]
    here = {"data": {"values": [{"rules": rule_count(tree)}]}, "encoding": {"x": x}}
    caption = {"type": "text", "text": _("This tree"), "y": -8}
    spec = {
        "width": 480,
        "height": 220,
        "layer": [
            here | {"mark": {"type": "rule", "strokeDash": [4, 4], "color": INK}},
            here | {"mark": caption},
            {
                "data": {"values": curve},
                "mark": {"type": "line", "point": {"size": 36, "color": ACCENT, "opacity": 1}},
                "encoding": {"x": x, "y": y},
            },
        ],
    }
    return Chart(spec, title)
