"""Twenty analysts edit trees on a default `treeweb serve` while two large jobs run.

python -m benchmarks.load [--seconds 120] [--rows 100000] [--job-rows 1000000] [--pause 2]

Ends with status 1 if any request or job failed, or the server logged an error.
"""

import argparse
import io
import random
import re
import sys
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.csv
import requests

from benchmarks.common import fresh_seed, print_header, print_row, synthetic_frame
from tests.analyst import Analyst
from tests.servers import Server, wait_until

LARGE_JOBS = 2
Action = tuple[str, Callable[[], object]]


def table_csv(rows: int, seed: int) -> bytes:
    file = io.BytesIO()
    pyarrow.csv.write_csv(pa.Table.from_pandas(synthetic_frame(rows, seed=seed)), file)
    return file.getvalue()


class Editor:
    """Opens a leaf of their own tree, splits it, names it, and undoes both."""

    def __init__(self, analyst: Analyst, dataset: int, seed: int) -> None:
        self.analyst, self.random = analyst, random.Random(seed)
        self.tree = analyst.train(dataset, target="target", method="cart", max_depth=3)
        self.revision = analyst.revision(self.tree)
        nodes = analyst.document(self.tree)["nodes"]
        self.leaves = [n["id"] for n in nodes if not n.get("split") and min(n["counts"]) >= 5]

    def actions(self) -> Iterator[Action]:
        while True:
            node, column = self.random.choice(self.leaves), f"x{self.random.randrange(20)}"
            yield "select a node", partial(self.look, "", node=node, revision=self.revision)
            yield "list its splits", partial(self.look, "suggestions/", node=node)
            yield "split", partial(self.change, "suggested", node=node, column=column)
            yield "name", partial(self.change, "describe", node=node, name=column)
            yield from [("undo", partial(self.change, "undo", node=node))] * 2

    def look(self, page: str, **query: object) -> None:
        path = f"/trees/{self.tree}/{page}"
        self.analyst.send("GET", path, params=query, headers={"HX-Request": "true"})

    def change(self, action: str, **fields: object) -> None:
        self.revision = self.analyst.edit(self.tree, self.revision, action, **fields)


class Load:
    def __init__(self, pause: float) -> None:
        self.pause = pause
        self.over = threading.Event()
        self.seconds: dict[str, list[float]] = defaultdict(list)
        self.job_seconds: list[float] = []
        self.errors: list[str] = []

    def keep_editing(self, editor: Editor) -> None:
        for name, act in editor.actions():
            if self.over.wait(editor.random.uniform(0, 2 * self.pause)):
                return
            self._timed(act, self.seconds[name])

    def keep_training(self, analyst: Analyst, dataset: int) -> None:
        while not self.over.is_set():
            self._timed(partial(analyst.train, dataset, target="target"), self.job_seconds)

    def _timed(self, act: Callable[[], object], seconds: list[float]) -> None:
        start = time.perf_counter()
        try:
            act()
        except (AssertionError, requests.RequestException) as error:
            self.errors.append(str(error)[:200])
        seconds.append(time.perf_counter() - start)


def run(server: Server, options: argparse.Namespace, seed: int) -> Load:
    owner = Analyst(server.url, server.link)
    people = [owner.invite(f"analyst{number}") for number in range(options.analysts + LARGE_JOBS)]
    # Each editor has a dataset of their own, so that none is served from another's cache.
    editors = [
        Editor(analyst, analyst.upload(table_csv(options.rows, seed + number)), seed + number)
        for number, analyst in enumerate(people[LARGE_JOBS:])
    ]
    large = table_csv(options.job_rows, seed)
    trainers = [(analyst, analyst.upload(large)) for analyst in people[:LARGE_JOBS]]
    wait_until(lambda: "Preparing the engine" not in owner.get("/jobs/").text)
    load = Load(options.pause)
    with ThreadPoolExecutor(len(people)) as pool:
        work = [pool.submit(load.keep_training, *trainer) for trainer in trainers]
        work += [pool.submit(load.keep_editing, editor) for editor in editors]
        try:
            time.sleep(options.seconds)
        finally:
            load.over.set()
    for each in work:
        each.result()
    return load


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--analysts", type=int, default=20)
    parser.add_argument("--seconds", type=float, default=120)
    parser.add_argument("--rows", type=int, default=100_000, help="of each analyst's table")
    parser.add_argument("--job-rows", type=int, default=1_000_000)
    parser.add_argument("--pause", type=float, default=2, help="mean seconds between two clicks")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as data, Server(data) as server:
        load = run(server, options, fresh_seed())
        log = server.log

    print_header(("Action", "Requests", "Median ms", "p95 ms", "Longest ms"))
    everything = [each for seconds in load.seconds.values() for each in seconds]
    for name, seconds in (*load.seconds.items(), ("all", everything)):
        print_row(
            name, len(seconds), *(round(1000 * s) for s in np.percentile(seconds, [50, 95, 100]))
        )
    logged = re.findall(r".* (?:ERROR|CRITICAL) .*", log)
    locked = log.count("database is locked")
    print(f"\n{len(load.job_seconds)} large jobs, median {np.median(load.job_seconds):.1f} s")
    print(f'{len(load.errors)} errors, {len(logged)} logged, {locked} "database is locked"')
    print(*load.errors[:10], *logged[:10], sep="\n")
    return int(bool(load.errors or logged or locked))


if __name__ == "__main__":
    sys.exit(main())
