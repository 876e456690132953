import numpy as np
import pytest

from tests.engine.splits.random_tables import exhaustive_gain, gain_of, random_sample
from treeweb.engine.splits.measures import entropy
from treeweb.engine.splits.sample import Sample
from treeweb.engine.splits.search import cut_table, rank_splits, value_counts
from treeweb.engine.splits.split import CutSplit
from treeweb.engine.tables.table import Column, Table


def sample_of(y, **columns):
    def column(name, values):
        if not isinstance(values[0], str):
            return Column(name, "number", np.array(values, dtype=float))
        labels, codes = np.unique(values, return_inverse=True)
        return Column.from_codes(name, codes, labels.tolist())

    table = Table(tuple(column(name, list(values)) for name, values in {**columns, "y": y}.items()))
    return Sample(table, "y", list(columns))


def best(sample, **options):
    return rank_splits(sample, sample.train_rows, **options)[0]


def test_entropy_of_three_classes():
    assert entropy([7, 3, 2]) == pytest.approx(1.3844, abs=5e-5)


@pytest.mark.parametrize("criterion", ["entropy", "gini"])
@pytest.mark.parametrize("blanks", [0, 0.25])
@pytest.mark.parametrize(("classes", "rows"), [(2, 40), (2, 1500), (3, 1500), (7, 900)])
@pytest.mark.parametrize("weighted", [False, True])
def test_each_columns_split_is_the_best_there_is(criterion, blanks, classes, rows, weighted):
    sample = random_sample(rows + classes, rows, classes, blanks, set_aside=0.25)
    weights = np.linspace(0.4, 2.3, classes) if weighted else np.ones(classes)
    ranked = rank_splits(sample, sample.train_rows, "binary", criterion, weights)
    gains = [gain_of(candidate.counts, criterion, weights) for candidate in ranked]
    assert {candidate.split.column for candidate in ranked} == set(sample.columns)
    assert (np.diff(gains) < 1e-9).all()
    for candidate, gain in zip(ranked, gains, strict=True):
        name, rows = candidate.split.column, sample.train_rows
        assert (sample.branch_sums(candidate.split, rows) == candidate.counts).all()
        assert gain == pytest.approx(
            exhaustive_gain(sample, name, rows, criterion, weights), abs=1e-10
        )


def test_the_cut_table_agrees_with_the_search():
    sample = random_sample(1, 800, blanks=0.2)
    for candidate in rank_splits(sample, sample.train_rows):
        if isinstance(candidate.split, CutSplit):
            table = cut_table(sample, candidate.split.column, sample.train_rows)
            top = table.gain.argmax()
            assert table.gain[top] == pytest.approx(candidate.measures.gain)
            assert (table.cuts[top],) == candidate.split.cuts
            assert table.blank_branch[top] == candidate.split.blank_branch


def test_value_counts_keep_blanks_apart():
    sample = sample_of("abab", x=[2, 1, np.nan, 1])
    found = value_counts(sample, "x", sample.train_rows)
    assert (found.values, found.counts.tolist(), found.blank.tolist()) == (
        [1, 2],
        [[0, 2], [1, 0]],
        [1, 0],
    )


@pytest.mark.parametrize("size", [4, 200])  # in one block and in several
def test_ties_go_to_the_lower_cut(size):
    y = ["a"] * (size // 4) + ["b"] * (size // 2) + ["a"] * (size // 4)
    assert best(sample_of(y, x=range(size))).split.cuts == (size // 4,)


def test_ties_go_to_fewer_values_and_then_to_the_earlier_column():
    sample = sample_of("aabb", many=[1, 2, 3, 4], first=[1, 1, 2, 2], second="ppqq")
    ranked = rank_splits(sample, sample.train_rows)
    assert [candidate.split.column for candidate in ranked] == ["first", "second", "many"]


@pytest.mark.parametrize("size", [6, 300])
def test_blanks_that_decide_the_class_get_a_branch_and_no_cut(size):
    sample = sample_of("ab" * size, income=[np.nan if i % 2 else i for i in range(2 * size)])
    assert best(sample).split == CutSplit("income", (), blank_branch=1)


def test_a_middle_category_can_stand_against_the_rest():
    assert best(sample_of("nynnyn", region="123123")).split.groups == (("1", "3"), ("2",))


def test_a_pure_node_and_a_constant_column_do_no_harm():
    sample = sample_of("aaa", x=[1, 2, 3], same=[5, 5, 5])
    assert [(c.split.column, c.measures.gain) for c in rank_splits(sample, sample.train_rows)] == [
        ("x", 0)
    ]


@pytest.mark.parametrize("classes", [2, 3])
def test_thousands_of_categories_are_grouped_by_class(classes):
    towns = np.random.default_rng(0).integers(3000, size=6000)
    sample = sample_of([f"c{t % classes}" for t in towns], town=[f"t{t}" for t in towns])
    for rows in (sample.train_rows, sample.train_rows[:100]):
        counts = rank_splits(sample, rows)[0].counts
        assert (counts.min(axis=0) == 0).all()
