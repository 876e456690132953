"""Impurity times weight, here called cost. A split's gain is the fall in cost."""

import math

import numpy as np

from treeweb.engine.compiling import inlined
from treeweb.engine.splits.kernels.layout import Mix

_TABLE_SIZE = 1 << 14
_X_LOG_X = np.arange(_TABLE_SIZE) * np.log2(np.maximum(np.arange(_TABLE_SIZE), 1))

# Gains closer than this share of the node's weight are tied; the rest is rounding.
TIE = 1e-11


@inlined
def x_log_x(x: float) -> float:
    whole = np.int64(x)
    if whole == x and whole < _TABLE_SIZE:
        return _X_LOG_X[np.uint64(whole)]
    return x * math.log2(x) if x > 0 else 0.0


@inlined
def term(weight: float, entropy: bool) -> float:
    """One class's part in the cost."""
    return x_log_x(weight) if entropy else weight * weight


@inlined
def cost(weight: float, terms: float, entropy: bool) -> float:
    return x_log_x(weight) - terms if entropy else weight - terms / max(weight, 1e-300)


@inlined
def pair_cost(first: float, second: float, entropy: bool) -> float:
    return cost(first + second, term(first, entropy) + term(second, entropy), entropy)


@inlined
def cost_of(counts: np.ndarray, mix: Mix, classes: int, entropy: bool) -> float:
    weight = terms = 0.0
    for c in range(classes):
        part = counts[c] * mix.weights[c]
        weight += part
        terms += term(part, entropy)
    return cost(weight, terms, entropy)


@inlined
def cost_of_rest(counts: np.ndarray, mix: Mix, classes: int, entropy: bool) -> float:
    """The cost of the node's rows that are not among these."""
    weight = terms = 0.0
    for c in range(classes):
        part = (mix.totals[c] - counts[c]) * mix.weights[c]
        weight += part
        terms += term(part, entropy)
    return cost(weight, terms, entropy)


@inlined
def split_cost(mix: Mix, classes: int, entropy: bool) -> float:
    """The cost of parting `mix.left` from the rest."""
    return cost_of(mix.left, mix, classes, entropy) + cost_of_rest(mix.left, mix, classes, entropy)


@inlined
def weight_of(counts: np.ndarray, mix: Mix, classes: int) -> float:
    weight = 0.0
    for c in range(classes):
        weight += counts[c] * mix.weights[c]
    return weight
