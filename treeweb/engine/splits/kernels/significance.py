"""Whether groups of rows differ: Pearson's chi-square for classes, and the F test for a number.

A p is kept as its logarithm, since it underflows on large tables. SciPy's tails underflow too.
"""

import math

import numpy as np

from treeweb.engine.compiling import kernel, routine

_MOST_TERMS, _PRECISION = 100_000, 1e-15
# Sums of squares that differ by less than this share of them differ only by rounding.
_ROUNDING = 1e-12


@routine
def _log_chi_square_tail(statistic: float, degrees: float) -> float:
    """The upper incomplete gamma function, by its series or by Legendre's continued fraction."""
    a, x = degrees / 2, statistic / 2
    if degrees == 1 and x < 500:
        return math.log(math.erfc(math.sqrt(x)))
    front = a * math.log(x) - x - math.lgamma(a)
    if x < a + 1:
        term = total = 1 / a
        while term > total * _PRECISION:
            a += 1
            term *= x / a
            total += term
        return math.log1p(-math.exp(front) * total)
    # The fraction is taken from the front, as a product of ratios (Lentz).
    fraction = upper = x + 1 - a
    lower = 0.0
    for n in range(1, _MOST_TERMS):
        above, below = n * (a - n), x + 2 * n + 1 - a
        upper, lower = below + above / upper, 1 / (below + above * lower)
        fraction *= upper * lower
        if abs(upper * lower - 1) < _PRECISION:
            break
    return front - math.log(fraction)


@routine
def _log_beta_share(x: float, a: float, b: float) -> float:
    """The regularised incomplete beta function, for x below the distribution's middle."""
    fraction, upper, lower = 1.0, 1.0, 0.0
    for n in range(1, _MOST_TERMS):
        m = n // 2
        factor = -(a + m) * (a + b + m) if n % 2 else m * (b - m)
        above = factor * x / ((a + n - 1) * (a + n))
        upper, lower = 1 + above / upper, 1 / (1 + above * lower)
        fraction *= upper * lower
        if abs(upper * lower - 1) < _PRECISION:
            break
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    return a * math.log(x) + b * math.log1p(-x) - log_beta - math.log(a * fraction)


@routine
def _log_f_tail(unexplained: float, degrees: float, error_degrees: float) -> float:
    """`unexplained` is the share of the squared error that lies within the groups."""
    a, b = error_degrees / 2, degrees / 2
    if unexplained < (a + 1) / (a + b + 2):
        return _log_beta_share(unexplained, a, b)
    return math.log1p(-math.exp(_log_beta_share(1 - unexplained, b, a)))


@routine
def _chi_square(sums: np.ndarray, groups: np.ndarray) -> tuple[float, float, float, float]:
    whole, ratios, classes = 0.0, 0.0, 0
    for g in groups:
        whole += sums[g].sum()
    for c in range(sums.shape[1]):
        of_class = 0.0
        for g in groups:
            of_class += sums[g, c]
        classes += of_class > 0
        for g in groups[: len(groups) if of_class > 0 else 0]:
            expected = sums[g].sum() * of_class / whole
            ratios += (sums[g, c] - expected) ** 2 / expected
    degrees = (len(groups) - 1.0) * (classes - 1)
    is_alike = ratios <= _ROUNDING**2 * whole or not degrees
    return ratios, degrees, 0.0, 0.0 if is_alike else _log_chi_square_tail(ratios, degrees)


@routine
def _f(sums: np.ndarray, groups: np.ndarray) -> tuple[float, float, float, float]:
    weight = first = second = between = within = 0.0
    for g in groups:
        weight, first, second = weight + sums[g, 0], first + sums[g, 1], second + sums[g, 2]
    for g in groups:
        between += sums[g, 0] * (sums[g, 1] / sums[g, 0] - first / weight) ** 2
        within += sums[g, 2] - sums[g, 1] ** 2 / sums[g, 0]
    degrees, error_degrees = len(groups) - 1.0, weight - len(groups)
    if between <= _ROUNDING * second or error_degrees <= _ROUNDING * weight:
        return 0.0, degrees, max(error_degrees, 0.0), 0.0
    within = max(within, _ROUNDING * second)
    log_p = _log_f_tail(within / (within + between), degrees, error_degrees)
    return between / degrees / (within / error_degrees), degrees, error_degrees, log_p


@kernel
def compare_groups(
    sums: np.ndarray, groups: np.ndarray, is_number: bool
) -> tuple[float, float, float, float]:
    """The statistic, its two degrees of freedom and log p for the rows `groups` of `sums`."""
    return _f(sums, groups) if is_number else _chi_square(sums, groups)
