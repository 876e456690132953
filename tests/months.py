"""Made-up months of customers, in which the segments and their rates are known."""

import numpy as np
import pandas as pd


def month(seed, rows=3000, month=3, young=0.3, basic_young_rate=0.07):
    """Young customers on the plan Basic leave at `basic_young_rate`, other young ones at 30%."""
    rng = np.random.default_rng(seed)
    is_young = rng.random(rows) < young
    age = np.where(is_young, rng.integers(18, 30, rows), rng.integers(30, 80, rows))
    plan = rng.choice(["Basic", "Plus", "Max"], rows)
    rate = np.where(is_young, np.where(plan == "Basic", basic_young_rate, 0.3), 0.05)
    return pd.DataFrame(
        {
            "Day": [f"2026-{month:02}-{day:02}" for day in rng.integers(1, 29, rows)],
            "Age": age,
            "Plan": plan,
            "Bill": (20 + age / 2 + 15 * (plan == "Max") + rng.normal(0, 4, rows)).round(2),
            "Left": np.where(rng.random(rows) < rate, "Yes", "No"),
        }
    )
