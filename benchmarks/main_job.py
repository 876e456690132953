"""From a CSV to a CSV of rules, by command and through the pages, beside a script.

python -m benchmarks.main_job [--rows 1000 1000000]

The command is `treeweb train` and then `treeweb rules`. All three grow unpruned Gini trees.
The pages get a slightly different file each time, or the server would remember the tree's rules.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.common import (
    best_time,
    fresh_seed,
    print_header,
    print_row,
    save_csv,
    synthetic_frame,
)
from benchmarks.interfaces import Command, Pages, ready_server

SCRIPT = """
import sys
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

inputs = pd.read_csv(sys.argv[1])
target = inputs.pop("target")
model = DecisionTreeClassifier(max_depth=int(sys.argv[3]) or None).fit(inputs, target)
tree, rules, pending = model.tree_, [], [(0, [])]
left, right, names = tree.children_left, tree.children_right, list(inputs.columns)
feature, threshold, value, rows = tree.feature, tree.threshold, tree.value, tree.n_node_samples
while pending:
    node, path = pending.pop()
    if left[node] < 0:
        best = value[node, 0].argmax()
        rules.append((" and ".join(path), model.classes_[best], rows[node], value[node, 0, best]))
    else:
        name, cut = names[feature[node]], threshold[node]
        pending.append((right[node], [*path, f"{name} > {cut:g}"]))
        pending.append((left[node], [*path, f"{name} <= {cut:g}"]))
pd.DataFrame(rules, columns=["if", "then", "rows", "confidence"]).to_csv(sys.argv[2], index=False)
"""


def by_script(file: Path, depth: int | None) -> None:
    command = [sys.executable, "-c", SCRIPT, file, file.with_name("rules.csv"), str(depth or 0)]
    subprocess.run(command, check=True)


def by_command(file: Path, method: str, prune: bool, depth: int | None) -> None:
    command = Command(file.parent)
    command.file = file
    command.train(method, prune, depth)
    assert command.export("csv").count(b"\n") > 2


def drop_last_row(file: Path) -> None:
    with file.open("r+b") as content:
        start = content.seek(-4096, os.SEEK_END)
        content.truncate(start + content.read().rindex(b"\n", 0, -1) + 1)


def by_pages(pages: Pages, file: Path, method: str, prune: bool, depth: int | None) -> None:
    drop_last_row(file)
    pages.upload(file)
    pages.profile()
    pages.train(method, prune, depth)
    pages.list_rules()
    assert pages.export("csv").count(b"\n") > 2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[1000, 1_000_000])
    sizes, seed = parser.parse_args().rows, fresh_seed()
    print_header(["Rows x 20", "Settings", "Script", "Command", "Ratio", "Pages", "Ratio"])
    with tempfile.TemporaryDirectory() as folder, ready_server(Path(folder, "data")) as analyst:
        for rows in sizes:
            file = save_csv(synthetic_frame(rows, seed=seed), Path(folder, "table.csv"))
            peer = {depth: best_time(partial(by_script, file, depth)) for depth in (None, 8)}
            for title, settings in {
                "full depth": ("cart", False, None),
                "depth 8": ("cart", False, 8),
                "each one's defaults": ("auto", True, None),
            }.items():
                script = peer[settings[-1]]
                command = best_time(partial(by_command, file, *settings))
                pages = best_time(partial(by_pages, Pages(analyst), file, *settings))
                figures = (script, command, script / command, pages, script / pages)
                print_row(f"{rows:,}", title, *figures)


if __name__ == "__main__":
    main()
