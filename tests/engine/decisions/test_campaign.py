import numpy as np
import pytest

from treeweb.engine.decisions.campaign import Campaign, listed_rows
from treeweb.engine.scoring.scores import score_table
from treeweb.engine.tables.table import Column, Table
from treeweb.engine.trees.quality.evaluation import stored_evaluation
from treeweb.engine.trees.quality.ranking import outcome_ranking
from treeweb.engine.trees.sampling import make_sample
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.training import train


def customers(rows, seed):
    rng = np.random.default_rng(seed)
    town = rng.integers(4, size=rows)
    buys = rng.random(rows) < np.array([0.1, 0.4, 0.02, 0.25])[town]
    return Table(
        (Column.from_codes("town", town, "abcd"), Column.from_codes("y", buys, ("no", "yes")))
    )


def tree_of(table):
    settings = Settings("y", ("town",), method="id3", set_aside=0.25).looking_for("yes")
    return train(make_sample(table, settings), settings)


def test_the_yield_is_that_of_the_set_aside_rows():
    tree = tree_of(customers(4000, 0))
    plan = Campaign(tree, 1600)
    promised = [part.evidence.promised for part in plan.parts]
    assert promised == pytest.approx([0.4, 0.25], abs=0.04)
    assert (plan.rows, plan.available) == (1600, 4000)
    ranking = outcome_ranking(tree, stored_evaluation(tree))
    assert plan.recall == pytest.approx(ranking.gain_at(0.4))
    assert plan.profit(2, 10).expected == pytest.approx(10 * plan.finds.expected - 3200)
    assert plan.paying_rows(3.2, 10) == plan.parts[0].rows
    assert Campaign(tree, 10**15).rows == 4000


def test_the_range_holds_what_new_rows_yield():
    held, widths = 0, []
    for seed in range(100):
        tree, new = tree_of(customers(2000, seed)), customers(3000, seed + 100)
        numbers = score_table(tree, new).rule_numbers
        plan = Campaign(tree, 1000, numbers)
        rows = listed_rows(numbers, [part.rule.number for part in plan.parts], 1000)
        held += plan.finds.low <= new["y"].data[rows].sum() <= plan.finds.high
        widths.append(plan.finds.high - plan.finds.low)
    assert held >= 90 and max(widths) < 200


def test_the_last_segment_is_drawn_at_random_and_rows_without_a_rule_never():
    numbers = np.array([1] * 100 + [0, 2, 3, 2])
    short, long = (listed_rows(numbers, [2, 1], limit).tolist() for limit in (22, 50))
    assert short[:2] == [101, 103] and short[2:] == sorted(short[2:]) and short[-1] > 50
    assert set(short) < set(long)
    assert len(listed_rows(numbers, [2, 1], 1000)) == 102
