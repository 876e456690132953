"""The tree as shapes, with connectors that stay glued when a box is moved."""

from typing import Any

from pptx.enum.dml import MSO_LINE
from pptx.enum.shapes import MSO_CONNECTOR, MSO_SHAPE
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.shapes.autoshape import Shape as SlideShape
from pptx.slide import Slide
from pptx.util import Pt

from treeweb.engine.exports.layout import Box
from treeweb.engine.exports.palette import BORDER
from treeweb.engine.exports.report.diagram import Diagram, Shape
from treeweb.engine.exports.report.slides.deck import Words, lengths, paint, rgb, set_margins, write
from treeweb.engine.exports.report.tiles import PADDING

# A rectangle's points for connectors.
_TOP, _LEFT, _BOTTOM, _RIGHT = range(4)


def add_diagram(slide: Slide, diagram: Diagram, room: Box) -> dict[int, SlideShape]:
    """In the middle of the room. Returns the boxes by their nodes' ids."""
    width, height = diagram.extent
    left, top = room.centre_x - width / 2, room.centre_y - height / 2
    slide.shapes.turbo_add_enabled = True
    boxes = {id: _box(slide, diagram, shape, left, top) for id, shape in diagram.shapes.items()}
    for id, shape in diagram.shapes.items():
        if shape.parent is not None:
            _connect(slide, boxes[shape.parent], boxes[id], diagram.sideways, shape.weight)
    return boxes


def _box(slide: Slide, diagram: Diagram, shape: Shape, left: float, top: float) -> SlideShape:
    place = Box(left + shape.box.x, top + shape.box.y, shape.box.width, shape.box.height)
    box = slide.shapes.add_shape(MSO_SHAPE.RECTANGLE, *lengths(place))
    paint(box.fill, shape.fill)
    colour, weight = shape.edge
    box.line.color.rgb, box.line.width = rgb(colour), Pt(weight)
    if shape.is_folded:
        box.line.dash_style = MSO_LINE.DASH
    frame = box.text_frame
    frame.word_wrap, frame.vertical_anchor = True, MSO_ANCHOR.MIDDLE
    set_margins(frame, PADDING * diagram.size)
    lines = (
        [Words("  " * bool(place) + run.text, run.bold) for place, run in enumerate(line)]
        for line in shape.lines
    )
    write(frame, lines, diagram.size)
    for paragraph in frame.paragraphs:
        paragraph.alignment = PP_ALIGN.LEFT
    return box


def _connect(
    slide: Slide, parent: SlideShape, child: SlideShape, sideways: bool, weight: float
) -> None:
    line = slide.shapes.add_connector(MSO_CONNECTOR.ELBOW, *[Pt(0)] * 4)
    line.begin_connect(parent, _RIGHT if sideways else _BOTTOM)
    line.end_connect(child, _LEFT if sideways else _TOP)
    line.line.color.rgb, line.line.width = rgb(BORDER), Pt(weight)
    if sideways:
        return
    # An elbow leaves to the right. One that leaves downwards is given a quarter turn about its
    # middle, and is mirrored if it then has to bend to the right.
    frame: Any = line.element.spPr.xfrm
    width, height = line.width, line.height
    bends_right = line.end_x > line.begin_x
    frame.x, frame.y = line.left + (width - height) // 2, line.top + (height - width) // 2
    frame.cx, frame.cy = height, width
    frame.rot, frame.flipH, frame.flipV = 90, False, bends_right
