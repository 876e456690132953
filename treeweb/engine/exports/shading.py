"""The one scale on which a tree of rates is shaded: from no outcome to its highest rate."""

from dataclasses import dataclass
from typing import NamedTuple

from treeweb.engine.i18n import format_percent
from treeweb.engine.i18n import gettext as _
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
        """The colour that results on white."""
        channels = (255 + (full - 255) * self.opacity for full in bytes.fromhex(COLOUR[1:]))
        return "#" + bytes(map(round, channels)).hex()


@dataclass(frozen=True)
class RateScale:
    target: str
    outcome: str
    highest: float

    @classmethod
    def of(cls, tree: Tree) -> RateScale | None:
        """None for a tree that is coloured by class."""
        found = [each for leaf in tree.leaves if (each := tree.target.finding(leaf))]
        if not found:
            return None
        return cls(
            tree.target.name, tree.target.outcome or "", max(each.value for each in found) or 1.0
        )

    @property
    def title(self) -> str:
        return _("%(target)s: rate of “%(outcome)s”") % {
            "target": self.target,
            "outcome": self.outcome,
        }

    def opacity(self, rate: float) -> float:
        return STRONGEST * rate / self.highest

    @property
    def steps(self) -> list[Step]:
        rates = (self.highest * step / _STEPS for step in range(_STEPS + 1))
        decimals = 0 if self.highest >= 0.1 else 1
        return [Step(format_percent(rate, decimals), self.opacity(rate)) for rate in rates]
