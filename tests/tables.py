"""Made-up files for numbers, weights and test rows."""

import numpy as np

# 1,000 customers, of whom 190 left.
COUNTS = """Plan,Region,Left,Freq
Monthly,North,Yes,90
Monthly,North,No,110
Monthly,South,Yes,70
Monthly,South,No,130
Yearly,North,Yes,30
Yearly,North,No,270
Yearly,South,Yes,0
Yearly,South,No,300
"""


def flats(rows=600):
    """The price follows the area and the district. 50 flats were sold in each month of 2025."""
    rng = np.random.default_rng(0)
    lines = ["Sold,District,Area,Fee,Price"]
    for row in range(rows):
        district, area = row % 3, int(rng.integers(30, 120))
        price = round(area * (900, 1400, 2500)[district] * rng.lognormal(0, 0.1), -2)
        sold = f"2025-{row // 50 % 12 + 1:02}-{row % 28 + 1:02}"
        name = ("Edge", "Middle", "Centre")[district]
        lines.append(f'{sold},{name},{area},{rng.integers(1, 9)},"${price:,.0f}"')
    return "\n".join(lines)
