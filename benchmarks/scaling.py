"""How the time and memory of training grow with the rows.

python -m benchmarks.scaling [--rows 1000000 10000000]

The goal is that ten times the rows take at most 16 times as long. Each fit runs in a fresh process
that holds the frame, three times at each size in turn; the figures are medians. Memory is the peak
beyond what that process held before the fit. Needs Linux.
"""

import argparse
import multiprocessing
import os
import tempfile
import time
from concurrent.futures import Executor, ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import fresh_seed, print_header, print_row, shaped_frame
from treeweb.engine import TreeClassifier
from treeweb.engine.trees.training import warm_up

MODELS = {
    "`cart`, depth 8": TreeClassifier("cart", prune=False, max_depth=8),
    "`cart`, full depth": TreeClassifier("cart", prune=False),
    "`c45`": TreeClassifier("c45"),
    "`auto`": TreeClassifier(),
}
SHAPES = ("tall", "categorical")
RUNS = 3


def held_bytes(figure: str) -> int:
    return int(Path("/proc/self/status").read_text().split(f"{figure}:")[1].split()[0]) * 1024


def measure(name: str, file: Path) -> tuple[float, float, int, float]:
    warm_up()
    inputs = pd.read_pickle(file)
    target = inputs.pop("target")
    Path("/proc/self/clear_refs").write_text("5")  # Forgets the peak so far.
    before, worked, start = held_bytes("VmRSS"), os.times().user, time.perf_counter()
    model = MODELS[name].fit(inputs, target)
    seconds, peak = time.perf_counter() - start, held_bytes("VmHWM") - before
    work = os.times().user - worked
    depth = sum(node.rows for node in model.tree_.nodes if node.split) / len(inputs)
    return seconds, work, peak, depth


def report(pool: Executor, shape: str, name: str, files: dict[int, Path]) -> None:
    runs = np.array([list(pool.map(measure, [name] * 2, files.values())) for _ in range(RUNS)])
    seconds, work, peak, depth = np.median(runs, axis=0).T
    growths = runs[:, 1, 0] / runs[:, 0, 0]
    print_row(
        f"{shape}, {name}",
        "{:.3g} to {:.3g}".format(*seconds),
        f"{seconds[1] / seconds[0]:.1f} ({growths.min():.1f} to {growths.max():.1f})",
        work[1] / work[0],
        "{:,.0f} to {:,.0f}".format(*peak / 1e6),
        peak[1] / peak[0],
        "{:.0f} to {:.0f}".format(*depth),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs=2, default=[1_000_000, 10_000_000])
    sizes, seed = parser.parse_args().rows, fresh_seed()
    spawn = multiprocessing.get_context("spawn")
    memory = ["MB", "Growth"]
    times = ["Seconds", "Growth (range)", "Growth of user CPU time"]
    print_header(["20 columns", *times, *memory, "Splits above a row"])
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, spawn, max_tasks_per_child=1) as pool,
    ):
        files = {rows: Path(folder, f"{rows}.pickle") for rows in sizes}
        for shape in SHAPES:
            frame = shaped_frame(shape, sizes[1], seed)
            for rows, file in files.items():
                frame[:rows].to_pickle(file)
            del frame
            for name in MODELS:
                report(pool, shape, name, files)


if __name__ == "__main__":
    main()
