"""Which chance nodes are one event in the world. What the options are called plays no part.

Nodes with the same name are one event, unless one follows the other. Nodes without a name are
judged by their outcomes and odds: see `_is_one_event`.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from treeweb.engine.decisions.modelling.figures import Figures
from treeweb.engine.decisions.modelling.model import Model
from treeweb.engine.decisions.modelling.naming import branch_name
from treeweb.engine.errors import InputError
from treeweb.engine.tables.values import spelling_key


@dataclass(frozen=True, eq=False)
class Event:
    """`branches[node][k]` is the node's branch for outcome k, and `chances[node][k]` its odds."""

    name: str
    branches: dict[int, list[int]]
    chances: dict[int, tuple[float, ...]]

    @property
    def first(self) -> int:
        return next(iter(self.branches))

    @property
    def size(self) -> int:
        return len(self.branches[self.first])

    @property
    def varies(self) -> bool:
        return len({rounded(chances) for chances in self.chances.values()}) > 1


class _Chance(NamedTuple):
    """A chance node, with its outcomes in alphabetical order.

    `kin` is its name, or else its outcomes, and `turn` counts the nodes of that kin above it.
    `history` is equal for nodes that come after the same outcomes.
    """

    kin: str | tuple[str, ...]
    turn: int
    outcomes: tuple[str, ...]
    odds: tuple[float, ...]
    position: int
    branches: list[int]
    history: int
    follows: int | None


def rounded(amounts: Iterable[float]) -> tuple[float, ...]:
    return tuple(round(amount, 9) for amount in amounts)


def find_events(figures: Figures) -> tuple[list[Event], list[InputError]]:
    """The events, in an order that the options' order does not change, and what is left in doubt.

    Nodes in doubt are separate events. Whether an event's odds fit together is not checked here.
    """
    model, groups = figures.model, defaultdict(list)
    chances = _chance_nodes(figures)
    followed = {chance.follows for chance in chances}
    for chance in chances:
        groups[chance.kin, chance.turn].append(chance)
    parts, doubts = [], []
    for (kin, turn), group in groups.items():
        if isinstance(kin, str):
            is_one = len({chance.outcomes for chance in group}) == 1
            if not is_one:
                doubts.append(_other_outcomes(_name(model, group)))
        else:
            is_one = _is_one_event(figures, group)
            # A test whose results have the event's own words stands where a first turn would.
            skips_a_turn = any(c.position not in followed for c in groups.get((kin, turn - 1), ()))
            if _may_follow_a_test(model, group, is_one, skips_a_turn):
                doubts.append(_unclear(_name(model, group)))
        parts += [group] if is_one else [[chance] for chance in group]
    parts.sort(key=lambda part: sorted((str(c.kin), c.turn, c.odds) for c in part))
    return [_event(figures, part) for part in parts], doubts


def ways_to(model: Model, positions: Iterable[int]) -> Counter[int]:
    """For each node above any of these, how many of its branches lead to one."""
    ways: Counter[int] = Counter()
    for position in positions:
        while position:
            position = model.parents[position]
            ways[position] += 1
            if ways[position] > 1:
                break
    return ways


def _chance_nodes(figures: Figures) -> list[_Chance]:
    """Those that can be reached and have more than one outcome, depth first."""
    model, found = figures.model, []
    histories: dict[object, int] = {}
    on_path: dict[object, list[int]] = defaultdict(list)
    # A node to enter with its history, or the chance whose subtree has just been left.
    pending: list[_Chance | tuple[int, int]] = [(0, -1)]
    while pending:
        if isinstance(step := pending.pop(), _Chance):
            on_path[step.kin].pop()
            continue
        position, history = step
        after = dict.fromkeys(model.children[position], history)
        if model.kinds[position] == "chance" and len(after) > 1:
            labels = {child: spelling_key(model.nodes[child].label) for child in after}
            branches = sorted(after, key=labels.__getitem__)
            outcomes = tuple(labels[child] for child in branches)
            kin = spelling_key(model.nodes[position].name) or outcomes
            odds = rounded(figures.probabilities[child] for child in branches)
            turn, follows = len(on_path[kin]), next(reversed(on_path[kin]), None)
            found.append(_Chance(kin, turn, outcomes, odds, position, branches, history, follows))
            on_path[kin].append(position)
            pending.append(found[-1])
            kind = histories.setdefault((history, kin), len(histories))
            for index, child in enumerate(branches):
                after[child] = histories.setdefault((kind, index), len(histories))
        pending += [(c, after[c]) for c in reversed(after) if figures.probabilities[c] > 0]
    return found


def _forks(model: Model, ways: Counter[int]) -> list[int]:
    """The chance nodes of which several outcomes lead on."""
    return [p for p, count in ways.items() if count > 1 and model.kinds[p] == "chance"]


def _is_one_event(figures: Figures, group: list[_Chance]) -> bool:
    """For unnamed nodes with the same outcomes.

    With the same odds they are one event, as in a payoff table. Odds that differ after the same
    history show that the outcomes are mere words, like "gain" and "loss". Odds that differ with
    the history are one event's if they follow several results of a test, or the stakes are equal.
    """
    outcomes = group[0].outcomes
    if not all(outcomes) or len(set(outcomes)) < len(outcomes):
        return False
    if len({chance.odds for chance in group}) == 1:
        return True
    if len({(c.history, c.odds) for c in group}) > len({chance.history for chance in group}):
        return False
    gains, model = figures.gains, figures.model
    stakes = {rounded(gains[b] - gains[c.branches[0]] for b in c.branches) for c in group}
    has_equal_stakes = len(stakes) == 1 and any(stakes.pop())
    return has_equal_stakes or bool(_forks(model, ways_to(model, (c.position for c in group))))


def _may_follow_a_test(
    model: Model, group: list[_Chance], is_one: bool, skips_a_turn: bool
) -> bool:
    """Whether nodes with odds that depend on a result have a like one, which was not matched to
    them, under another option. Taken as separate, they would count the same luck twice."""
    if (is_one and not skips_a_turn) or len({chance.odds for chance in group}) == 1:
        return False
    ways = ways_to(model, (chance.position for chance in group))
    forks = _forks(model, ways)
    if skips_a_turn:
        return bool(forks)
    return any(ways[p] > 1 and model.kinds[p] == "decision" for p in ways_to(model, forks))


def _name(model: Model, group: list[_Chance]) -> str:
    position = group[0].position
    outcomes = (branch_name(model, child) for child in model.children[position])
    return model.nodes[position].name or " / ".join(outcomes)


def _event(figures: Figures, group: list[_Chance]) -> Event:
    """A single node without a name makes an event without one."""
    model = figures.model
    return Event(
        _name(model, group) if len(group) > 1 else model.nodes[group[0].position].name,
        {chance.position: chance.branches for chance in group},
        {c.position: tuple(figures.probabilities[b] for b in c.branches) for c in group},
    )


def _other_outcomes(name: str) -> InputError:
    return InputError(
        "The value of information is not calculated: the chance nodes named “%(name)s” list "
        "different outcomes. Give them the same outcomes, or different names.",
        name=name,
    )


def _unclear(name: str) -> InputError:
    return InputError(
        "The value of information is not calculated: it is unclear which of the chance nodes with "
        "the outcomes “%(name)s” are the same event. Name what is uncertain at each of them.",
        name=name,
    )
