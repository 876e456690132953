"""Tables larger than memory: speed beside Spark MLlib, memory, scaling and a rare outcome.

.ci/with-services --only spark python -m benchmarks.large_tables speed [--rows 20000000]
python -m benchmarks.large_tables memory [--rows 200000000]
python -m benchmarks.large_tables rare [--rows 200000000]

Tables are written to a temporary folder: 80 bytes a row, and 25 for `rare`.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.common import fresh_seed, print_header, print_row
from treeweb.engine.sources.address import Address
from treeweb.engine.sources.database import Database
from treeweb.engine.sources.engines import connect
from treeweb.engine.sources.sampling import first_sample
from treeweb.engine.sources.source import open_source
from treeweb.engine.sources.training import train_on_source
from treeweb.engine.tables.table import Column, Table
from treeweb.engine.trees.advised import Request
from treeweb.engine.trees.document import load_tree
from treeweb.engine.trees.prediction import leaf_positions, predict_classes
from treeweb.engine.trees.sampling import make_sample
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.training import train, warm_up
from treeweb.engine.trees.tree import Tree

ROWS_IN_A_FILE = 1_000_000
INPUTS = tuple(f"x{j}" for j in range(20))
DEPTH_8 = Settings("target", INPUTS, method="cart", max_depth=8, prune=False, aim="classes")
# Each segment's limits on the columns x0 to x5, and its rate. With the rate elsewhere, that comes
# to one row in 10,000.
SEGMENTS = (
    ({0: (0.9, 1), 1: (0, 0.05)}, 0.008),
    ({2: (0.8, 1), 3: (0.95, 1)}, 0.003),
    ({4: (0, 0.02)}, 0.001),
)
ELSEWHERE = 0.00001

type Maker = Callable[[np.random.Generator, int], pa.Table]


def clusters(seed: int) -> Maker:
    """As scikit-learn's make_classification, but the same problem can be drawn file by file: four
    skewed clouds in ten columns, ten columns of noise, and 5% of the classes drawn at random."""
    plan = np.random.default_rng(seed)
    centres = plan.choice([-1, 1], (4, 10)).astype(np.float32)
    skews = plan.uniform(-1, 1, (4, 10, 10)).astype(np.float32)

    def make(rng: np.random.Generator, rows: int) -> pa.Table:
        values, cloud = rng.standard_normal((rows, 20), np.float32), rng.integers(0, 4, rows)
        for each in range(4):
            values[cloud == each, :10] = values[cloud == each, :10] @ skews[each] + centres[each]
        target = np.where(rng.random(rows) < 0.05, rng.integers(0, 2, rows), cloud % 2)
        return pa.table([*values.T, target], [*INPUTS, "target"])

    return make


def segment_rows(values: np.ndarray) -> Iterator[np.ndarray]:
    for limits, _rate in SEGMENTS:
        yield np.all([(a <= values[j]) & (values[j] < b) for j, (a, b) in limits.items()], axis=0)


def rare_outcome(rng: np.random.Generator, rows: int) -> pa.Table:
    values = rng.random((6, rows), np.float32)
    rates = np.array([rate for _limits, rate in SEGMENTS]) @ list(segment_rows(values)) + ELSEWHERE
    return pa.table([*values, (rng.random(rows) < rates).astype(np.int8)], [*INPUTS[:6], "target"])


def write_table(folder: Path, make: Maker, rows: int, seed: int) -> Path:
    folder.mkdir()
    for start in range(0, rows, ROWS_IN_A_FILE):
        part = make(np.random.default_rng([seed, start]), min(ROWS_IN_A_FILE, rows - start))
        path = folder / f"{start:012}.parquet"
        pq.write_table(part, path, row_group_size=2**17, use_dictionary=["target"])
    return folder


def as_table(rows: pa.Table) -> Table:
    return Table(tuple(Column(name, "number", rows[name].to_numpy()) for name in rows.column_names))


def accuracy(tree: Tree, test: pa.Table) -> float:
    return 100 * np.mean(predict_classes(tree, as_table(test)) == test["target"].to_numpy())


def sample_and_count(database: Database, sample_rows: int | None) -> Tree:
    source = open_source(database, "train", sample_rows=sample_rows)
    tree = train_on_source(source, first_sample(source, "target")[1], Request(DEPTH_8)).tree
    assert tree.root.rows == source.rows
    return tree


def timed[T](work: Callable[[], T]) -> tuple[T, float]:
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def speed(folder: Path, rows: int, seed: int, sample_rows: int | None) -> None:
    """Each starts from the same Parquet files, with its engine running, and ends with a tree."""
    from pyspark.ml.classification import DecisionTreeClassifier
    from pyspark.ml.feature import VectorAssembler

    make = clusters(seed)
    write_table(folder / "train", make, rows, seed)
    test = make(np.random.default_rng([seed, rows]), min(rows, 1_000_000))
    pq.write_table(test, folder / "test.parquet")
    warm_up()
    results = {}
    with connect(Address("file", str(folder))) as database:
        tree, seconds = timed(lambda: sample_and_count(database, sample_rows))
        results["TreeWeb, embedded"] = seconds, accuracy(tree, test)

    options = "spark.executor.memory=5g&spark.sql.shuffle.partitions=2"
    with connect(Address.parse(f"{os.environ['TEST_SPARK_URL']}{folder}?{options}")) as database:
        spark = database.session  # type: ignore[attr-defined]

        def features(name: str) -> object:
            assembler = VectorAssembler(inputCols=list(INPUTS), outputCol="features")
            return assembler.transform(spark.read.parquet(str(folder / name)))

        # Or whoever goes first would pay for starting the executors and loading their classes.
        spark.read.parquet(str(folder / "train")).groupBy("target").max().collect()
        tree, seconds = timed(lambda: sample_and_count(database, sample_rows))
        results["TreeWeb, on Spark"] = seconds, accuracy(tree, test)
        learner = DecisionTreeClassifier(labelCol="target", maxDepth=8, seed=seed)
        model, seconds = timed(lambda: learner.fit(features("train")))
        right = model.transform(features("test.parquet")).where("prediction = target").count()
        results["Spark MLlib"] = seconds, 100 * right / len(test)

    def on_all_rows() -> Tree:
        return train(make_sample(as_table(pq.read_table(folder / "train")), DEPTH_8), DEPTH_8)

    tree, seconds = timed(on_all_rows)
    results["TreeWeb, all rows in memory"] = seconds, (best := accuracy(tree, test))
    print_header([f"{rows:,} x 20, depth 8", "seconds", "times MLlib's speed", "accuracy", "gap"])
    for name, (seconds, right) in results.items():
        ratio = results["Spark MLlib"][0] / seconds
        print_row(name, seconds, ratio, f"{right:.2f}", f"{right - best:+.2f}")


def command(data: Path, out: Path, *options: str) -> tuple[Tree, float, float]:
    """The tree from `treeweb train`, its seconds and its peak memory in GB."""
    arguments = [sys.executable, "-m", "treeweb", "train", str(data), "--target", "target"]
    start = time.perf_counter()
    with subprocess.Popen(
        [*arguments, "--out", str(out), *options], stdout=subprocess.DEVNULL
    ) as run:
        _pid, status, usage = os.wait4(run.pid, 0)
    assert status == 0
    return load_tree(out.read_bytes()), time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e9


def sampling(sample_rows: int | None) -> list[str]:
    return ["--sample-rows", str(sample_rows)] if sample_rows else []


def memory(folder: Path, rows: int, seed: int, sample_rows: int | None) -> None:
    files = sorted(write_table(folder / "all", clusters(seed), rows, seed).iterdir())
    warm_up()
    print_header(["rows x 20", "method", "seconds", "seconds a million rows", "peak GB"])
    cart = ["--method", "cart", "--max-depth", "8", "--no-prune"]
    for part, options in ((10, cart), (4, cart), (2, cart), (1, cart), (1, ["--method", "auto"])):
        some = Path(tempfile.mkdtemp(dir=folder))
        for file in files[: max(len(files) // part, 1)]:
            (some / file.name).hardlink_to(file)
        tree, seconds, peak = command(some, folder / "tree.json", *options, *sampling(sample_rows))
        print_row(f"{tree.root.rows:,}", options[1], seconds, 1e6 * seconds / tree.root.rows, peak)


def rare(folder: Path, rows: int, seed: int, sample_rows: int | None) -> None:
    """Default settings. A row counts as found if its leaf has five times the overall rate."""
    data = write_table(folder / "all", rare_outcome, rows, seed)
    warm_up()
    tree, seconds, peak = command(data, folder / "tree.json", *sampling(sample_rows))
    overall = tree.target.value(tree.root)
    print(f"{rows:,} rows, one in {1 / overall:,.0f}: {len(tree.leaves)} leaves, ", end="")
    print(f"{seconds:.1f} s, {peak:.2f} GB")
    test = rare_outcome(np.random.default_rng([seed, rows]), 1_000_000)
    rates = np.array([tree.target.value(node) for node in tree.nodes])
    rates = rates[leaf_positions(tree, as_table(test))]
    planted = list(segment_rows(np.array([test[name] for name in INPUTS[:6]])))
    print_header(["rows", "planted rate", "rate in the tree", "% found"])
    groups = [(f"segment {n + 1}", inside, SEGMENTS[n][1]) for n, inside in enumerate(planted)]
    for name, inside, rate in (*groups, ("all others", ~np.any(planted, axis=0), ELSEWHERE)):
        found = 100 * np.mean(rates[inside] > 5 * overall)
        print_row(name, rate, float(np.median(rates[inside])), float(found))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, memory, rare)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=parts, help="default: memory and rare")
    parser.add_argument("--rows", type=int)
    parser.add_argument("--sample-rows", type=int, help="to try it on a small table")
    chosen = parser.parse_args()
    for name in chosen.parts or ("memory", "rare"):
        size = chosen.rows or (20_000_000 if name == "speed" else 200_000_000)
        with tempfile.TemporaryDirectory(prefix="treeweb-") as scratch:
            parts[name](Path(scratch), size, fresh_seed(), chosen.sample_rows)
