import numpy as np
import pytest
from pytest import approx

from tests.nodes import make_node, totals
from tests.weighted import by_age, leaf_of, loans
from treeweb.engine.decisions.amounts import linear_payoff
from treeweb.engine.decisions.from_tree import Action, ActionPlan
from treeweb.engine.decisions.information.value import value_of_information
from treeweb.engine.decisions.sensitivity.analysis import one_way, tornado
from treeweb.engine.decisions.sensitivity.inputs import model_inputs
from treeweb.engine.decisions.solving.evaluation import evaluate
from treeweb.engine.errors import InputError
from treeweb.engine.rules.extraction import tree_rules
from treeweb.engine.rules.rule import Rule, RuleSet
from treeweb.engine.splits.split import CutSplit
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.tree import ColumnInfo, Tree

ACTIONS = [Action("Call (now)", (-10, 40)), Action("Don't call", (0, 0))]


def rules():
    root = make_node(0, (80, 20), 0, aside=(16, 4))
    tree = Tree(
        settings=Settings("Leaves", ()), classes=("<=50K", ">50K"), columns=(), nodes=(root,)
    )
    counts = [((70, 5), (15, 1)), ((10, 15), (1, 3)), ((0, 0), ())]
    made = (
        Rule(n, (), sums=(), label=0).with_totals(*map(totals, pair))
        for n, pair in enumerate(counts, 1)
    )
    return RuleSet(tree, tuple(made))


def test_best_action_and_profit_of_each_rule():
    plan = ActionPlan(rules(), ACTIONS)
    assert [(found.best, found.profit) for found in plan.by_rule] == [
        ([1], 0),
        ([0], 20),
        ([0, 1], 0),
    ]
    assert plan.profit() == approx((100, 5, 0))
    assert plan.profit(set_aside=True) == approx((20, 5.5, 0))


def test_the_model_agrees_with_the_plan_and_values_a_perfect_prediction():
    evaluation = evaluate(ActionPlan(rules(), ACTIONS).model())
    assert [option.expected_value for option in evaluation.options] == approx([5, 0, 0])
    information = value_of_information(evaluation.figures)
    assert (information.evpi, information.beyond_best) == approx((8, 3))


def test_no_rate_makes_one_action_for_everyone_beat_acting_by_rule():
    figures = evaluate(ActionPlan(rules(), ACTIONS).model()).figures
    rates = [varied for varied in model_inputs(figures) if varied.is_chance]
    for varied in rates:
        for point in one_way(figures, varied).points:
            assert point.scores[0] == approx(point.score)
    assert not any(swing.changes_choice for swing in tornado(figures))
    assert [varied.label.removeprefix("Probability of ") for varied in rates] == [
        "Act by rule › Rule 1",
        "<=50K after Act by rule › Rule 1",
        "<=50K after Act by rule › Rule 2",
        "<=50K overall",
    ]


def test_a_rule_is_parted_where_its_leaves_call_for_different_actions():
    nodes = (
        make_node(0, (155, 45), 0, CutSplit("Months", (12,), 0), (1, 2)),
        make_node(1, (60, 40), 0),
        make_node(2, (95, 5), 0),
    )
    columns = (ColumnInfo("Months", "number"),)
    tree = Tree(
        settings=Settings("Leaves", ()), classes=("No", "Yes"), columns=columns, nodes=nodes
    )
    plan = ActionPlan(tree_rules(tree), ACTIONS)
    assert [(found.title, found.best, found.profit) for found in plan.by_rule] == [
        ("Rule 1, part 1", [0], 10),
        ("Rule 1, part 2", [1], 0),
    ]
    assert evaluate(plan.model()).worth() == approx(5) == plan.profit().by_rule

    dear = ActionPlan(tree_rules(tree), [Action("Call", (-90, 40)), ACTIONS[1]])
    assert [(found.title, found.best) for found in dear.by_rule] == [("Rule 1", [1])]


def test_actions_need_names_of_their_own():
    with pytest.raises(InputError, match="name of its own"):
        ActionPlan(rules(), [Action("Call", (1, 2)), Action("call", (2, 1))])


@pytest.mark.parametrize("weighting", [{}, {"weight": "count"}, {"sampling_weight": "wgt"}])
def test_payoffs_on_each_rows_own_loan_add_up_as_they_do_row_by_row(weighting):
    tree, sample = by_age(loans(), "status", amounts=("loan",), **weighting)
    lend, refuse = Action("Lend", (-5, -5), {"loan": (0.2, -0.6)}), Action("Refuse", (0, 0))
    plan, rows = ActionPlan(tree_rules(tree), [lend, refuse]), sample.train_rows
    weights = sample.weights_of(rows)
    earned = weights * (np.where(sample.y, -0.6, 0.2) * sample.table["loan"].data - 5)
    by_leaf = np.bincount(leaf_of(sample, rows), earned)
    assert [found.best for found in plan.by_rule] == [[int(total < 0)] for total in by_leaf]
    assert plan.profit().by_rule == approx(by_leaf.clip(0).sum() / weights.sum()) != 0
    options = [option.expected_value for option in evaluate(plan.model()).options]
    assert options == approx([plan.profit().by_rule, earned.sum() / weights.sum(), 0])


COLUMNS = ("bill", "fee (net)", "Số tiền")


@pytest.mark.parametrize(
    ("typed", "terms"),
    [
        ("-10", (-10, {})),
        ("30% * Bill - 10", (-10, {"bill": 0.3})),
        ("=([fee (net)] + [bill]) / 4 + bill", (0, {"fee (net)": 0.25, "bill": 1.25})),
        ("-[số tiền] × 0,5", (0, {"Số tiền": -0.5})),
    ],
)
def test_a_payoff_is_a_constant_and_margins(typed, terms):
    assert linear_payoff(typed, COLUMNS) == terms


@pytest.mark.parametrize("typed", ["bill * bill", "bill * [Số tiền]", "5 / bill", "[loan]", "loan"])
def test_a_payoff_that_cannot_be_totalled_is_refused(typed):
    with pytest.raises(InputError, match=r"cannot be totalled|“loan”"):
        linear_payoff(typed, COLUMNS)
