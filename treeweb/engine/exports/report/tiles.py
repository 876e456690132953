"""A node as a report draws it: one small box that holds its condition and its figures.

The studio's cards say more, and in print of 8 points a page would hold only a few of them.
"""

import heapq
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from treeweb.engine.exports import shading
from treeweb.engine.exports.labels import plain, text_width, widest_word, wrap
from treeweb.engine.exports.palette import class_colour, on_paper
from treeweb.engine.exports.pdf.blocks import Swatch
from treeweb.engine.i18n import format_number
from treeweb.engine.i18n import gettext as _
from treeweb.engine.rules.wording import Wording, branch_text, one_line
from treeweb.engine.splits.split import GroupSplit
from treeweb.engine.trees.tree import Node, Tree

# In ems.
LINE, PADDING, SPACE = 1.2, 0.4, 0.6
_VALUES_NAMED, _MOST_LINES = 6, 8
_NODES_MEASURED = 150
_CLASSES_IN_KEY = 12
_CLASS_TINT = 0.28


class Run(NamedTuple):
    text: str
    bold: bool = False


type Line = tuple[Run, ...]


class Tile(NamedTuple):
    """What a node's box says, before it is wrapped. A leaf's `tag` is its rule's number."""

    name: str
    condition: str
    figures: tuple[Run, ...]
    fill: str
    tag: str

    def lines(self, width: float, size: float, caption: str = "") -> list[Line]:
        """`size` is that at which the text is measured."""

        def wrapped(text: str, bold: bool) -> list[Line]:
            if text_width(text, 1, bold) * size <= width:
                return [(Run(text, bold),)] if text else []
            return [(Run(line, bold),) for line in wrap(text, width, size, _MOST_LINES, bold)]

        lines = wrapped(self.name, True) + wrapped(self.condition, False)
        used = width
        for run in filter(lambda run: run.text, (*self.figures, Run(self.tag))):
            used += SPACE * size + text_width(run.text, size, run.bold)
            if used <= width:
                lines[-1] += (run,)
            else:
                lines += wrapped(*run)
                used = text_width(lines[-1][0].text, size, run.bold)
        return lines + wrapped(caption, True)

    @property
    def length(self) -> float:
        """In ems: the room in which nothing needs a second line."""
        figures = sum(text_width(r.text, 1, r.bold) + SPACE for r in (*self.figures, Run(self.tag)))
        return max(text_width(self.name, 1, True), text_width(self.condition, 1), figures - SPACE)

    @property
    def widest_word(self) -> float:
        """In ems. A figure and its unit are one word."""
        figures = (text_width(run.text, 1, run.bold) for run in self.figures)
        return max(widest_word(self.condition or " ", 1), *figures)


@dataclass(frozen=True, eq=False)
class Tiles:
    """`numbers` are the leaves' rules, and `picked` the leaves that the finding names."""

    tree: Tree
    wording: Wording
    numbers: Mapping[int, int]
    picked: frozenset[int]

    @cached_property
    def _scale(self) -> shading.Scale | None:
        return shading.Scale.of(self.tree)

    @cached_property
    def _made(self) -> dict[int, Tile]:
        return {}

    def __getitem__(self, node_id: int) -> Tile:
        if node_id not in self._made:
            node = self.tree.by_id[node_id]
            tag = f"#{self.numbers[node_id]}" if node_id in self.numbers else ""
            self._made[node_id] = Tile(
                plain(node.name),
                plain(self._condition(node)),
                self._figures(node),
                self._fill(node),
                tag,
            )
        return self._made[node_id]

    @cached_property
    def widest_word(self) -> float:
        """In ems. The largest nodes of a huge tree speak for all."""
        largest = heapq.nlargest(_NODES_MEASURED, self.tree.nodes, key=lambda node: node.rows)
        return max(self[node.id].widest_word for node in largest)

    def _condition(self, node: Node) -> str:
        if node.id not in self.tree.parents:
            return _("All rows")
        parent, branch = self.tree.parents[node.id]
        assert parent.split is not None
        if not isinstance(parent.split, GroupSplit):
            return self.wording.condition(parent.split.condition(branch))
        column = self.tree.column_by_name[parent.split.column]
        values = branch_text(parent.split, branch, column, _VALUES_NAMED)
        return f"{one_line(column.caption)}: {values}"

    def _figures(self, node: Node) -> tuple[Run, ...]:
        target = self.tree.target
        named = () if target.ranks else (Run(plain(target.prediction_text(node)), True),)
        if not node.rows:
            return (*named, Run(_("no rows")))
        size = Run(format_number(target.size(node)))
        if target.ranks:
            return Run(plain(target.value_text(target.value(node))), True), size
        return (*named, Run(target.headline(node)), size)

    def _fill(self, node: Node) -> str:
        if not node.rows:
            return "#ffffff"
        if self._scale:
            return on_paper(shading.COLOUR, self._scale.opacity(self.tree.target.value(node)))
        return "#ffffff" if node.split else on_paper(class_colour(node.label), _CLASS_TINT)

    @property
    def key(self) -> list[Swatch]:
        """Boxes name their class, so where colours would repeat they are not listed."""
        if self._scale:
            return [Swatch(step.label, step.on_paper) for step in self._scale.steps]
        classes = self.tree.class_captions if len(self.tree.classes) <= _CLASSES_IN_KEY else ()
        return [Swatch(c, on_paper(class_colour(i), _CLASS_TINT)) for i, c in enumerate(classes)]

    @property
    def reading(self) -> str:
        """How to read a box."""
        target = self.tree.target
        if target.outcome:
            template = _("Each box gives its condition, its rate of “%(label)s” and its rows.")
        elif target.ranks:
            template = _("Each box gives its condition, its mean of “%(target)s” and its rows.")
        else:
            template = _(
                "Each box gives its condition, its class, how often that is right, and its rows."
            )
        sentences = [
            template % {"label": target.outcome_caption, "target": target.caption},
            _("Rows are weighted.") if self.tree.settings.has_weights else "",
            _("# is the number of a rule.") if self.numbers else "",
            _("The top segments have a dark frame.") if self.picked else "",
        ]
        return one_line(" ".join(filter(None, sentences)))
