"""The one scale on which a tree's cards are shaded, by their rate or their mean."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from treeweb.engine.exports.palette import on_paper
from treeweb.engine.i18n import format_percent
from treeweb.engine.i18n import gettext as _
from treeweb.engine.trees.target import Target
from treeweb.engine.trees.tree import Tree

COLOUR = "#3f97ab"
# Up to this opacity, text keeps a contrast of 4.5 on a light card and on a dark one.
STRONGEST = 0.65
_STEPS = 4


class Step(NamedTuple):
    """One swatch of the legend."""

    label: str
    opacity: float

    @property
    def on_paper(self) -> str:
        return on_paper(COLOUR, self.opacity)


@dataclass(frozen=True)
class Scale:
    """`marks` rise from the palest value to the darkest. A card's bar lies within `extent`."""

    target: Target
    marks: tuple[float, ...]
    extent: tuple[float, float]

    @classmethod
    def of(cls, tree: Tree) -> Scale | None:
        """None for a tree that is coloured by class."""
        target = tree.target
        if not target.ranks:
            return None
        leaves = [leaf for leaf in tree.leaves if leaf.rows] or [tree.root]
        values = sorted(set(map(target.value, leaves)))
        if target.is_share:
            return cls(target, (0.0, values[-1] or 1.0), (0.0, 1.0))
        ends = [end for node in (tree.root, *leaves) for end in target.span(node)]
        return cls(target, tuple(values), (min(ends), max(ends)))

    @property
    def title(self) -> str:
        return self.target.value_title

    @property
    def notes(self) -> list[str]:
        """What the cards show that they have no room to name."""
        if self.target.is_share:
            return [_("× is lift: times the overall rate")]
        whole = self.target.finding(self.target.whole)
        lift = [_("× is times the overall mean")] if whole and whole.lift is not None else []
        return [*lift, _("The bar spans the middle 8 rows in 10")]

    @cached_property
    def _opacities(self) -> list[float]:
        """Half by value and half by rank, so that one huge mean does not leave the rest blank."""
        low, high, last = self.marks[0], self.marks[-1], len(self.marks) - 1
        if not last:
            return [STRONGEST / 2]
        return [
            STRONGEST * ((mark - low) / (high - low) + rank / last) / 2
            for rank, mark in enumerate(self.marks)
        ]

    def opacity(self, value: float) -> float:
        return _interpolated(value, self.marks, self._opacities)

    def place(self, value: float) -> float:
        """Where a value lies along a card's bar, from 0 to 1."""
        return _interpolated(value, self.extent, (0.0, 1.0))

    @property
    def steps(self) -> list[Step]:
        opacities = (STRONGEST * step / _STEPS for step in range(_STEPS + 1))
        values = (_interpolated(opacity, self._opacities, self.marks) for opacity in opacities)
        return [Step(self._label(value), self.opacity(value)) for value in dict.fromkeys(values)]

    def _label(self, value: float) -> str:
        if self.target.is_share:
            return format_percent(value, 0 if self.marks[-1] >= 0.1 else 1)
        return self.target.value_text(value)


def _interpolated(x: float, xs: Sequence[float], ys: Sequence[float]) -> float:
    """Along straight lines between the points, and level beyond the ends."""
    after = bisect_right(xs, x)
    if after in (0, len(xs)):
        return ys[-1 if after else 0]
    share = (x - xs[after - 1]) / (xs[after] - xs[after - 1])
    return ys[after - 1] + share * (ys[after] - ys[after - 1])
