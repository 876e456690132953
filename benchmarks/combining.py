"""Appending and looking up, beside pandas' own `concat` and `merge`.

python -m benchmarks.combining [ROWS]

Each side starts from tables in memory, as it reads them from the same CSV files. The whole job,
reading included, is timed too: TreeWeb encodes text as it reads, and pandas does not.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import (
    best_time,
    fresh_seed,
    print_header,
    print_row,
    save_csv,
    synthetic_frame,
)
from treeweb.engine.tables.combining.appending import append
from treeweb.engine.tables.combining.lookup import look_up
from treeweb.engine.tables.combining.parts import Part, PartFile, read_parts
from treeweb.engine.tables.options import ReadingOptions


def concat(frames: list[pd.DataFrame]) -> pd.DataFrame:
    named = [frame.assign(Source=f"part {place}") for place, frame in enumerate(frames)]
    return pd.concat(named, ignore_index=True)


def merge(frames: list[pd.DataFrame]) -> pd.DataFrame:
    return frames[0].merge(frames[1], "left", on="id")


def fetch(parts: list[Part]) -> object:
    return look_up(parts[0], parts[1], "id")


def compare(title: str, frames: list[pd.DataFrame], ours, theirs, folder: Path) -> None:
    paths = [save_csv(frame, folder / f"{place}.csv") for place, frame in enumerate(frames)]
    files = [PartFile(path.stem, path, ReadingOptions()) for path in paths]

    def read_frames() -> list[pd.DataFrame]:
        return [pd.read_csv(path, engine="pyarrow") for path in paths]

    parts, frames = read_parts(files), read_frames()
    # A column remembers its counts, so each run gets fresh ones.
    own = best_time(lambda: ours([Part(p.name, p.table.take(slice(None))) for p in parts]))
    peer = best_time(lambda: theirs(frames))
    print_row(f"{title}, in memory", own, peer, own / peer)
    own = best_time(lambda: ours(read_parts(files)), 1)
    peer = best_time(lambda: theirs(read_frames()), 1)
    print_row(f"{title}, from CSV", own, peer, own / peer)


def main() -> None:
    seed, rows = fresh_seed(), int(sys.argv[1]) if sys.argv[1:] else 1_000_000
    rng, frame = np.random.default_rng(seed), synthetic_frame(rows, seed=seed)
    numbers = pd.Series(rng.choice(10 * rows, rows, replace=False))
    print_header([f"{rows:,} x 20", "TreeWeb, s", "pandas, s", "Ratio"])
    with tempfile.TemporaryDirectory() as folder:
        for kind, keys in (("number", numbers), ("text", "KH-" + numbers.astype(str))):
            whole = frame.assign(id=keys)
            quarters = [whole[start::4] for start in range(4)]
            compare(f"Append, {kind} keys", quarters, append, concat, Path(folder))
            other = whole.iloc[:, 10:].sample(frac=0.9, random_state=seed)
            halves = [whole.iloc[:, [*range(10), -1]], other]
            compare(f"Look up, {kind} keys", halves, fetch, merge, Path(folder))


if __name__ == "__main__":
    main()
