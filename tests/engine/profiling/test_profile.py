from dataclasses import astuple
from pathlib import Path

import msgspec
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mutual_info_score

import treeweb
from treeweb.engine.profiling.detail import MOST_CUTS, gain_curve, histogram, top_values
from treeweb.engine.profiling.profile import Profile, profile_table
from treeweb.engine.profiling.targets import target_options
from treeweb.engine.splits.sample import Sample
from treeweb.engine.splits.search import cut_table, distinct_value_limit, rank_splits
from treeweb.engine.splits.totals import added
from treeweb.engine.tables.conditions import Condition
from treeweb.engine.tables.frames import table_of
from treeweb.engine.tables.preparation import prepare
from treeweb.engine.tables.reading import read_table
from treeweb.engine.tables.steps import FilterRows

SAMPLES = Path(treeweb.__file__).parent / "samples"
TARGETS = {"computer-purchase": "MuaMáy", "transport": "Đi xe"}


def example(name, column=None, value=None):
    steps = [FilterRows(Condition(column, values=(value,)))] if column else []
    return prepare(read_table(SAMPLES / f"{name}.csv"), steps)


def income_curve(table):
    return gain_curve(Sample(table, "MuaMáy", ["ThuNhậpGĐ"]), "ThuNhậpGĐ", None)


def to_four_places(expected):
    return pytest.approx(expected, abs=6e-5)


@pytest.mark.parametrize(
    ("where", "entropy", "gains"),
    [
        (
            ["computer-purchase"],
            0.9403,
            {"CôngViệc": 0.2467, "NơiSống": 0.0481, "SốNgườiGĐ": 0.0292, "ThuNhậpGĐ": 0.1022},
        ),
        (
            ["computer-purchase", "CôngViệc", "CNVC"],
            0.9710,
            {"NơiSống": 0.0200, "SốNgườiGĐ": 0.5710, "ThuNhậpGĐ": 0.9710, "CôngViệc": 0},
        ),
        (["transport"], 1.5850, {"Thu nhập": 0.7094, "Giá xăng": 0.6175, "Giới tính": 0}),
        (["transport", "Thu nhập", "[10,)"], 0.7219, {"Giá xăng": 0.7219, "Giới tính": 0.1710}),
        (["transport", "Thu nhập", "[0,10)"], 0.9852, {"Giá xăng": 0.6995, "Giới tính": 0.0202}),
    ],
)
def test_gains_of_the_worked_examples(where, entropy, gains):
    profile = profile_table(example(*where), TARGETS[where[0]])
    assert profile.entropy == to_four_places(entropy)
    assert {c.name: c.gain for c in profile.columns if c.name in gains} == to_four_places(gains)


def test_every_measure_of_one_column():
    job = profile_table(example("computer-purchase"), "MuaMáy").columns[4].measures
    found = job.expected_entropy, job.split_information, job.gain_ratio, job.gini_gain
    assert found == to_four_places((0.6935, 1.5774, 0.1564, 0.1163))


def test_branch_for_each_income():
    table = example("computer-purchase")
    income = profile_table(table.with_column(table["ThuNhậpGĐ"].as_category()), "MuaMáy").columns[6]
    assert (income.distinct, income.gain) == (9, to_four_places(0.4039))


def test_distinct_valued_limit_is_the_one_that_training_uses():
    table = example("computer-purchase")
    in_training = distinct_value_limit(Sample(table, "MuaMáy", table.names[3:7]))
    assert profile_table(table, "MuaMáy").distinct_value_limit(4) == in_training == 6


def test_gain_at_each_cut_of_income():
    curve = income_curve(example("computer-purchase"))
    assert curve.values.tolist() == [35, 40, 45, 50, 52, 55, 60, 65]
    expected = [0.8926, 0.9300, 0.9152, 0.8380, 0.8500, 0.8950, 0.9253, 0.8926]
    assert curve.expected_entropy == to_four_places(expected)
    gains = [0.0477, 0.0103, 0.0251, 0.1022, 0.0903, 0.0453, 0.0150, 0.0477]
    assert curve.gain == to_four_places(gains)
    assert round(curve.mean, 1) == 49.7
    assert (curve.values[curve.best], curve.values[curve.at_mean]) == (50, 45)


