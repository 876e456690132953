import numpy as np
import pytest

from treeweb.engine.errors import InputError
from treeweb.engine.splits.folds import stratified_folds
from treeweb.engine.splits.sample import Sample
from treeweb.engine.tables.table import Column, Table


def table_with(y):
    y = np.array(y, dtype=float)
    return Table((Column("x", "number", np.arange(len(y), dtype=float)), Column("y", "number", y)))


def test_rows_with_a_blank_target_are_left_out_and_counted():
    sample = Sample(table_with([1, np.nan, 0]), "y", ["x"])
    assert (sample.classes, sample.train_rows.tolist(), sample.blank_targets) == (
        ("0", "1"),
        [0, 2],
        1,
    )


def test_a_quarter_of_each_class_is_set_aside_but_never_its_last_row():
    sample = Sample(table_with([0] * 800 + [1] * 40 + [2]), "y", ["x"], set_aside=0.25)
    assert sample.sums(sample.aside_rows).tolist() == [200, 10, 0]
    assert sorted([*sample.train_rows, *sample.aside_rows]) == list(range(841))


def test_the_rows_set_aside_never_change():
    """Stored trees count on it: their set-aside rows are found again, not stored."""
    sample = Sample(table_with(np.arange(20) % 2), "y", ["x"], set_aside=0.25)
    assert sample.aside_rows.tolist() == [5, 6, 10, 11]


def test_folds_share_each_class_evenly_and_differ_by_seed():
    y = np.repeat([0, 1], [100, 25])
    folds = stratified_folds(y, 5)
    assert np.bincount(folds[y == 1]).tolist() == [5] * 5
    assert (folds != stratified_folds(y, 5, seed=1)).any()


@pytest.mark.parametrize(
    ("y", "columns", "cause"),
    [
        ([np.nan, np.nan], ["x"], "nothing to predict"),
        (range(5000), ["x"], "Band it into ranges"),
        ([0, 1], ["y"], "predict itself"),
        ([0, 1], ["z"], "no column “z”"),
    ],
)
def test_an_unusable_choice_is_explained(y, columns, cause):
    with pytest.raises(InputError, match=cause):
        Sample(table_with(y), "y", columns)
