import tracemalloc

import numpy as np
import pytest

from treeweb.engine.tables.table import Column, Table
from treeweb.engine.trees.sampling import make_sample
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.training import train, warm_up

ROWS, CLASSES = 8000, 300


@pytest.mark.parametrize("method", ["cart", "auto"])
def test_tuning_holds_the_counts_of_few_trees_at_once(method):
    rng = np.random.default_rng(0)
    target = Column.from_codes("y", rng.integers(CLASSES, size=ROWS), [*map(str, range(CLASSES))])
    settings = Settings("y", ("x",), method=method)
    sample = make_sample(Table((Column("x", "number", rng.random(ROWS)), target)), settings)
    warm_up()
    tracemalloc.start()
    try:
        train(sample, settings)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    # Noise grows two nodes for each row, with eight bytes for each class.
    assert peak < 4 * (2 * ROWS * CLASSES * 8)
