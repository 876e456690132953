import numpy as np
import pytest

from tests.weighted import by_age, loans, written_out
from treeweb.engine.decisions.campaign import Campaign, Stake, best_rows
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
    promised = [part.promised for part in plan.parts]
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
        held += plan.finds.low <= new["y"].data[plan.listed].sum() <= plan.finds.high
        widths.append(plan.finds.high - plan.finds.low)
    assert held >= 90 and max(widths) < 200


def test_the_last_segment_is_drawn_at_random_and_rows_without_a_rule_never():
    priorities = np.array([1] * 100 + [np.nan, 2, np.nan, 2])
    short, long = (best_rows(priorities, limit).tolist() for limit in (22, 50))
    assert short[:2] == [101, 103] and short[2:] == sorted(short[2:]) and short[-1] > 50
    assert set(short) < set(long)
    assert len(best_rows(priorities, 1000)) == 102


def test_each_rows_own_loan_sets_the_order_and_the_profit():
    tree, _ = by_age(loans(), "status")
    young, old = (tree.target.value(tree.leaves[place]) for place in (0, 3))
    own = np.array([100, 9000, np.nan, 500, np.nan])
    plan = Campaign(tree, 3, np.array([1, 4, 4, 1, 0]), Stake("loan", own))
    assert plan.listed.tolist() == [1, 2, 3]
    worth = (9000 + 3200) * old + 500 * young
    assert plan.profit(10, 0.3).expected == pytest.approx(0.3 * worth - 30)
    assert plan.paying_rows(50, 0.3) == 3


def test_without_a_file_segments_go_by_the_money_in_the_outcomes_rows():
    table = loans()
    tree, _ = by_age(table, "status", amounts=("loan",))
    plan = Campaign(tree, 400, stake=Stake("loan"))
    assert plan.worth.expected == pytest.approx(table["loan"].data @ table["status"].data)
    each = [part.worth / part.taken for part in plan.parts]
    assert each == sorted(each, reverse=True)


@pytest.mark.parametrize("target", ["status", "spend"])
def test_the_range_holds_the_money_that_new_rows_yield(target):
    held = 0
    for seed in range(100):
        tree, new = by_age(loans(seed, 1200), target, set_aside=0.3)[0], loans(seed + 100, 600)
        loan, values = new["loan"].data, new[target].data
        stake = Stake("loan", loan, loan.std() / loan.mean()) if target == "status" else None
        plan = Campaign(tree, 200, score_table(tree, new).rule_numbers, stake)
        found = (values * loan if stake else values)[plan.listed].sum()
        held += plan.worth.low <= found <= plan.worth.high
        assert plan.worth.high < 1.5 * plan.worth.expected
    assert held >= 90


def test_a_plan_from_counts_equals_that_from_the_table_written_out():
    def figures(table, **weighting):
        tree, _ = by_age(table, "status", set_aside=0.3, amounts=("loan",), **weighting)
        plan = Campaign(tree, 300, stake=Stake("loan"))
        return plan.available, *plan.finds, *plan.profit(5, 0.1)

    assert figures(loans(), weight="count") == pytest.approx(figures(written_out(loans())))


def test_a_true_rate_corrects_the_finds():
    tree, _ = by_age(loans(), "status", true_rate=0.02, true_rate_of="hỏng")
    assert Campaign(tree, 400).finds.expected == pytest.approx(8, abs=0.1)
