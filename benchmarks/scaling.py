"""How the time and memory of training grow with the rows.

python -m benchmarks.scaling [--rows 1000000 10000000]

Each figure comes from a fresh process that holds the frame. Memory is the peak beyond what that
process held before the fit. The encoded table has four bytes a cell. Needs Linux.
"""

import argparse
import multiprocessing
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pandas as pd

from benchmarks.common import fresh_seed, print_header, print_row, synthetic_frame
from treeweb.engine import TreeClassifier
from treeweb.engine.trees.training import warm_up

MODELS = {
    "`cart`, depth 8": TreeClassifier("cart", prune=False, max_depth=8),
    "`cart`, full depth": TreeClassifier("cart", prune=False),
    "`auto`": TreeClassifier(),
}


def held_bytes(figure: str) -> int:
    return int(Path("/proc/self/status").read_text().split(f"{figure}:")[1].split()[0]) * 1024


def measure(name: str, file: Path) -> tuple[float, int, float]:
    warm_up()
    inputs = pd.read_pickle(file)
    target = inputs.pop("target")
    Path("/proc/self/clear_refs").write_text("5")  # Forgets the peak so far.
    before, start = held_bytes("VmRSS"), time.perf_counter()
    model = MODELS[name].fit(inputs, target)
    seconds, peak = time.perf_counter() - start, held_bytes("VmHWM") - before
    return seconds, peak, sum(node.rows for node in model.tree_.nodes if node.split) / len(inputs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs=2, default=[1_000_000, 10_000_000])
    sizes, seed = parser.parse_args().rows, fresh_seed()
    spawn = multiprocessing.get_context("spawn")
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, spawn, max_tasks_per_child=1) as pool,
    ):
        files = [Path(folder, f"{rows}.pickle") for rows in sizes]
        frame = synthetic_frame(sizes[1], seed=seed)
        for rows, file in zip(sizes, files, strict=True):
            frame[:rows].to_pickle(file)
        del frame
        seconds = [f"Seconds, {rows:,} rows" for rows in sizes]
        memory = ["MB", "MB", "Growth", "Of the encoded table"]
        print_header(["Method", *seconds, "Growth", *memory, "Splits above a row"])
        for name in MODELS:
            (t1, m1, d1), (t2, m2, d2) = pool.map(measure, [name] * 2, files)
            share = max(m1 / sizes[0], m2 / sizes[1]) / (4 * 20)
            print_row(
                name,
                t1,
                t2,
                t2 / t1,
                m1 // 10**6,
                m2 // 10**6,
                m2 / m1,
                share,
                f"{d1:.0f}, {d2:.0f}",
            )


if __name__ == "__main__":
    main()