def test_gain_at_each_cut_of_income_among_state_employees():
    curve = income_curve(example("computer-purchase", "CôngViệc", "CNVC"))
    gains = dict(zip(curve.values, curve.gain, strict=True))
    assert gains == to_four_places({40: 0.1710, 45: 0.4200, 60: 0.9710})


def test_record_keeping_columns_are_left_out_and_income_stays():
    profile = profile_table(example("computer-purchase"), "MuaMáy")
    assert [c.name for c in profile.inputs if not c.advised] == ["SốPhiếuĐT", "HọVàTên", "SốCMND"]
    assert msgspec.json.decode(msgspec.json.encode(profile), type=Profile) == profile


def test_gain_of_a_category_is_its_mutual_information_on_labelled_rows():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.choice(list("abcdefg"), 500), "y": rng.choice([0, 1, 2], 500)})
    frame.loc[::9, "y"] = None
    profile, known = profile_table(table_of(frame), "y"), frame.dropna()
    assert profile.columns[0].gain == pytest.approx(mutual_info_score(known.x, known.y) / np.log(2))
    assert (profile.rows, profile.whole.rows) == (500, len(known))


@pytest.mark.parametrize("values", [300, 1000, 10**9])
def test_category_too_large_to_search_has_the_measures_of_the_search(values):
    rng = np.random.default_rng(4)
    frame = pd.DataFrame(
        {"x": rng.integers(values, size=900).astype(str), "y": rng.integers(3, size=900)}
    )
    frame.loc[::11, "x"] = frame.loc[::13, "y"] = None
    sample = Sample(table_of(frame), "y", ["x"])
    (searched,) = rank_splits(sample, sample.train_rows, "each-value")
    counted = profile_table(sample.table, "y").columns[0]
    assert len(sample.table["x"].labels) > 255
    assert astuple(counted.measures) == pytest.approx(astuple(searched.measures))


@pytest.mark.parametrize("values", [3, 92, 400, None])
def test_noise_seldom_beats_chance_and_signal_does(values):
    rng = np.random.default_rng(1)
    y = rng.choice(3, 600, p=[0.6, 0.3, 0.1])
    draw = (
        (lambda: rng.integers(values, size=600).astype(str)) if values else lambda: rng.random(600)
    )
    frame = pd.DataFrame({f"noise {i}": draw() for i in range(200)})
    frame = frame.assign(signal=y + rng.normal(0, 2, 600), y=y)
    *noise, signal = profile_table(table_of(frame), "y").inputs
    assert np.mean([not column.within_chance for column in noise]) < 0.1
    assert np.median([column.gain / column.chance_gain for column in noise]) > 0.25
    assert not signal.within_chance


@pytest.fixture
def large_sample():
    rng = np.random.default_rng(2)
    x = rng.lognormal(size=5000)
    frame = pd.DataFrame({"x": x, "y": x + rng.normal(size=5000) > 2})
    frame.loc[::7, "x"] = None
    return Sample(table_of(frame), "y", ["x"])


def test_thinned_curve_is_exact_and_keeps_the_best_cut(large_sample):
    column = profile_table(large_sample.table, "y").columns[0]
    curve = gain_curve(large_sample, "x", column.cut)
    every = cut_table(large_sample, "x", large_sample.train_rows)
    assert len(curve.values) <= MOST_CUTS + 2 < len(every.values)
    assert curve.gain == pytest.approx(every.gain[np.searchsorted(every.values, curve.values)])
    assert curve.gain[curve.best] == pytest.approx(column.gain)


def test_bars_and_top_values_account_for_every_row(large_sample):
    for tally in (histogram(large_sample, "x"), top_values(large_sample, "x", 10)):
        counted = np.array(added([*tally.totals, tally.others, tally.blank]).sums)
        assert counted.tolist() == large_sample.sums(large_sample.train_rows).tolist()
        assert tally.blank.rows == 715


@pytest.mark.parametrize("name", TARGETS)
def test_last_column_is_suggested_as_the_target(name):
    assert target_options(example(name))[0].name == TARGETS[name]


def test_target_is_suggested_by_its_header_and_a_quantity_is_told_apart():
    rng = np.random.default_rng(3)
    frame = pd.DataFrame(
        {"sex": [*"FM"] * 50, "Đã rời bỏ": [0, 0, 1, 0] * 25, "fee": rng.random(100)}
    )
    options = [(o.name, o.is_quantity) for o in target_options(table_of(frame))]
    assert options == [("Đã rời bỏ", False), ("fee", True), ("sex", False)]
