"""Then against now: how each segment of a refreshed tree changed, and why the whole did."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

import msgspec
lazy from scipy.special import stdtr

from treeweb.engine.rules.extraction import rule_numbers, tree_rules
from treeweb.engine.splits.totals import Totals, added
from treeweb.engine.tables.conditions import Condition
from treeweb.engine.trees.aims import rarest
from treeweb.engine.trees.earlier import EarlierNode, checksum
from treeweb.engine.trees.fitting.losses import refuse_unknown_class
from treeweb.engine.trees.target import Target
from treeweb.engine.trees.target.base import FEWEST_CASES
from treeweb.engine.trees.tree import Node, Tree

# The chance that any segment at all is marked as changed when none has.
RISK = 0.05
# The usual limits of the stability index.
SHIFTED, SHIFTED_MUCH = 0.1, 0.25
# A part of the change is named if it is among the largest few, and this share of them all.
MOST_PARTS, SMALLEST_PART = 5, 0.05


class Side(NamedTuple):
    """A segment then or now. `value` is None where it has no rows."""

    totals: Totals
    share: float
    value: float | None

    @property
    def rows(self) -> int:
        return self.totals.rows


@dataclass(frozen=True)
class SegmentChange:
    """`numbers` are the rules that it holds: several where it was split after the refresh.

    `mix` and `within` are its terms of the whole change. `value_moved` and `share_moved` say which
    changes are beyond chance.
    """

    numbers: tuple[int, ...]
    name: str
    conditions: tuple[Condition, ...]
    then: Side
    now: Side
    mix: float = 0.0
    within: float = 0.0
    value_moved: bool = False
    share_moved: bool = False

    @property
    def difference(self) -> float | None:
        then, now = self.then.value, self.now.value
        return None if then is None or now is None else now - then


class Part(NamedTuple):
    """A step of the waterfall. Without a segment, it is all the rest of its kind."""

    kind: Literal["mix", "within"]
    amount: float
    segment: SegmentChange | None = None


@dataclass(frozen=True, eq=False)
class Change:
    """`target` gives the values their meaning. Both sides count training and set-aside rows."""

    tree: Tree
    target: Target
    whole: SegmentChange
    segments: tuple[SegmentChange, ...]

    @property
    def then(self) -> float:
        return self.target.value(self.whole.then.totals)

    @property
    def now(self) -> float:
        return self.target.value(self.whole.now.totals)

    @property
    def mix(self) -> float:
        """The part that comes from segments growing or shrinking."""
        return math.fsum(segment.mix for segment in self.segments)

    @property
    def within(self) -> float:
        return math.fsum(segment.within for segment in self.segments)

    @cached_property
    def within_moved(self) -> bool:
        """Whether the changes within the segments, taken together, are beyond chance."""
        variance = math.fsum(
            ((s.then.share + s.now.share) / 2) ** 2 * self.target.value_variance(side.totals)
            for s in self.segments
            if s.difference is not None
            for side in (s.then, s.now)
        )
        sides = self.whole.then, self.whole.now
        size = min(self.target.effective_size(side.totals) for side in sides)
        return _is_beyond(self.within, variance, size, RISK)

    @cached_property
    def stability(self) -> float:
        """The population stability index. An empty side counts as half a row."""
        least = [0.5 / side.rows for side in (self.whole.then, self.whole.now)]
        sides = ((s.then, s.now) for s in self.segments if s.then.rows or s.now.rows)
        shares = ((then.share or least[0], now.share or least[1]) for then, now in sides)
        return math.fsum((now - then) * math.log(now / then) for then, now in shares)

    @cached_property
    def parts(self) -> list[Part]:
        """From then to now: the large parts by size, and then the rest."""
        terms = [Part("mix", s.mix, s) for s in self.segments]
        terms += [Part("within", s.within, s) for s in self.segments]
        least = SMALLEST_PART * sum(abs(term.amount) for term in terms)
        terms.sort(key=lambda term: -abs(term.amount))
        large = [term for term in terms[:MOST_PARTS] if abs(term.amount) > least]
        rest = [
            Part(kind, math.fsum(t.amount for t in terms[len(large) :] if t.kind == kind))
            for kind in ("mix", "within")
        ]
        return large + [part for part in rest if abs(part.amount) > 1e-9 * least]

    def as_json(self) -> dict[str, object]:
        def side(each: Side) -> dict[str, float | None]:
            weight = self.target.weight(each.totals)
            figures = {"rows": each.rows, "value": each.value, "share": each.share}
            return figures if weight is None else figures | {"weight": weight}

        rules = [
            {
                "number": s.numbers[0],
                "then": side(s.then),
                "now": side(s.now),
                "beyond_chance": s.value_moved,
            }
            for s in self.segments
        ]
        whole = {"then": self.then, "now": self.now, "mix": self.mix, "within": self.within}
        return whole | {"stability": self.stability, "outcome": self.target.outcome, "rules": rules}


def followed_target(tree: Tree, outcome: str | None = None) -> Target:
    """A tree that names the class is followed by the rate of one: `outcome`, or the rarest."""
    if not tree.classes or (tree.target.ranks and outcome is None):
        return tree.target
    label = outcome or rarest(tree.classes, tree.root.sums)
    refuse_unknown_class(label, tree.classes)
    settings = tree.settings.looking_for(label)
    return msgspec.structs.replace(tree, settings=settings).target


def change_of(tree: Tree, outcome: str | None = None) -> Change | None:
    """None for a tree that was never refreshed."""
    if tree.earlier is None:
        return None
    earlier, numbers = tree.earlier.nodes, rule_numbers(tree)
    root = earlier[tree.root.id].totals, tree.root.train + tree.root.aside
    if outcome is None and not tree.target.ranks and len(tree.classes) > 2:
        outcome = _most_changed_class(tree, *root)
    target = followed_target(tree, outcome)

    def compared(ids: Sequence[int], name: str, path: tuple[Condition, ...]) -> SegmentChange:
        below = {numbers[n.id] for id in ids for n in tree.subtree(id) if not n.children}
        then = added(earlier[id].totals for id in ids)
        now = added(tree.by_id[id].train + tree.by_id[id].aside for id in ids)
        before, after = (
            Side(each, target.share(each, whole), target.value(each) if each.rows else None)
            for each, whole in zip((then, now), root, strict=True)
        )
        return SegmentChange(tuple(sorted(below)), name, path, before, after)

    whole = compared([tree.root.id], "", ())
    rules = tree_rules(_unedited(tree, earlier)).rules
    segments = [compared(rule.nodes, rule.name, rule.conditions) for rule in rules]
    middle = sum(map(target.value, root)) / 2
    judged = (_judged(_parted(s, middle), target, root, RISK / len(segments)) for s in segments)
    return Change(tree, target, _judged(whole, target, root, RISK), tuple(judged))


def _most_changed_class(tree: Tree, then: Totals, now: Totals) -> str:
    gaps = [
        abs(a / sum(then.sums) - b / sum(now.sums))
        for a, b in zip(then.sums, now.sums, strict=True)
    ]
    return tree.classes[gaps.index(max(gaps))]


def _unedited(tree: Tree, earlier: dict[int, EarlierNode]) -> Tree:
    """The tree down to the splits that were edited since, below which it has no past."""
    nodes: list[Node] = []
    reached = {tree.root.id}
    for node in tree.nodes:
        if node.id in reached:
            is_same = checksum(node.split) == earlier[node.id].split
            if not (is_same and all(child in earlier for child in node.children)):
                node = msgspec.structs.replace(node, split=None, children=())
            nodes.append(node)
            reached.update(node.children)
    return msgspec.structs.replace(tree, nodes=tuple(nodes))


def _parted(segment: SegmentChange, middle: float) -> SegmentChange:
    """Mix is measured from the `middle` value of all rows. That leaves its sum as it is, and makes
    the growth of a segment with a low value count as a fall."""
    then, now = segment.then, segment.now
    values = [side.value for side in (then, now) if side.value is not None] or [middle]
    mix = (now.share - then.share) * ((values[0] + values[-1]) / 2 - middle)
    return replace(segment, mix=mix, within=(values[-1] - values[0]) * (then.share + now.share) / 2)


def _judged(
    segment: SegmentChange, target: Target, wholes: tuple[Totals, Totals], risk: float
) -> SegmentChange:
    sides = segment.then.totals, segment.now.totals
    sizes = [target.effective_size(whole) for whole in wholes]
    pooled = (segment.then.share * sizes[0] + segment.now.share * sizes[1]) / sum(sizes)
    variance = pooled * (1 - pooled) * (1 / sizes[0] + 1 / sizes[1])
    share_moved = _is_beyond(segment.now.share - segment.then.share, variance, sum(sizes), risk)
    value_moved = min(map(target.cases, sides)) >= FEWEST_CASES and _is_beyond(
        segment.difference or 0,
        sum(map(target.value_variance, sides)),
        min(map(target.effective_size, sides)),
        risk,
    )
    return replace(segment, value_moved=value_moved, share_moved=share_moved)


def _is_beyond(difference: float, variance: float, size: float, risk: float) -> bool:
    if variance <= 0:
        return abs(difference) > 1e-12
    return bool(2 * stdtr(max(size - 1, 1), -abs(difference) / math.sqrt(variance)) < risk)
