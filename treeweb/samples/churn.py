"""Writes churn.csv and churn-next.csv: invented customers of an internet provider in two months.

python -m treeweb.samples.churn
"""

import csv
import random
from dataclasses import dataclass
from datetime import date, timedelta

from treeweb.samples import FOLDER

PRICES = {"Mobile only": 18, "DSL": 39, "Fibre": 68}


@dataclass(frozen=True)
class Month:
    file: str
    customers: int
    last_day: date
    # The chance that a rival's offer takes a DSL customer on a monthly contract.
    rival: float = 0


MONTHS = (
    Month("churn.csv", 4_000, date(2025, 12, 31)),
    Month("churn-next.csv", 2_000, date(2026, 1, 31), rival=0.3),
)


def _chance_of_leaving(contract: str, plan: str, months: int, calls: int, score: int) -> float:
    if contract != "Monthly":
        if calls >= 4:
            return 0.72 if contract == "One year" else 0.2
        return 0.06 if contract == "One year" else 0.02
    if score <= 2:
        return 0.86 if calls >= 2 or plan == "Fibre" else 0.35
    if months < 12:
        return 0.74 if plan == "Fibre" else 0.24
    return 0.68 if calls >= 3 else 0.09


def _customer(number: int, month: Month, draw: random.Random) -> dict[str, object]:
    contract = draw.choices(["Monthly", "One year", "Two years"], [54, 26, 20])[0]
    plan = draw.choices(list(PRICES), [20, 35, 45])[0]
    usual_days = {"Monthly": 480, "One year": 900, "Two years": 1200}[contract]
    days = 20 + int(draw.gammavariate(1.4, usual_days / 1.4)) % 2900
    calls = min(int(draw.expovariate(0.52 if plan == "Fibre" else 0.7)), 9)
    score = min(5, max(1, round(draw.gauss(3.9 - 0.28 * calls, 1.05))))
    months = days // 30
    chance = _chance_of_leaving(contract, plan, months, calls, score)
    if (contract, plan) == ("Monthly", "DSL"):
        chance += (1 - chance) * month.rival
    left = draw.random() < chance
    payments = ["Bank transfer", "Card", "Cash", "E-wallet"]
    return {
        "Customer ID": f"C-{number}",
        "Joined": month.last_day - timedelta(days),
        "Region": draw.choices(["North", "Central", "South", "Islands"], [36, 21, 39, 4])[0],
        "Age": "" if draw.random() < 0.04 else int(draw.triangular(18, 82, 33)),
        "Plan": plan,
        "Contract": contract,
        "Payment": "" if draw.random() < 0.02 else draw.choices(payments, [30, 32, 14, 24])[0],
        "Monthly bill": f"{PRICES[plan] * draw.lognormvariate(0, 0.2):.2f}",
        "Data used (GB)": f"{PRICES[plan] * 2.4 * draw.lognormvariate(0, 0.6):.1f}",
        "Support calls": calls,
        "Satisfaction": "" if draw.random() < 0.08 else score,
        "Late payments": min(int(draw.expovariate(1.1 if left else 1.4)), 6),
        "Left": "Yes" if left else "No",
    }


def main() -> None:
    draw = random.Random(1)
    for month in MONTHS:
        numbers = draw.sample(range(100_000, 999_999), month.customers)
        rows = [_customer(number, month, draw) for number in numbers]
        with (FOLDER / month.file).open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
            writer.writeheader()
            writer.writerows(rows)


if __name__ == "__main__":
    main()
