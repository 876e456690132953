"""What the advice leaves out of public tables, and what asking for it costs.

    python -m benchmarks.advice TABLES

TABLES is a folder of CSV files whose last column is the target. Each is judged as it is, with its
headers hidden, and on random parts of its rows, as cross-validation would see it.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.common import best_time, fresh_seed, print_header, print_row, synthetic_frame
from treeweb.engine.profiling.advice import advise, choose_columns
from treeweb.engine.tables.frames import table_of
from treeweb.engine.tables.reading import read_table
from treeweb.engine.tables.table import Table

PARTS = 10


def left_out(table: Table) -> set[int]:
    unused = choose_columns(table, table.names[-1])[1]
    return {place for place, name in enumerate(table.names) if name in unused}


def without_headers(table: Table) -> Table:
    return Table(tuple(replace(c, name=f"c{place}") for place, c in enumerate(table.columns)))


def judge(path: Path, rng: np.random.Generator) -> None:
    table = read_table(path)
    usual = left_out(table)
    parts = (table.take(rng.permutation(len(table))[: len(table) * 4 // 5]) for _ in range(PARTS))
    changes = [
        left_out(without_headers(table)) ^ usual,
        set().union(*(left_out(p) ^ usual for p in parts)),
    ]
    advice = advise(table, table.names[-1])
    found = [f"{name} ({each.finding}{', used' * each.use})" for name, each in advice.items()]
    changed = (", ".join(table.names[place] for place in sorted(places)) for places in changes)
    print_row(path.stem, ", ".join(found), *changed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path)
    folder, seed = parser.parse_args().tables, fresh_seed()

    print_header(["Table", "Advice", "Differs without headers", "Differs on 80% of rows"])
    for path in sorted(folder.glob("*.csv")):
        if path.stem != "peers":
            judge(path, np.random.default_rng(seed))

    print_header(["Rows", "Columns", "Categories", "Advice (ms)", "Left out"])
    for rows, columns, categories in [
        (1_000_000, 20, 0),
        (1_000_000, 20, 5000),
        (2000, 2000, 0),
        (2000, 2000, 8),
    ]:
        table = table_of(synthetic_frame(rows, columns, seed=seed, categories=categories))
        seconds = best_time(lambda table=table: left_out(table))
        print_row(rows, columns, categories, 1000 * seconds, len(left_out(table)))


if __name__ == "__main__":
    main()
