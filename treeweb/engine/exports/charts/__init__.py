"""Charts: one Vega-Lite definition gives the SVG for both page and PDF."""

from treeweb.engine.exports.charts.chart import Chart, Spec, warm_up
from treeweb.engine.exports.charts.theme import class_scale

__all__ = ["Chart", "Spec", "class_scale", "warm_up"]
