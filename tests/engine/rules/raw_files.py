"""Files with numbers and dates as people write them, and a tree that tells every row apart."""

import csv
from datetime import datetime, timedelta

from treeweb.engine.rules.extraction import tree_rules
from treeweb.engine.tables.reading import read_table
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.training import make_sample, train

NUMBERS = [-1_200_000, -1500, -300, 0, 7, 950, 1234, 12_500, 123_400, 2_000_000]
MOMENTS = [datetime(1999, 12, 31) + timedelta(days=d, hours=h) for d, h in [
    (0, 0), (0, 9), (0, 12), (0, 13), (2, 0), (32, 23), (62, 1), (300, 0), (9000, 15),
]]  # fmt: skip
DAYS = sorted({moment.replace(hour=0) for moment in MOMENTS})


def _commas(text):
    return text.translate(str.maketrans(",.", ".,"))


def _accounting(number):
    return " $-   " if not number else f" ${number:,.2f} " if number > 0 else f" $({-number:,.2f})"


NOTATIONS = {
    "1,234.50": [f"{n + 0.5:,.2f}" for n in NUMBERS],
    "1234,5": [_commas(f"{n + 0.5}") for n in NUMBERS],
    "1.234": [_commas(f"{n:,}") for n in NUMBERS],
    "1 234,5": [_commas(f"{n + 0.5:,}").replace(".", "\xa0") for n in NUMBERS],
    "1.234 VNĐ": [_commas(f"{n:,} VNĐ") for n in NUMBERS],
    "accounting": list(map(_accounting, NUMBERS)),
    "12.5%": [f"{n / 1000}%" for n in NUMBERS],
    "70 kg": [f"{n} kg" for n in range(50, 70)],
    **{
        form: [moment.strftime(form) for moment in (MOMENTS if "%M" in form else DAYS)]
        for form in (
            "%d/%m/%Y",
            "%m/%d/%y",
            "%Y/%m/%d",
            "%d-%b-%Y",
            "%d.%m.%Y %H:%M",
            "%m/%d/%Y %I:%M:%S %p",
        )
    },
}


def raw_case(notation, folder, header="x"):
    """The rules, the rows as `csv.DictReader` gives them, and each row's class."""
    cells = [*NOTATIONS[notation], "N/A"]
    rows = [{header: cell, "y": f"class {n}"} for n, cell in enumerate(cells)] * 2
    with (folder / "raw.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=";")
        writer.writeheader()
        writer.writerows(rows)
    table = read_table(folder / "raw.csv")
    assert table.columns[0].kind != "category"
    settings = Settings("y", (table.names[0],), method="cart", prune=False, min_samples_leaf=1)
    tree = train(make_sample(table, settings), settings)
    return tree_rules(tree), rows, [row["y"] for row in rows]
