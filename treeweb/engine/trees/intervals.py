"""How far a share that was counted on some rows can be trusted."""

import math

Interval = tuple[float, float]

Z_95 = 1.959963984540054


def wilson_interval(hits: float, rows: float, design_effect: float = 1) -> Interval:
    """The 95% interval of a share. It stays sound for few rows and for shares near 0 or 1.

    `design_effect` rows count as one.
    """
    hits, rows = hits / design_effect, rows / design_effect
    if rows == 0:
        return 0.0, 1.0
    centre = (hits + Z_95**2 / 2) / (rows + Z_95**2)
    reach = Z_95 * math.sqrt(hits * (rows - hits) / rows + Z_95**2 / 4) / (rows + Z_95**2)
    return (centre - reach if hits else 0.0), (centre + reach if hits < rows else 1.0)
