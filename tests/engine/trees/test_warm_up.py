import os
import subprocess
import sys

PROGRAM = """
from numba.core import event

from tests.engine.splits.random_tables import random_sample
from tests.engine.trees.test_growth import METHODS, trained
from treeweb.engine.splits.search import rank_splits
from treeweb.engine.trees.training import warm_up

warm_up()
sample = random_sample(0, 60_000, classes=3, blanks=0.1, set_aside=0.25)
with event.install_recorder("numba:compile") as recorder:
    rank_splits(sample, sample.train_rows)
    for method in METHODS:
        trained(sample, method=method, max_depth=3)
print(sorted({each.data["dispatcher"].__name__ for _, each in recorder.buffer}))
"""


def test_nothing_is_left_to_compile_after_the_warm_up(tmp_path):
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-c", PROGRAM]
    printed = subprocess.check_output(command, env=environment, text=True)
    assert printed.strip() == "[]"
