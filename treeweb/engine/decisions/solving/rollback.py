"""Rolling a tree back from its ends, in one pass over the node list."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from treeweb.engine.decisions.modelling.figures import Figures
from treeweb.engine.traversal import depth_first

# Two values tie when they differ by no more than rounding in the sums behind them could explain.
TIE = 1e-13

# Probabilities, none of them 0, and values -> what that gamble is worth.
Worth = Callable[[Sequence[float], Sequence[float]], float]


@dataclass(frozen=True)
class Solution:
    """`scores[i]` is what branch i is worth: its own gain and all below it.

    `best[i]` holds the best branches of decision i. The policy takes the first; the rest tie.
    """

    scores: list[float]
    best: dict[int, list[int]]


def mean(probabilities: Sequence[float], values: Sequence[float]) -> float:
    return math.fsum(p * value for p, value in zip(probabilities, values, strict=True))


def worst(probabilities: Sequence[float], values: Sequence[float]) -> float:
    return min(values)


def certainty_equivalent(
    tolerance: float, probabilities: Sequence[float], values: Sequence[float]
) -> float:
    """−R ln E[exp(−x/R)], measured from the outcome that dominates, so nothing overflows."""
    anchor = min(values) if tolerance > 0 else max(values)
    exponents = [(anchor - value) / tolerance for value in values]
    # With a large tolerance the mean is almost 1, and only its distance from 1 has digits.
    below_one = mean(probabilities, [math.expm1(exponent) for exponent in exponents])
    if below_one > -0.5:
        return anchor - tolerance * math.log1p(below_one)
    return anchor - tolerance * math.log(mean(probabilities, [math.exp(e) for e in exponents]))


def roll_back(
    figures: Figures, worth: Worth, allowed: dict[int, list[int]] | None = None
) -> Solution:
    """`allowed` narrows the branches that some decisions may take."""
    kinds, children = figures.model.kinds, figures.model.children
    probabilities = figures.probabilities
    scores = list(figures.gains)
    magnitudes = [abs(gain) for gain in scores]
    best: dict[int, list[int]] = {}
    for position in reversed(range(len(kinds))):
        if kinds[position] == "chance":
            possible = [child for child in children[position] if probabilities[child] > 0]
            chances = [probabilities[child] for child in possible]
            below = worth(chances, [scores[child] for child in possible])
            magnitudes[position] += max(
                abs(below), mean(chances, [magnitudes[child] for child in possible])
            )
        elif kinds[position] == "decision":
            options = allowed.get(position, children[position]) if allowed else children[position]
            top = max(options, key=scores.__getitem__)
            below = scores[top]
            best[position] = [
                option
                for option in options
                if below - scores[option] <= TIE * max(magnitudes[top], magnitudes[option])
            ]
            magnitudes[position] += magnitudes[top]
        else:
            continue
        scores[position] += below
    return Solution(scores, best)


def follow(figures: Figures, solution: Solution, start: int = 0, ties: bool = False) -> list[int]:
    """The nodes that the policy can reach from `start`, depth first; with `ties`, any best one."""

    def below(position: int) -> list[int]:
        if position in solution.best:
            return solution.best[position][: None if ties else 1]
        return [c for c in figures.model.children[position] if figures.probabilities[c] > 0]

    return list(depth_first(start, below))
