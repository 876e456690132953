"""How the best policy and its value respond to one input at a time."""

import math
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

import numpy as np

from treeweb.engine.decisions.modelling.figures import Figures
from treeweb.engine.decisions.sensitivity.coupling import Coupling
from treeweb.engine.decisions.sensitivity.inputs import Input, Variation, model_inputs
from treeweb.engine.decisions.solving.evaluation import option_positions, solve
from treeweb.engine.decisions.solving.rollback import follow
from treeweb.engine.errors import InputError
from treeweb.engine.progress import Progress, no_progress, stage

STEPS = 60
MAX_FLIPS = 40
MAX_LINES = 8
# Node visits allowed for locating flips; one takes about 50 rollbacks.
_FLIP_BUDGET = 3_000_000


class Point(NamedTuple):
    """The model at one value of the input: each option's score, and the branches chosen."""

    at: float
    scores: list[float]
    score: float
    policy: tuple[int, ...] = ()


class Flip(NamedTuple):
    """The branches chosen just below the value, and those that replace them above it."""

    at: float
    score: float
    below: list[int]
    above: list[int]


@dataclass(frozen=True)
class Sensitivity:
    """The points have scores for the `options` alone: those that win or come closest.

    With `first_choice_only`, later decisions flip too often to list and are passed over.
    """

    varied: Input
    criterion: str
    options: list[int]
    points: list[Point]
    flips: list[Flip]
    first_choice_only: bool


class Swing(NamedTuple):
    """One bar of the tornado: the best policy's value at both ends of an input's range."""

    varied: Input
    low: Point
    high: Point
    changes_choice: bool

    @property
    def size(self) -> float:
        return abs(self.high.score - self.low.score)


def _point(variation: Variation, at: float) -> Point | None:
    if (figures := variation.at(at)) is None:
        return None
    solution = solve(figures, variation.criterion)
    model, sign = figures.model, figures.sign
    scores = [
        sign * (solution.scores[start] + (figures.gains[0] if start else 0))
        for start in option_positions(model)
    ]
    policy = tuple(solution.best[p][0] for p in follow(figures, solution) if p in solution.best)
    return Point(at, scores, sign * solution.scores[0], policy)


def _reach(variation: Variation, wanted: float) -> float:
    """The value nearest to `wanted`, from the input's own side, at which the model makes sense."""
    good = variation.varied.base
    if good is None or variation.at(wanted) is not None:
        return wanted
    for _ in range(60):
        middle = (good + wanted) / 2
        good, wanted = (good, middle) if variation.at(middle) is None else (middle, wanted)
    tidy = round(good, 9)
    return good if variation.at(tidy) is None else tidy


def _scale(variation: Variation) -> float:
    """The size of an input, of which ranges are shares.

    For an input of 0, it is what moves a probability by 1 or a payoff by the model's middling one.
    """
    figures, step = variation.figures, 1e-4
    if variation.varied.base:
        return abs(variation.varied.base)
    moved = variation.at(step) or variation.at(-step)
    if moved is None or variation.varied.is_chance:
        return 1.0
    usual = median_low([abs(gain) for gain in figures.gains if gain] or [1.0])
    effect = max(
        np.abs(np.subtract(moved.gains, figures.gains)).max() / usual,
        np.abs(np.subtract(moved.probabilities, figures.probabilities)).max(),
    )
    return float(f"{step / effect:.2g}") if effect else 1.0


def _default_range(variation: Variation) -> tuple[float, float]:
    """Wide enough that a flip nearby is in view."""
    varied = variation.varied
    largest = max(map(abs, variation.figures.gains)) or 1.0
    base = varied.base or 0.0
    if varied.kind == "tolerance":
        scale = 10.0 ** math.ceil(math.log10(largest))
        near, far = min(scale / 1000, abs(base) or math.inf), max(scale * 100, abs(base))
        return (near, far) if varied.index else (-far, -near)
    if varied.kind == "weight":
        return 0.0, max(3.0, 2 * base)
    span = 2 * _scale(variation)
    low, high = (0.0, 1.0) if varied.is_chance else (base - span, base + span)
    return (low if varied.low is None else varied.low, high if varied.high is None else varied.high)


