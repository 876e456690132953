"""A report's charts as PowerPoint's own, each with its data in a sheet behind it."""

from typing import Any

from pptx.chart.data import CategoryChartData, XyChartData
from pptx.enum.chart import (
    XL_CHART_TYPE,
    XL_LABEL_POSITION,
    XL_LEGEND_POSITION,
    XL_MARKER_STYLE,
    XL_TICK_LABEL_POSITION,
    XL_TICK_MARK,
)
from pptx.enum.dml import MSO_LINE
from pptx.oxml.ns import qn
from pptx.slide import Slide
from pptx.util import Pt

from treeweb.engine.exports.labels import plain
from treeweb.engine.exports.layout import Box
from treeweb.engine.exports.palette import ACCENT, INK, MUTED, RULE
from treeweb.engine.exports.report.plots import Bars, Curve, Plot
from treeweb.engine.exports.report.slides.deck import Words, add_text, lengths, paint, rgb, write
from treeweb.engine.rules.wording import brief

_SIZE, _TITLE_HEIGHT, _BAR_STEP = 11, 24, 42


def add_chart(slide: Slide, plot: Plot, box: Box) -> None:
    title = Box(box.x, box.y, box.width, _TITLE_HEIGHT)
    add_text(slide, title, [[Words(brief(plot.title, 64), True)]], 13)
    height = box.height - _TITLE_HEIGHT
    height = min(height, _BAR_STEP * (len(plot.bars) + 1)) if isinstance(plot, Bars) else height
    box = Box(box.x, box.y + _TITLE_HEIGHT, box.width, height)
    chart = _curve(slide, plot, box) if isinstance(plot, Curve) else _bars(slide, plot, box)
    chart.has_title = False
    chart.font.size, chart.font.color.rgb = Pt(_SIZE), rgb(INK)


def _added(slide: Slide, kind: XL_CHART_TYPE, box: Box, data: Any) -> Any:
    frame: Any = slide.shapes.add_chart(kind, *lengths(box), data)
    return frame.chart


def _as_text(label: str) -> str:
    """The library writes the chart's sheet by guessing, and takes =… for a formula and http:… for
    a link. Behind a space, nothing is guessed."""
    return " " + brief(plain(label))


def _bars(slide: Slide, plot: Bars, box: Box) -> Any:
    data = CategoryChartData(number_format=plot.bars[0].figure.format or "General")
    if floats := any(bar.start for bar in plot.bars):
        # A waterfall is stacked: an unseen bar from zero, then what lies on each side of zero.
        data.categories = [f"{_as_text(bar.label)}: {bar.figure.text}" for bar in plot.bars]
        ends = [sorted((bar.start, bar.end)) for bar in plot.bars]
        data.add_series("0", [max(low, 0) + min(high, 0) for low, high in ends])
        data.add_series("> 0", [max(high, 0) - max(low, 0) for low, high in ends])
        data.add_series("< 0", [min(low, 0) - min(high, 0) for low, high in ends])
    else:
        data.categories = [_as_text(bar.label) for bar in plot.bars]
        data.add_series(_as_text(plot.title), [bar.figure.value for bar in plot.bars])
    kind = XL_CHART_TYPE.BAR_STACKED if floats else XL_CHART_TYPE.BAR_CLUSTERED
    chart = _added(slide, kind, box, data)
    names, values, bars = chart.category_axis, chart.value_axis, chart.plots[0]
    names.reverse_order, names.tick_label_position = True, XL_TICK_LABEL_POSITION.LOW
    names.major_tick_mark, names.format.line.color.rgb = XL_TICK_MARK.NONE, rgb(RULE)
    values.visible = values.has_major_gridlines = bars.vary_by_categories = False
    if min(bar.end for bar in plot.bars) >= 0:
        values.minimum_scale = 0
    chart.has_legend = False
    bars.gap_width, seen = 50, list(bars.series)
    if floats:
        seen.pop(0).format.fill.background()
    else:
        labels = seen[0].data_labels
        labels.show_value, labels.position = True, XL_LABEL_POSITION.OUTSIDE_END
        labels.number_format = data.number_format
    for series in seen:
        series.invert_if_negative = False
        for point, bar in zip(series.points, plot.bars, strict=True):
            paint(point.format.fill, bar.colour)
            # Without this of its own, PowerPoint draws a coloured point white below zero.
            look = point.format.element
            look.spPr.addprevious(look.makeelement(qn("c:invertIfNegative"), val="0"))
    return chart


def _curve(slide: Slide, plot: Curve, box: Box) -> Any:
    data = XyChartData(number_format="0%")
    # Both series have the same points across, since LibreOffice loses one that is shorter.
    points = sorted({*plot.points, plot.mark})
    for name, each in ((plot.y_title, points), (plot.chance_label, [(x, x) for x, _y in points])):
        series = data.add_series(_as_text(name))
        for point in each:
            series.add_data_point(*point)
    kind = XL_CHART_TYPE.XY_SCATTER_LINES_NO_MARKERS
    chart = _added(slide, kind, box, data)
    for axis, title in ((chart.category_axis, plot.x_title), (chart.value_axis, plot.y_title)):
        axis.minimum_scale, axis.maximum_scale, axis.major_unit = 0, 1, 0.25
        axis.tick_labels.number_format, axis.format.line.color.rgb = "0%", rgb(RULE)
        write(axis.axis_title.text_frame, [[Words(title, colour=MUTED)]], _SIZE)
    chart.value_axis.major_gridlines.format.line.color.rgb = rgb(RULE)
    curve, chance = chart.series
    mark = curve.points[points.index(plot.mark)]
    for series, colour, weight in ((chance, MUTED, 1), (curve, ACCENT, 3)):
        series.format.line.color.rgb, series.format.line.width = rgb(colour), Pt(weight)
    chance.format.line.dash_style = MSO_LINE.DASH
    mark.marker.style, mark.marker.size = XL_MARKER_STYLE.CIRCLE, 10
    paint(mark.marker.format.fill, INK)
    write(mark.data_label.text_frame, [[Words(plot.mark_label, True)]], _SIZE)
    mark.data_label.position = XL_LABEL_POSITION.LEFT
    chart.has_legend = True
    chart.legend.position, chart.legend.include_in_layout = XL_LEGEND_POSITION.TOP, False
    return chart
