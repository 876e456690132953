"""One node as it is drawn: its branch on top, then a card with finding, bar, rows and split."""

import re
from dataclasses import dataclass
from functools import lru_cache

from treeweb.engine.exports import shading, svg
from treeweb.engine.exports.labels import text_width, wrap
from treeweb.engine.exports.palette import ACCENT, INK, MUTED, RULE, class_colour
from treeweb.engine.i18n import format_number, format_percent, ngettext
from treeweb.engine.i18n import gettext as _
from treeweb.engine.rules.wording import branch_text
from treeweb.engine.trees.target import Finding
from treeweb.engine.trees.tree import Node, Tree

WIDTH = 148
PADDING = 9
INNER = WIDTH - 2 * PADDING
LARGE, SMALL = 13, 11
BAR = 8
STEM = 7
VALUES_NAMED = 6
_SWATCH = 14
_CONFIDENCE = text_width("100.0%", SMALL + 1) + 5
_BESIDE_CONFIDENCE = INNER - _SWATCH - _CONFIDENCE
_BESIDE_LIFT = INNER - text_width("99.9×", SMALL + 1) - 5
WARNING = "#b45309"
SHADE = "#f1f4f6"
BORDER = "#aab4be"

# Drawn in a 12-point square.
_LOCK = "M2 5.5h8v6H2zM3.8 5.5V3.4a2.2 2.2 0 0 1 4.4 0v2.1"
_NOTE = "M1.5 1.5h9v7H6l-2.8 2.6V8.5H1.5zM3.8 4h4.4M3.8 6.2h2.8"
_CHOSEN = "M1.5 10.5l.6-2.8L8.3 1.5l2.2 2.2-6.2 6.2z"
_WARNING = "M6 1l5.4 10H.6zM6 4.6v3M6 9v.6"


def _height(lines: tuple[str, ...], size: float) -> float:
    return len(lines) * size * svg.LINE_HEIGHT


@lru_cache(maxsize=16)
def _has_long_words(classes: tuple[str, ...]) -> bool:
    """Whether some class would be broken within a word if the confidence stood beside it."""
    words = (word for label in classes for word in re.split(r"\s|(?<=[-_])", label))
    return any(text_width(word, LARGE, True) > _BESIDE_CONFIDENCE for word in words)


def rows_text(rows: int) -> str:
    return ngettext("%(count)s row", "%(count)s rows", rows) % {"count": format_number(rows)}