def one_way(
    figures: Figures,
    varied: Input,
    low: float | None = None,
    high: float | None = None,
    progress: Progress = no_progress,
) -> Sensitivity:
    """Flips are narrowed down by bisection to ten digits.

    Where values are linear in the input, a policy that is best at two points is best between them,
    so none is missed. Otherwise one could be, if it came and went within one of the steps.
    """
    variation = Variation(figures, varied)
    usual_low, usual_high = _default_range(variation)
    low, high = usual_low if low is None else low, usual_high if high is None else high
    if varied.kind == "tolerance" and low * high <= 0:
        raise InputError("A range of risk tolerances must lie on one side of 0.")
    if not (low := _reach(variation, low)) < (high := _reach(variation, high)):
        raise InputError(
            "The range must run from a lower to a higher value that the input can have."
        )
    space = np.geomspace if varied.kind == "tolerance" else np.linspace
    points = []
    for step, at in enumerate(space(low, high, STEPS + 1).tolist()):
        progress(0.3 * step / STEPS)
        if point := _point(variation, at):
            points.append(point)
    if len(points) < 2:
        raise InputError("The model has no result in this range. Choose one nearer to its value.")

    limit = max(4, min(MAX_FLIPS, _FLIP_BUDGET // (50 * len(figures.gains))))
    flips = _flips(variation, points, None, limit, stage(progress, 0.3, 0.8))
    first_choice_only = flips is None
    if flips is None:
        flips = _flips(variation, points, 1, MAX_FLIPS, stage(progress, 0.8, 1))
    if flips is None:
        raise InputError("The best choice changes too often in this range. Choose a narrower one.")
    lines = _closest_options(points)
    points = [Point(p.at, [p.scores[line] for line in lines], p.score) for p in points]
    options = [option_positions(figures.model)[line] for line in lines]
    return Sensitivity(varied, variation.criterion, options, points, flips, first_choice_only)


def _closest_options(points: list[Point]) -> list[int]:
    gaps = np.array([np.abs(np.array(point.scores) - point.score) for point in points])
    return sorted(np.argsort(gaps.min(axis=0), kind="stable")[:MAX_LINES].tolist())


def _flips(
    variation: Variation, points: list[Point], depth: int | None, limit: int, progress: Progress
) -> list[Flip] | None:
    """Where the first `depth` choices of the policy change; None if more than `limit` times."""
    low, high = points[0].at, points[-1].at
    floor = 0 if variation.varied.kind == "tolerance" else 1e-15 * (high - low)
    pending = [(a, b) for a, b in pairwise(points) if a.policy[:depth] != b.policy[:depth]][::-1]
    flips: list[Flip] = []
    while pending:
        if len(flips) + len(pending) > limit:
            return None
        progress(len(flips) / (len(flips) + len(pending)))
        left, right = pending.pop()
        is_wide = right.at - left.at > max(floor, 1e-14 * abs(left.at))
        if is_wide and (middle := _point(variation, (left.at + right.at) / 2)):
            halves = [(middle, right), (left, middle)]
            pending += [(a, b) for a, b in halves if a.policy[:depth] != b.policy[:depth]]
            continue
        at = round(right.at, -math.ceil(math.log10(100 * floor))) if floor else right.at
        at = float(f"{at:z.10g}")
        below, above = list(left.policy[:depth]), list(right.policy[:depth])
        # Several decisions that flip at one value are one flip.
        if flips and flips[-1].at == at:
            below = flips.pop().below
        flips.append(Flip(at, right.score, below, above))
    # A tie at the very end of the range, such as at a probability of 0, flips nothing inside it.
    inside = (flip for flip in flips if low + 1e3 * floor < flip.at < high - 1e3 * floor)
    return [flip for flip in map(_differences, inside) if flip.below and flip.above]


def _differences(flip: Flip) -> Flip:
    kept = set(flip.below) & set(flip.above)
    return flip._replace(
        below=[branch for branch in flip.below if branch not in kept],
        above=[branch for branch in flip.above if branch not in kept],
    )


def tornado(figures: Figures, share: float = 0.2, progress: Progress = no_progress) -> list[Swing]:
    """Each input between its own bounds, or else that share below and above it. Widest first."""
    inputs, coupling = model_inputs(figures), Coupling(figures)
    chosen = set(solve(figures, figures.model.criterion).best.get(0, ()))
    swings = []
    for done, varied in enumerate(inputs):
        progress(done / len(inputs))
        variation, base = Variation(figures, varied, coupling), varied.base or 0.0
        span = share * _scale(variation)
        low = base - span if varied.low is None else varied.low
        high = base + span if varied.high is None else varied.high
        (first, at_low), (last, at_high) = (_end(variation, end) for end in (low, high))
        changes = bool(chosen) and (chosen.isdisjoint(at_low) or chosen.isdisjoint(at_high))
        swings.append(Swing(varied, first, last, changes))
    return sorted(swings, key=lambda swing: -swing.size)


def _end(variation: Variation, wanted: float) -> tuple[Point, list[int]]:
    """One end of a bar, and the first choices that are best there."""
    at = _reach(variation, wanted)
    figures = variation.at(at) or variation.figures
    solution = solve(figures, variation.criterion)
    return Point(at, [], figures.sign * solution.scores[0]), solution.best.get(0, [])
