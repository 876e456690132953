"""The profile with weights, and the columns that look like weights."""

from itertools import product

import msgspec
import numpy as np
import pandas as pd
import pytest

from treeweb.engine.profiling.counts import find_counts, find_sampling_weight
from treeweb.engine.tables.frames import table_of
from treeweb.engine.tables.table import Column, Table
from treeweb.engine.trees.advised import Request, start_by_hand
from treeweb.engine.trees.profiled import profile_for
from treeweb.engine.trees.settings import Settings


def random_frame(seed):
    """With blanks, a leak, a repeat, a person who comes back, and rows of no cases."""
    rng = np.random.default_rng(seed)
    rows = int(rng.integers(40, 500))
    age, shop = rng.integers(18, 80, rows).astype(float), rng.choice(list("abcdef"), rows)
    spend = (age * rng.gamma(3, 1, rows) + 40 * (shop == "a")).round(1)
    left = np.where(rng.random(rows) < age / 120, "yes", "no")
    frame = pd.DataFrame({"age": age, "months": 12 * age, "shop": shop, "spend": spend})
    frame["town"] = [f"t{i}" for i in rng.integers(0, 900, rows)]
    frame["spend with tax"] = 1.1 * spend + rng.random(rows)
    frame["cancel reason"] = pd.Series(rng.choice(list("xyz"), rows)).where(left == "yes")
    frame["left"] = left
    if seed % 2:
        frame["customer"] = [f"C{i:03}" for i in rng.integers(0, 30, rows)]
    for name in ("shop", "spend", "left"):
        frame.loc[rng.random(rows) < 0.05, name] = None
    return frame, rng.integers(0, 6, rows), rng.gamma(2, 1, rows)


def flat(value, path=""):
    if not isinstance(value, dict | list | tuple):
        return {path: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {k: v for key, part in items for k, v in flat(part, f"{path}/{key}").items()}


def figures(frame, target, **weights):
    profile = profile_for(table_of(frame), Settings(target, (), **weights))
    summary = {k: v for k, v in profile.to_json().items() if k in ("entropy", "mean", "spread")}
    facts = profile.inputs, profile.cases, profile.class_cases, profile.group, summary
    return flat(msgspec.to_builtins(facts))


@pytest.mark.parametrize("target", ["left", "spend"])
@pytest.mark.parametrize("seed", range(8))
def test_frequencies_give_the_profile_and_advice_of_the_table_written_out(seed, target):
    frame, counts, _ = random_frame(seed)
    in_full = frame.loc[frame.index.repeat(counts)]
    expected = figures(in_full, target)
    assert {"leak", "repeat"} <= set(expected.values())
    assert figures(frame.assign(n=counts), target, weight="n") == pytest.approx(expected, abs=1e-9)

    def trained(table, **weight):
        request = Request(Settings(target, (), **weight), advise_columns=True, advise_group=True)
        chosen = start_by_hand(table_of(table), request).settings
        return chosen.columns, chosen.group, chosen.aim, chosen.outcome

    assert trained(frame.assign(n=counts), weight="n") == trained(in_full)


@pytest.mark.parametrize("target", ["left", "spend"])
@pytest.mark.parametrize("seed", range(4))
def test_the_scale_of_sampling_weights_changes_nothing(seed, target):
    frame, _, weights = random_frame(seed)
    found, small, large = (
        figures(frame.assign(w=weights * scale), target, sampling_weight="w")
        for scale in (1, 1e-7, 3e9)
    )
    assert small == pytest.approx(found, abs=1e-9) and large == pytest.approx(found, abs=1e-9)
    plain = figures(frame, target)
    assert figures(frame.assign(w=7.0), target, sampling_weight="w") == pytest.approx(
        plain, abs=1e-9
    )
    assert found["/0/0/chance_gain"] > plain["/0/0/chance_gain"]


def test_one_row_with_all_the_weight_explains_nothing():
    frame = pd.DataFrame({"x": [*"abc"] * 10, "y": np.arange(30.0), "w": [1e12] + [1e-6] * 29})
    [column] = profile_for(table_of(frame), Settings("y", (), sampling_weight="w")).inputs
    assert column.gain == 0


def crossed(count="Freq", sizes=(4, 2, 2, 2)):
    cells = list(product(*(list("abcdefgh"[:size]) for size in sizes)))
    frame = pd.DataFrame(cells, columns=list("pqrstu"[: len(sizes)]))
    return frame.assign(**{count: np.random.default_rng(1).integers(0, 300, len(cells))})


@pytest.mark.parametrize("name", ["Freq", "n", "Count of id", "Tần số", "Passengers", "weight"])
def test_a_full_table_of_counts_is_recognised(name):
    assert find_counts(table_of(crossed(name))) == name
    assert find_counts(table_of(crossed(name)), target=name) is None


def test_a_table_of_counts_may_lack_rows_and_have_more_columns():
    frame = crossed(sizes=(8, 5, 3, 2)).sample(90, random_state=1)
    frame = frame.assign(row=range(1, 91), percent=frame["Freq"] / frame["Freq"].sum())
    assert find_counts(table_of(frame)) == "Freq"
    assert find_counts(table_of(crossed(sizes=(2, 2)))) == "Freq"
    assert find_counts(table_of(crossed(sizes=(8,) * 5))) == "Freq"


def test_the_row_number_of_a_table_of_counts_is_no_input():
    frame = crossed().assign(row=range(1, 33))
    profile = profile_for(table_of(frame), Settings("s", (), weight="Freq"))
    assert [column.name for column in profile.inputs if column.advised] == ["p", "q", "r"]


@pytest.mark.parametrize("rows", [12, 60, 2000])
def test_a_count_among_single_cases_raises_no_alarm(rows):
    rng = np.random.default_rng(rows)
    for _ in range(20):
        frame = {f"c{i}": rng.choice(list("abcdefg"[: rng.integers(2, 8)]), rows) for i in range(4)}
        frame |= {"Frequency": rng.poisson(4, rows), "age": rng.integers(18, 80, rows)}
        assert find_counts(table_of(pd.DataFrame(frame))) is None


@pytest.mark.parametrize("name", ["price", "score", "Doanh thu"])
def test_a_measure_for_each_combination_is_no_count(name):
    assert find_counts(table_of(crossed(name))) is None


@pytest.mark.parametrize(
    ("name", "mean", "is_offered"),
    [
        ("fnlwgt", 2e5, True),
        ("WGT", 40, True),
        ("Trọng số", 3, True),
        ("sample_weight", 9, True),
        ("weight", 1, True),
        ("weight", 70, False),
        ("Shell weight", 1, False),
    ],
)
def test_a_survey_weight_is_offered_by_its_header(name, mean, is_offered):
    table = table_of(pd.DataFrame({name: mean * np.linspace(0.5, 1.5, 50)}))
    assert find_sampling_weight(table) == (name if is_offered else None)


def test_a_survey_weight_is_offered_by_its_label():
    column = Column("wt", "number", np.linspace(100, 300, 50), label="Design weight")
    assert find_sampling_weight(Table((column,))) == "wt"
