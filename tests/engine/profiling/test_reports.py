import numpy as np
import pandas as pd
import pytest

from treeweb.engine.profiling.reports import near_dependencies, rare_classes, report_rows
from treeweb.engine.tables.frames import table_of


@pytest.mark.parametrize("width", [1, 5, 17])
def test_duplicate_and_contradictory_rows_agree_with_pandas(width):
    rng = np.random.default_rng(width)
    pool = rng.choice([0.0, -0.0, 1.5, np.nan], (300, width))
    frame, y = pd.DataFrame(pool[rng.integers(300, size=400)]), rng.integers(3, size=400)
    report = report_rows(table_of(frame).columns, y, np.arange(400))

    whole = frame.fillna(9).assign(y=y)
    groups = [g.value_counts() for _, g in whole.groupby(list(frame))["y"]]
    assert report.duplicates == whole.duplicated().sum()
    assert report.contradictory == sum(g.sum() for g in groups if len(g) > 1)
    assert report.unavoidable == sum(g.sum() - g.max() for g in groups)


def test_rows_that_all_differ():
    columns = table_of(pd.DataFrame(np.random.default_rng(0).random((50, 6)))).columns
    report = report_rows(columns, np.zeros(50, dtype=int), np.arange(50))
    assert (report.duplicates, report.contradictory) == (0, 0)


@pytest.mark.parametrize(
    ("counts", "rare"), [((990, 10), [1]), ((20, 20, 2), [2]), ((700, 300), []), ((4, 4, 4), [])]
)
def test_rare_classes(counts, rare):
    assert rare_classes(counts) == rare


def test_near_dependencies_are_found_among_unrelated_columns():
    rng = np.random.default_rng(0)
    town, height = rng.integers(30, size=2000), rng.normal(size=2000)
    frame = pd.DataFrame(
        {
            "region": np.where(rng.random(2000) < 0.01, 0, town % 4).astype(str),
            "town": town.astype(str),
            "height": height,
            "reach": np.exp(height + rng.normal(0, 0.2, 2000)),
            "noise": rng.random(2000),
            "nearly constant": rng.random(2000) < 0.02,
        }
    )
    links = near_dependencies(table_of(frame).columns)
    found = [(link.first, link.second, link.move_together) for link in links]
    assert found == [("town", "region", False), ("height", "reach", True)]
