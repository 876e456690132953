"""Each format of the report on a tree of 30 rules, beside the PDF of another checkout.

python -m benchmarks.report_formats [FOLDER]

FOLDER holds the code to compare with, as `git archive COMMIT | tar -x -C FOLDER` leaves it.
Without it, the formats are compared with this code's PDF.
"""

import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.common import fresh_seed, print_header, print_row, synthetic_frame
from treeweb.engine.exports.rule_formats import REPORTS
from treeweb.engine.tables.frames import table_of
from treeweb.engine.trees.document import dump_tree
from treeweb.engine.trees.sampling import make_sample
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.training import train

RULES, ROWS, TREES = 30, 20_000, 8
HERE = Path(__file__).parent.parent
# Each tree is exported once, since typst and the charts remember what they have drawn. The first
# pays for the imports and the helper processes, as a command does.
TIMED = """
import sys, time
start = time.perf_counter()
from treeweb.engine.exports.rule_formats import export_rules
from treeweb.engine.rules.extraction import tree_rules
from treeweb.engine.trees.document import load_tree
for path in sys.argv[2:]:
    with open(path, "rb") as file:
        export_rules(tree_rules(load_tree(file.read())), sys.argv[1])
    print(time.perf_counter() - start)
    start = time.perf_counter()
"""


def saved_trees(folder: Path, seed: int) -> list[Path]:
    paths = [folder / f"{number}.json" for number in range(TREES)]
    for number, path in enumerate(paths):
        table = table_of(synthetic_frame(ROWS, seed=seed + number))
        settings = Settings(
            "target", tuple(table.names[:-1]), method="cart", prune=False, max_rules=RULES,
            set_aside=0.3,
        ).looking_for(table["target"].as_category().labels[0])  # fmt: skip
        path.write_bytes(dump_tree(train(make_sample(table, settings), settings)))
    return paths


def seconds(code: Path, format: str, trees: list[Path]) -> tuple[float, float]:
    """In a new process: for the first tree, and the median for the others."""

    def run(paths: list[Path]) -> list[float]:
        command = [sys.executable, "-c", TIMED, format, *map(str, paths)]
        environment = os.environ | {"PYTHONPATH": str(code)}
        return list(map(float, subprocess.check_output(command, cwd=code, env=environment).split()))

    # So that no side pays for compiling its source.
    run(trees[:1])
    first, *later = run(trees)
    return first, statistics.median(later)


def main() -> None:
    other = Path(sys.argv[1]).resolve() if sys.argv[1:] else HERE
    with tempfile.TemporaryDirectory() as folder:
        trees = saved_trees(Path(folder), fresh_seed())
        first, later = seconds(other, "pdf", trees)
        ratio = "Ratio (goal: 2 or less)"
        print_header([f"Format, {RULES} rules", "First (s)", ratio, "Later (s)", ratio])
        print_row("pdf, to compare with", first, 1, later, 1)
        for format in REPORTS:
            times = seconds(HERE, format, trees)
            print_row(format, times[0], times[0] / first, times[1], times[1] / later)


if __name__ == "__main__":
    main()
