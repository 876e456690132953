"""The strategy with the highest EV − λ × SD, found without listing the strategies.

The score does not roll back node by node, and strategies multiply. But as a function of a
strategy's first two moments it is convex, and falls with the second. So the winner is a corner of
the lower convex hull of those moments, and hulls do roll back: a decision takes the hull of its
branches' corners, a chance node their weighted Minkowski sum. No hull has more corners than its
subtree has ends.
"""

import math
from typing import NamedTuple

from treeweb.engine.decisions.modelling.figures import Figures
from treeweb.engine.decisions.solving.merging import Budget, merge_in_pairs
from treeweb.engine.decisions.solving.rollback import Solution
from treeweb.engine.errors import InputError

MAX_CORNERS = 1_000_000
_CLOSE = 1e-12

# The branches that a strategy takes, as nested pairs that share their parts.
Plan = int | tuple["Plan", "Plan"] | None


class _Corner(NamedTuple):
    mean: float
    variance: float
    plan: Plan

    def score(self, weight: float) -> float:
        return self.mean - weight * math.sqrt(self.variance)

    @property
    def noise(self) -> float:
        return _CLOSE * (abs(self.mean) + math.sqrt(self.variance))


# A probability, and the corners given that one of the outcomes behind it happens.
_Share = tuple[float, list[_Corner]]


def solve_risk_adjusted(figures: Figures, weight: float) -> Solution:
    winners = _winners(figures, weight)
    model = figures.model
    # A branch that the strategy above it does not take shows its own best strategy.
    best: dict[int, list[int]] = {}
    for position, kind in enumerate(model.kinds):
        starts_afresh = position == 0 or (
            figures.probabilities[position] == 0
            or position not in best.get(model.parents[position], (position,))
        )
        if starts_afresh and kind != "end":
            for branch in _branches([corner.plan for corner in winners[position]]):
                best.setdefault(model.parents[branch], []).append(branch)

    corners = [_Corner(gain, 0.0, None) for gain in figures.gains]
    for position in reversed(range(len(corners))):
        if position in best:
            below = corners[best[position][0]]
        elif model.children[position]:
            shares = [(figures.probabilities[c], [corners[c]]) for c in model.children[position]]
            below = merge_in_pairs(_mix, [share for share in shares if share[0] > 0])[1][0]
        else:
            continue
        corners[position] = below._replace(mean=below.mean + figures.gains[position])
    return Solution([corner.score(weight) for corner in corners], best)


def _winners(figures: Figures, weight: float) -> list[list[_Corner]]:
    """For each node, the best strategies of its subtree taken alone."""
    model = figures.model
    budget = Budget(
        MAX_CORNERS,
        InputError(
            "This model has too long a chain of decisions for the risk-adjusted value. "
            "Choose another criterion: risk tolerance also allows for risk."
        ),
    )
    hulls: dict[int, list[_Corner]] = {}
    winners: list[list[_Corner]] = [[] for _ in model.nodes]
    for position in reversed(range(len(model.nodes))):
        below = {child: hulls.pop(child) for child in model.children[position]}
        if model.kinds[position] == "decision":
            hull = _lower_hull(
                [_Corner(m, v, (c, plan)) for c, part in below.items() for m, v, plan in part]
            )
        elif model.kinds[position] == "chance":
            shares = [(figures.probabilities[child], part) for child, part in below.items()]
            hull = merge_in_pairs(_mix, [share for share in shares if share[0] > 0])[1]
        else:
            hull = [_Corner(0.0, 0.0, None)]
        budget.spend(len(hull))
        gain = figures.gains[position]
        hulls[position] = hull = [_Corner(m + gain, v, plan) for m, v, plan in hull]
        top = max(hull, key=lambda corner: corner.score(weight))
        bar = top.score(weight) - top.noise
        winners[position] = [c for c in reversed(hull) if c.score(weight) + c.noise >= bar]
    return winners


def _slope(left: _Corner, right: _Corner) -> float:
    """Of the second moment against the mean, written so that large means do not cancel."""
    run = right.mean - left.mean
    if run <= 0:
        return math.copysign(math.inf, right.variance - left.variance)
    return (right.variance - left.variance) / run + left.mean + right.mean


def _lower_hull(corners: list[_Corner]) -> list[_Corner]:
    hull: list[_Corner] = []
    for corner in sorted(corners, key=lambda corner: corner.mean):
        if hull and corner.mean - hull[-1].mean <= corner.noise:
            other = hull.pop()
            if abs(math.sqrt(corner.variance) - math.sqrt(other.variance)) <= corner.noise:
                corner = other._replace(plan=(other.plan, corner.plan))
            elif other.variance < corner.variance:
                corner = other
        while len(hull) > 1 and _slope(hull[-2], hull[-1]) > _slope(hull[-1], corner):
            hull.pop()
        hull.append(corner)
    return hull


def _mix(first: _Share, second: _Share) -> _Share:
    """The Minkowski sum: walk both hulls, always along the edge that is less steep."""
    (p, left), (q, right) = first, second
    a, b = p / (p + q), q / (p + q)
    hull, i, j = [], 0, 0
    while True:
        x, y = left[i], right[j]
        variance = a * x.variance + b * y.variance + a * b * (x.mean - y.mean) ** 2
        hull.append(_Corner(a * x.mean + b * y.mean, variance, (x.plan, y.plan)))
        left_done, right_done = i + 1 == len(left), j + 1 == len(right)
        if left_done and right_done:
            return p + q, hull
        if right_done or (not left_done and _slope(x, left[i + 1]) <= _slope(y, right[j + 1])):
            i += 1
        else:
            j += 1


def _branches(plans: list[Plan]) -> list[int]:
    """The branches that the plans take, those of the first plan first."""
    taken: dict[int, None] = {}
    seen: set[int] = set()
    pending = plans[::-1]
    while pending:
        plan = pending.pop()
        if isinstance(plan, int):
            taken[plan] = None
        elif plan is not None and id(plan) not in seen:
            seen.add(id(plan))
            pending.extend(reversed(plan))
    return list(taken)
