"""How far a share that was counted on some rows can be trusted."""

import math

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
