"""Counting a tree on new rows, beside scoring the same rows with it.

python -m benchmarks.refresh

In memory, and by command from a CSV file. A refresh includes working out what changed.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.common import (
    best_time,
    fresh_seed,
    print_header,
    print_row,
    save_csv,
    synthetic_frame,
)
from treeweb.engine import read_table
from treeweb.engine.rules.change import change_of
from treeweb.engine.scoring.scores import score_table
from treeweb.engine.trees.document import load_tree
from treeweb.engine.trees.refreshing import refresh

EARLIER_ROWS = 50_000


def command(*arguments: object) -> None:
    line = [sys.executable, "-m", "treeweb", *map(str, arguments)]
    subprocess.run(line, check=True, capture_output=True)


def compare(rows: int, seed: int, folder: Path) -> None:
    frame, saved = synthetic_frame(EARLIER_ROWS + rows, seed=seed), folder / "tree.json"
    then = save_csv(frame[:EARLIER_ROWS], folder / "then.csv")
    now = save_csv(frame[EARLIER_ROWS:], folder / "now.csv")
    command("train", then, "--target", "target", "--out", saved)
    tree, table = load_tree(saved.read_bytes()), read_table(now)
    scoring = best_time(lambda: score_table(tree, table).columns())
    refreshing = best_time(lambda: change_of(refresh(tree, table).tree))
    print_row(f"{rows:,} x 20, in memory", refreshing, scoring, refreshing / scoring)
    scoring = best_time(lambda: command("predict", saved, now, "--out", folder / "scored.csv"))
    refreshing = best_time(lambda: command("refresh", saved, now, "--out", folder / "new.json"))
    print_row(f"{rows:,} x 20, by command", refreshing, scoring, refreshing / scoring)


def main() -> None:
    seed = fresh_seed()
    print_header(["Rows", "Refresh, s", "Scoring, s", "Ratio"])
    with tempfile.TemporaryDirectory() as folder:
        for rows in (1_000, 1_000_000):
            compare(rows, seed, Path(folder))


if __name__ == "__main__":
    main()
