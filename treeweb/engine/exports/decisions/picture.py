"""A decision model as SVG: squares for decisions, circles for chances, triangles for ends."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from treeweb.engine.decisions.modelling.fields import shown_number
from treeweb.engine.decisions.modelling.figures import Problem
from treeweb.engine.decisions.modelling.model import Kind
from treeweb.engine.decisions.modelling.naming import amount, branch_name, chance, kind_name
from treeweb.engine.decisions.modelling.outline import Outline
from treeweb.engine.decisions.solving.evaluation import Evaluation
from treeweb.engine.exports import svg
from treeweb.engine.exports.labels import text_width, wrap
from treeweb.engine.exports.layout import Box, lay_out
from treeweb.engine.exports.palette import ACCENT, MUTED
from treeweb.engine.i18n import format_number
from treeweb.engine.i18n import gettext as _

LABEL_SIZE, SMALL_SIZE = 13, 11.5
LABEL_WIDTH, NOTE_WIDTH, NAME_WIDTH = 150, 380, 100
RADIUS, PADDING = 10, 6
_FAULT, _LINE = "#b3261e", "#9aa5b1"
_TINTS = {"decision": "#dcebf8", "chance": "#fdeecb", "end": "#eceff2"}


class Drawing(NamedTuple):
    svg: str
    width: float
    height: float


class _Words(NamedTuple):
    """Above and below the branch's line, then above and below (or after) the node's shape."""

    label: tuple[str, ...]
    details: tuple[str, ...]
    name: tuple[str, ...]
    value: tuple[str, ...]


def _width(lines: Sequence[str], size: float) -> float:
    return max((text_width(line, size, bold=True) for line in lines), default=0)


def _height(lines: Sequence[str], size: float) -> float:
    return len(lines) * size * svg.LINE_HEIGHT


def draw_model(
    outline: Outline,
    evaluation: Evaluation | None,
    problems: Sequence[Problem] = (),
    captions: Mapping[int, str] | None = None,
) -> Drawing:
    """A draft has no evaluation, and shows what was typed. `captions` go under folded nodes."""
    return _Painter(outline, evaluation, problems, captions or {}).draw()


class _Painter:
    def __init__(
        self,
        outline: Outline,
        evaluation: Evaluation | None,
        problems: Sequence[Problem],
        captions: Mapping[int, str],
    ) -> None:
        self.outline, self.model, self.evaluation = outline, outline.model, evaluation
        self.captions = captions
        self.lit = set(evaluation.lit if evaluation else ())
        self.faults = {problem.node: str(problem.message) for problem in reversed(problems)}
        self.words = {position: self._words(position) for position in outline.branches}
        self.depths = {outline.top: 0}
        # The branches of one level are equally long, so that their shapes line up.
        self.lengths: dict[int, float] = defaultdict(float)
        self.rooms: dict[int, float] = defaultdict(lambda: 2 * RADIUS + 2 * PADDING)
        for position, below in outline.branches.items():
            depth, words = self.depths[position], self.words[position]
            self.depths.update(dict.fromkeys(below, depth + 1))
            length = max(_width(words.label, LABEL_SIZE), _width(words.details, SMALL_SIZE))
            self.lengths[depth] = max(self.lengths[depth], length and length + 2 * PADDING)
            if self.model.kinds[position] != "end":
                room = _width(words.name + words.value, SMALL_SIZE) + PADDING
                self.rooms[depth] = max(self.rooms[depth], room)

    def _words(self, position: int) -> _Words:
        model, node = self.model, self.model.nodes[position]
        value = [amount(self.evaluation.worth(position))] if self.evaluation else []
        best = self.evaluation.solution.best.get(position) if self.evaluation else None
        if position in self.captions:
            value.append(self.captions[position])
        elif best and not self.outline.branches[position]:
            chosen = " / ".join(branch_name(model, branch) for branch in best[:3])
            value += wrap(f"→ {chosen}", NAME_WIDTH, SMALL_SIZE, 2)
        elif left_out := self.outline.left_out(position):
            value.append(_("%(count)s more") % {"count": format_number(left_out)})
        name = "" if position and node.name == node.label else node.name
        return _Words(
            wrap(branch_name(model, position), LABEL_WIDTH, LABEL_SIZE, 2) if position else (),
            wrap(self._numbers(position), LABEL_WIDTH, SMALL_SIZE, 2)
            + wrap(node.note, NOTE_WIDTH, SMALL_SIZE, 2),
            wrap(name, NAME_WIDTH, SMALL_SIZE, 2),
            tuple(value),
        )

    def _numbers(self, position: int) -> str:
        node = self.model.nodes[position]
        if self.evaluation:
            figures = self.evaluation.figures
            probability = chance(figures.probabilities[position])
            payoff = amount(figures.sign * figures.gains[position])
        else:
            probability, payoff = shown_number(node.probability) or "?", shown_number(node.payoff)
        return " · ".join(
            [probability] * self.model.is_outcome(position) + [payoff] * bool(node.payoff)
        )

    def _size(self, position: int) -> tuple[float, float]:
        words, depth = self.words[position], self.depths[position]
        width = self.lengths[depth] + self.rooms[depth]
        half = max(_height(words.label, LABEL_SIZE), _height(words.details, SMALL_SIZE), RADIUS) + 4
        if self.model.kinds[position] == "end":
            width += _width(words.value, SMALL_SIZE) + PADDING - self.rooms[depth] / 2 + 2 * RADIUS
        else:
            half = max(half, *(_height(t, SMALL_SIZE) + RADIUS + 4 for t in words[2:]))
        return math.ceil(width), 2 * math.ceil(half)

    def draw(self) -> Drawing:
        links = [(p, child) for p, below in self.outline.branches.items() for child in below]
        sizes = {position: self._size(position) for position in self.outline.branches}
        layout = lay_out(sizes, links, sideways=True, gap=4, level_gap=36)
        boxes = layout.boxes
        edges = [self._edge(p, c, boxes) for p, c in sorted(links, key=lambda e: e[1] in self.lit)]
        nodes = [self._node(position, boxes[position]) for position in sizes]
        markup = svg.document([*edges, *nodes], layout.width, layout.height, class_="picture")
        return Drawing(markup, layout.width, layout.height)

    def _centre(self, position: int, box: Box) -> tuple[float, float]:
        depth = self.depths[position]
        return box.x + self.lengths[depth] + self.rooms[depth] / 2, box.centre_y

    def _edge(self, parent: int, child: int, boxes: dict[int, Box]) -> str:
        (x, y), box = self._centre(parent, boxes[parent]), boxes[child]
        bend = (boxes[parent].x + boxes[parent].width, y)
        curve = svg.curve(bend, (box.x, box.centre_y), sideways=True)
        is_lit = child in self.lit
        return svg.element(
            "path",
            d=f"M{x:.1f} {y:.1f}L{curve[1:]}H{self._centre(child, box)[0]:.1f}",
            fill="none",
            stroke=ACCENT if is_lit else _LINE,
            stroke_width=3 if is_lit else 1.25,
            class_="edge lit" if is_lit else "edge",
        )

    def _node(self, position: int, box: Box) -> str:
        node, words = self.model.nodes[position], self.words[position]
        x, y = self._centre(position, box)
        left = box.x + PADDING
        label_top = y - 3 - _height(words.label, LABEL_SIZE)
        name_top = y - RADIUS - 3 - _height(words.name, SMALL_SIZE)
        is_choice = position in self.lit and self.model.kinds[self.model.parents[position]]
        frame = {"x": box.x, "y": box.y, "width": box.width, "height": box.height}
        parts = [
            svg.title(self._description(position)),
            svg.element("rect", **frame, rx=7, fill="none", class_="face"),
            _shape(node.kind, x, y),
            svg.text(words.label, left, label_top, LABEL_SIZE, bold=is_choice == "decision"),
            svg.text(words.details, left, y + 3, SMALL_SIZE, muted=True),
        ]
        if node.kind == "end":
            parts.append(svg.text(words.value, x + RADIUS + PADDING, y - 7, SMALL_SIZE, bold=True))
        else:
            parts += [
                svg.text(words.name, x, name_top, SMALL_SIZE, anchor="middle", muted=True),
                svg.text(words.value, x, y + RADIUS + 3, SMALL_SIZE, anchor="middle", bold=True),
            ]
        can_fold = bool(self.model.children[position])
        is_folded = can_fold and not self.outline.branches[position]
        if is_folded:
            parts.append(_fold_handle(x, y))
        if position in self.faults:
            parts.append(_fault_mark(x + RADIUS + 3, y - RADIUS + 3))
        return svg.element(
            "g",
            *parts,
            class_="node"
            + " faulty" * (position in self.faults)
            + " best" * (position in self.lit),
            data_node=node.id,
            data_parent=node.parent,
            data_folded=str(is_folded).lower() if can_fold else None,
        )

    def _description(self, position: int) -> str:
        node = self.model.nodes[position]
        parts = [
            branch_name(self.model, position) if position else "",
            self._numbers(position),
            node.note,
            kind_name(node.kind),
            node.name,
            *self.words[position].value,
            _("On the best path") if position in self.lit else "",
            self.faults.get(position, ""),
        ]
        return " · ".join(filter(None, parts))


def _shape(kind: Kind, x: float, y: float) -> str:
    paint: dict[str, svg.Attribute] = {
        "fill": _TINTS[kind],
        "stroke": MUTED,
        "stroke_width": 1.5,
        "class_": f"shape shape-{kind}",
    }
    if kind == "decision":
        side = 2 * RADIUS
        return svg.element("rect", x=x - RADIUS, y=y - RADIUS, width=side, height=side, **paint)
    if kind == "chance":
        return svg.element("circle", cx=x, cy=y, r=RADIUS + 1, **paint)
    return svg.element("path", d=f"M{x - 8:.1f} {y:.1f}l16 -9v18z", **paint)


def _fold_handle(x: float, y: float) -> str:
    return svg.element(
        "g",
        svg.element("circle", cx=x, cy=y, r=RADIUS + 2, fill=svg.PAPER, fill_opacity=0),
        svg.element("path", d=f"M{x - 5:.1f} {y:.1f}h10m-5 -5v10", stroke=MUTED, stroke_width=2),
        class_="fold-handle",
    )


def _fault_mark(x: float, y: float) -> str:
    mark = f"M{x:.1f} {y - 4.5:.1f}v5.5m0 1.5v2"
    return svg.element(
        "g",
        svg.element("circle", cx=x, cy=y, r=7.5, fill=_FAULT),
        svg.element("path", d=mark, stroke=svg.PAPER, stroke_width=2),
    )
