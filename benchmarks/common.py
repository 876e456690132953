"""What the benchmarks share: fresh tables, timing and the report's form."""

import os
import platform
import secrets
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from pyarrow import Table, csv
from sklearn.datasets import make_classification


def fresh_seed() -> int:
    """A new seed for each run, unless SEED asks to repeat one."""
    seed = int(os.environ.get("SEED") or secrets.randbelow(1 << 31))
    print(f"seed {seed}, {os.cpu_count()} cores, Python {platform.python_version()}")
    return seed


def synthetic_frame(
    rows: int,
    columns: int = 20,
    *,
    seed: int,
    classes: int = 2,
    categories: int = 0,
    blanks: float = 0.0,
) -> pd.DataFrame:
    """Float32 columns x0, x1, ..., ten of them informative, and `target`, with 5% label noise.

    With `categories`, every column is cut into that many labels, in no telling order.
    """
    values, y = make_classification(
        rows, columns, n_informative=10, n_classes=classes, flip_y=0.05, random_state=seed
    )
    rng = np.random.default_rng(seed)
    frame = {}
    for j in range(columns):
        column = values[:, j].astype(np.float32)
        blank = rng.random(rows) < blanks
        if categories:
            edges = np.quantile(column, np.arange(1, categories) / categories)
            codes = rng.permutation(categories)[np.searchsorted(edges, column)]
            labels = [f"v{code:04}" for code in range(categories)]
            frame[f"x{j}"] = pd.Categorical.from_codes(np.where(blank, -1, codes), labels)
        else:
            frame[f"x{j}"] = np.where(blank, np.float32("nan"), column)
    frame["target"] = pd.Categorical.from_codes(y, [f"class {c:02}" for c in range(classes)])
    return pd.DataFrame(frame)


SHAPES: dict[str, dict[str, float]] = {
    "tall": {},
    "wide": {"columns": 1999},
    "categorical": {"categories": 12},
    "5,000 categories": {"categories": 5000},
    "26 classes": {"classes": 26},
    "30% blanks": {"blanks": 0.3},
}


def shaped_frame(shape: str, rows: int, seed: int) -> pd.DataFrame:
    """A table of that shape, with as many cells as `rows` x 20."""
    options = dict(SHAPES[shape])
    # With under ten rows a label, a column would be left out as an identifier.
    options["categories"] = min(options.get("categories", 0), rows // 10)
    return synthetic_frame(max(rows * 20 // options.get("columns", 20), 200), seed=seed, **options)


def save_csv(frame: pd.DataFrame, path: Path) -> Path:
    plain = csv.WriteOptions(quoting_style="none", quoting_header="none")
    csv.write_csv(Table.from_pandas(frame, preserve_index=False), path, plain)
    return path


def best_time(work: Callable[[], object], repeats: int = 3, patience: float = 10.0) -> float:
    """The shortest wall time of a few runs; slow work is run once."""
    times: list[float] = []
    while len(times) < repeats and sum(times) < patience:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def print_row(*cells: object) -> None:
    texts = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("| " + " | ".join(texts) + " |", flush=True)


def print_header(titles: Sequence[str]) -> None:
    print()
    print_row(*titles)
    print_row(*["---"] * len(titles))
