"""Which of several equally good later choices the policy follows.

An option's risk depends on it, and must not depend on the order in which the choices were typed.
"""

from typing import NamedTuple

from treeweb.engine.decisions.modelling.figures import Figures
from treeweb.engine.decisions.solving.rollback import Solution, mean


class _Gamble(NamedTuple):
    mean: float
    variance: float = 0.0
    skew: float = 0.0
    worst: float = 0.0
    best: float = 0.0


def break_ties(figures: Figures, solution: Solution) -> None:
    """Put first the tied branch with the best average, and of those the least risky."""
    if all(len(tied) == 1 for position, tied in solution.best.items() if position):
        return
    model = figures.model
    gambles: dict[int, _Gamble] = {}
    for position in reversed(range(1, len(model.nodes))):
        if tied := solution.best.get(position):
            size = max(max(abs(gambles[b].worst), abs(gambles[b].best)) for b in tied) or 1.0
            ranks = {branch: _rank(gambles[branch], size) for branch in tied}
            tied.sort(key=ranks.__getitem__)
            below = gambles[tied[0]]
        elif possible := [c for c in model.children[position] if figures.probabilities[c] > 0]:
            chances = [figures.probabilities[child] for child in possible]
            below = _mix(chances, [gambles[child] for child in possible])
        else:
            below = _Gamble(0.0)
        gain = figures.gains[position]
        gambles[position] = below._replace(
            mean=below.mean + gain, worst=below.worst + gain, best=below.best + gain
        )


def _rank(gamble: _Gamble, size: float) -> list[float]:
    """Lower is better. Rounded, so that noise in one measure does not hide the next."""
    average, variance, skew, worst, best = gamble
    measures = (-average, variance / size, -skew / size / size, -worst, -best)
    return [round(measure / size, 11) for measure in measures]


def _mix(chances: list[float], parts: list[_Gamble]) -> _Gamble:
    average = mean(chances, [part.mean for part in parts])
    offsets = [(part, part.mean - average) for part in parts]
    return _Gamble(
        average,
        mean(chances, [part.variance + off**2 for part, off in offsets]),
        mean(chances, [part.skew + 3 * part.variance * off + off**3 for part, off in offsets]),
        min(part.worst for part in parts),
        max(part.best for part in parts),
    )
