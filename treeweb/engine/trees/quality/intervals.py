"""How far a share or a mean that was counted on some rows can be trusted."""

import math

lazy from scipy.special import stdtrit

Interval = tuple[float, float]

Z_95 = 1.959963984540054


def wilson_interval(
    hits: float, rows: float, design_effect: float = 1, z: float = Z_95
) -> Interval:
    """Wilson's score interval for a share. It holds for few rows and for shares near 0 or 1.

    `design_effect` rows count as one. `z` is the normal deviate: 95% by default.
    """
    hits, rows = hits / design_effect, rows / design_effect
    if rows == 0:
        return 0.0, 1.0
    centre = (hits + z**2 / 2) / (rows + z**2)
    reach = z * math.sqrt(hits * (rows - hits) / rows + z**2 / 4) / (rows + z**2)
    return (centre - reach if hits else 0.0), (centre + reach if hits < rows else 1.0)


def expected_range(hits: float, rows: float, new_rows: float, design_effect: float = 1) -> Interval:
    """Where the share among `new_rows` falls 95 times in 100, given `hits` among `rows`.

    These are the shares that the score test for two samples cannot tell from the first. The range
    tends to Wilson's interval as the new rows grow many.
    """
    if not (rows and new_rows):
        return 0.0, 1.0
    share, weight = hits / rows, new_rows / (rows + new_rows)
    spread = Z_95**2 * design_effect * (1 / rows + 1 / new_rows)
    # The gap solves gap² = spread × pooled × (1 − pooled), where pooled = share + weight × gap.
    scale = 1 + spread * weight**2
    shift = spread * weight * (0.5 - share) / scale
    reach = math.sqrt(shift**2 + spread * share * (1 - share) / scale)
    low, high = share + shift - reach, share + shift + reach
    return (max(low, 0.0) if hits else 0.0), (min(high, 1.0) if hits < rows else 1.0)


def student_95(degrees_of_freedom: float) -> float:
    """How many standard errors a 95% interval for a mean reaches to either side."""
    return float(stdtrit(max(degrees_of_freedom, 1), 0.975))