@dataclass(frozen=True)
class Card:
    """Wrapped lines for each part. Painting starts at the top left corner of the whole."""

    node: Node
    branch: tuple[str, ...]
    name: tuple[str, ...]
    label: tuple[str, ...]
    confidence: str
    shares: list[float]
    rows: str
    footer: tuple[str, ...]
    folded: bool
    warned: bool
    summary: str
    # The confidence stands beside the bar, which leaves the class the card's whole width.
    wide_label: bool
    # With a finding, `label` is its rate and `confidence` its lift, and the card is shaded.
    finding: Finding | None
    shade: float = 0
    # Room above the branch, which lines the card up with neighbours that have longer branches.
    drop: float = 0

    @classmethod
    def of(cls, tree: Tree, node: Node, folded: bool, caption: str, warning: str) -> Card:
        """`caption` takes the footer's place on a leaf or a folded node."""
        branch = way_in = ""
        if node.id in tree.parents:
            parent, index = tree.parents[node.id]
            assert parent.split is not None
            column = tree.column_by_name[parent.split.column]
            branch = branch_text(parent.split, index, column, VALUES_NAMED)
            way_in = f"{column.name}: {branch}"
        label = tree.target.prediction(node)
        confidence = tree.target.headline(node)
        wide_label = _has_long_words(tree.classes)
        if finding := tree.target.finding(node):
            label, confidence = (finding.text, finding.lift_text) if node.rows else ("–", "")
            wide_label = text_width(f"100.0% {tree.target.outcome}", LARGE, True) > _BESIDE_LIFT
        room: float = INNER if finding else INNER - _SWATCH
        if not wide_label:
            room = _BESIDE_LIFT if finding else _BESIDE_CONFIDENCE
        rows = rows_text(node.rows) if node.rows else _("no rows")
        if node.rows and node is not tree.root:
            rows += f" ({format_percent(node.rows / tree.root.rows, 0)})"
        footer = node.split.column if node.split and not folded else caption
        states = (_("Locked") if node.locked else "", warning, node.note)
        parts = (
            node.name,
            way_in or _("All rows"),
            f"{label} {confidence}",
            rows,
            caption,
            *states,
        )
        return cls(
            node,
            wrap(branch, WIDTH - 12, SMALL + 1, 4),
            wrap(node.name, INNER, SMALL, 2, True),
            wrap(label, room, LARGE, 3, True),
            confidence,
            [share for _class, _rows, share in tree.target.mix(node)],
            rows,
            wrap(footer, INNER, SMALL + 1, 4, True),
            folded,
            bool(warning),
            " · ".join(filter(None, parts)),
            wide_label,
            finding,
        )

    @property
    def top(self) -> float:
        """Where the card begins, below its branch."""
        return self.drop + (_height(self.branch, SMALL + 1) + 6 + STEM if self.branch else 0)

    @property
    def _footer_top(self) -> float:
        text = _height(self.name, SMALL) + _height(self.label, LARGE) + SMALL * svg.LINE_HEIGHT
        return self.top + text + BAR + 22

    @property
    def height(self) -> float:
        return self._footer_top + (_height(self.footer, SMALL + 1) + 11 if self.footer else 0)

    def paint(self, lit: bool) -> str:
        return self._branch() + self._frame(lit) + self._body() + self._footer() + self._badges()

    def _branch(self) -> str:
        if not self.branch:
            return ""
        width = max(max(text_width(line, SMALL + 1) for line in self.branch) + 12, 30)
        pill = svg.element(
            "rect", x=(WIDTH - width) / 2, y=self.drop, width=width, rx=9,
            height=self.top - self.drop - STEM, fill=SHADE, stroke=RULE, class_="pill",
        )  # fmt: skip
        return pill + svg.text(self.branch, WIDTH / 2, self.drop + 3, SMALL + 1, anchor="middle")

    def _frame(self, lit: bool) -> str:
        def sheet(offset: float, kind: str, **paint: svg.Attribute) -> str:
            return svg.element(
                "rect", x=offset, y=self.top + offset, width=WIDTH, height=self.height - self.top,
                rx=7, class_=kind, **paint,
            )  # fmt: skip

        paper = {"fill": svg.PAPER, "stroke": BORDER}
        stack = [sheet(offset, "sheet", **paper) for offset in (7, 3.5) if self.folded]
        outline = {"stroke": ACCENT, "stroke_width": "3"} if lit else {}
        dashes = None if self.node.rows else "4 3"
        card = sheet(0, "face", **(paper | outline), stroke_dasharray=dashes)
        tint = ""
        if self.finding:
            tint = sheet(0, "tint", fill=shading.COLOUR, fill_opacity=self.shade)
        elif self.node.split is None and self.node.rows:
            tint = sheet(0, "tint", fill=class_colour(self.node.label), fill_opacity=0.12)
        return "".join(stack) + card + tint

    @property
    def _quiet(self) -> bool:
        """Whether lesser text is grey, which is too faint on a shaded card."""
        return self.finding is None

    def _body(self) -> str:
        y = self.top + 7
        parts = [svg.text(self.name, PADDING, y, SMALL, bold=True, muted=self._quiet)]
        y += _height(self.name, SMALL)
        x = PADDING
        if not self.finding:
            colour = class_colour(self.node.label)
            parts.append(svg.element("circle", cx=x + 4.5, cy=y + 8, r=4.5, fill=colour))
            x += _SWATCH
        parts.append(svg.text(self.label, x, y, LARGE, bold=True))
        label_top = y
        y += _height(self.label, LARGE) + 4
        figure_top = y - 4 if self.wide_label else label_top + 1
        parts += [
            svg.text([self.confidence], WIDTH - PADDING, figure_top, SMALL + 1, anchor="end"),
            self._bar(y, INNER - _CONFIDENCE * self.wide_label),
        ]
        y += BAR + 5
        parts.append(svg.text([self.rows], PADDING, y, SMALL, muted=self._quiet))
        return "".join(parts)

    def _bar(self, y: float, length: float) -> str:
        def strip(width: float, **paint: svg.Attribute) -> str:
            return svg.element("rect", x=PADDING, y=y, width=width, height=BAR, **paint)

        if not self.node.rows:
            return strip(length, fill=SHADE, class_="pill")
        if self.finding:
            track = strip(length, fill=SHADE, stroke=RULE, class_="pill")
            return track + strip(length * self.finding.value, fill=ACCENT, class_="rate")
        parts, x = [], float(PADDING)
        for index, share in enumerate(self.shares):
            width = length * share
            if width >= 0.2:
                parts.append(
                    svg.element("rect", x=x, y=y, width=width, height=BAR, fill=class_colour(index))
                )
            x += width
        return "".join(parts)

    def _footer(self) -> str:
        if not self.footer:
            return ""
        y = self._footer_top
        splits = self.node.split is not None and not self.folded
        return svg.element(
            "path", d=f"M1 {y:.1f}H{WIDTH - 1}", stroke=RULE, class_="line"
        ) + svg.text(
            self.footer, WIDTH / 2, y + 4, SMALL + 1, anchor="middle", bold=splits,
            muted=self._quiet and not splits,
        )  # fmt: skip

    def _badges(self) -> str:
        shown = (
            (self.warned, _WARNING, WARNING, "warned"),
            (self.node.locked, _LOCK, ACCENT, "locked"),
            (self.node.label_fixed, _CHOSEN, INK, "chosen"),
            (self.node.note, _NOTE, MUTED, "noted"),
        )
        badges = [badge[1:] for badge in shown if badge[0]]
        # Two at each corner, clear of the branch in the middle.
        places = (WIDTH - 3, 3, WIDTH - 23, 23)
        return "".join(
            svg.element(
                "g",
                svg.element("circle", cx=6, cy=6, r=9, fill=svg.PAPER),
                svg.element("path", d=shape, fill="none", stroke_linejoin="round"),
                transform=f"translate({x - 6} {self.top - 8:.1f})",
                stroke=colour,
                stroke_width=1.2,
                class_=f"badge-{kind} mark",
            )
            for x, (shape, colour, kind) in zip(places, badges, strict=False)
        )
