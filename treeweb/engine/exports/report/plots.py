"""A report's charts as data, so that slides and workbooks can make charts of their own of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from treeweb.engine.exports.charts import Chart, Spec
from treeweb.engine.exports.palette import ACCENT, INK, MUTED
from treeweb.engine.exports.pdf.blocks import Figure

QUIET = "#a9bcc4"
# Of half a page, on which a chart is set at three quarters of a point a unit.
HALF_WIDTH = 316
_BAR_STEP = 36


class Bar(NamedTuple):
    """It runs from `start` for the figure's value."""

    label: str
    figure: Figure
    colour: str = ACCENT
    start: float = 0.0

    @property
    def end(self) -> float:
        return self.start + (self.figure.value or 0.0)


@dataclass(frozen=True)
class Bars:
    """Bars that lie on their side, the first on top."""

    title: str
    bars: Sequence[Bar]


@dataclass(frozen=True)
class Curve:
    """Shares against shares, beside the diagonal of chance. The point `mark` is labelled."""

    title: str
    points: Sequence[tuple[float, float]]
    mark: tuple[float, float]
    mark_label: str
    x_title: str
    y_title: str
    chance_label: str


type Plot = Bars | Curve


def plot_chart(plot: Plot, width: float, height: float) -> Chart:
    """Labels and all, within this size."""
    spec = _curve(plot) if isinstance(plot, Curve) else _bars(plot, width)
    if isinstance(plot, Bars):
        height = min(height, _BAR_STEP * len(plot.bars) + 8)
    return fitted(Chart(spec | {"height": height}, plot.title), width)


def fitted(chart: Chart, width: float) -> Chart:
    """Drawn at this width, since shrinking it afterwards would shrink its print."""
    has_height = isinstance(chart.spec.get("height"), int | float)
    size = {"type": "fit" if has_height else "fit-x", "contains": "padding"}
    return Chart(chart.spec | {"width": width, "autosize": size}, chart.title)


def _bars(plot: Bars, width: float) -> Spec:
    values = [
        # Two labels may be equal, so the rows go by their place.
        {"place": place, "start": bar.start, "end": bar.end, "right": max(bar.start, bar.end)}
        | {"label": bar.label, "text": bar.figure.text, "colour": bar.colour}
        for place, bar in enumerate(plot.bars)
    ]
    x = {"field": "start", "type": "quantitative", "axis": None, "scale": {"nice": False}}
    names = {"type": "text", "align": "right", "dx": -8, "limit": 0.42 * width, "fontSize": 12}
    return {
        "data": {"values": values},
        "encoding": {"y": {"field": "place", "type": "ordinal", "axis": None}},
        "layer": [
            {"mark": names, "encoding": {"x": {"value": 0}, "text": {"field": "label"}}},
            {
                "mark": {"type": "bar", "height": {"band": 0.66}},
                "encoding": {
                    "x": x,
                    "x2": {"field": "end"},
                    "color": {"field": "colour", "type": "nominal", "scale": None},
                },
            },
            {
                "mark": {"type": "text", "align": "left", "dx": 5, "fontSize": 12},
                "encoding": {"x": x | {"field": "right"}, "text": {"field": "text"}},
            },
        ],
    }


def _curve(plot: Curve) -> Spec:
    def share(field: str, title: str) -> Spec:
        axis = {"format": ".0%", "values": [0, 0.25, 0.5, 0.75, 1], "grid": field == "y"}
        axis |= {"titleFontSize": 11, "titleColor": MUTED, "titleLimit": 200}
        scale = {"domain": [0, 1]}
        return {
            "field": field,
            "type": "quantitative",
            "title": title,
            "axis": axis,
            "scale": scale,
        }

    def layer(points: Sequence[tuple[float, float]], **mark: object) -> Spec:
        return {"data": {"values": [{"x": x, "y": y} for x, y in points]}, "mark": mark}

    # The curve bends down, so there is room above the point and to its left.
    label = {"align": "right", "dx": -2, "dy": -11, "fontSize": 13}
    x, y = plot.mark
    return {
        "encoding": {"x": share("x", plot.x_title), "y": share("y", plot.y_title)},
        "layer": [
            layer([(0, 0), (1, 1)], type="line", color=MUTED, strokeDash=[3, 3], strokeWidth=1),
            layer([(0.62, 0.56)], type="text", text=plot.chance_label, color=MUTED, align="left"),
            layer([(0, y), (x, y), (x, 0)], type="line", color=INK, strokeWidth=0.6, order=False),
            layer(plot.points, type="line", strokeWidth=2.5),
            layer([plot.mark], type="circle", size=90, opacity=1, color=INK),
            layer([plot.mark], type="text", text=plot.mark_label, fontWeight="bold", **label),
        ],
    }
