import math
import random

import numpy as np
import pytest
from pytest import approx

from tests.decision_models import chance, decision, market_test, model_of, random_model
from treeweb.engine.decisions import wording
from treeweb.engine.decisions.editing.nodes import set_fields
from treeweb.engine.decisions.examples import investment, wildcatter
from treeweb.engine.decisions.modelling.model import NamedValue
from treeweb.engine.decisions.sensitivity.analysis import one_way, tornado
from treeweb.engine.decisions.sensitivity.inputs import Variation, all_inputs, model_inputs
from treeweb.engine.decisions.solving.evaluation import evaluate
from treeweb.engine.errors import InputError


def vary(model, label, *bounds):
    figures = evaluate(model).figures
    return one_way(figures, next(i for i in all_inputs(figures) if i.label == label), *bounds)


def flips(*arguments):
    return [flip.at for flip in vary(*arguments).flips]


def test_investment_thresholds_are_exact():
    assert flips(investment(), "Probability of Vàng › Lợi") == [0.647]
    assert flips(investment(), "Payoff of Cổ phiếu › Lợi") == [154.375]
    assert wording.sensitivity_sentences(
        investment(), vary(investment(), "Payoff of Vàng › Lợi")
    ) == ["At 508.75 the best choice flips: “Xe” below it, “Vàng” above it."]


def test_the_odds_of_one_event_move_under_every_option_at_once():
    large = chance(("High", 0.5, 100), ("Fair", 0.3, 0), ("Low", "rest", -100))
    small = chance(("Low", 0.2, 10), ("High", "rest", 30), ("Fair", 0.3, 10))
    model = model_of(decision(("Large", 0, large), ("Small", 0, small)))
    chances = [i.label for i in model_inputs(evaluate(model).figures) if i.is_chance]
    assert chances == [f"Probability of {name}, wherever it occurs" for name in ("High", "Fair")]
    # 200 p - 70 = 20 p + 10
    assert flips(model, chances[0]) == [approx(4 / 9)]


def test_the_test_is_worth_its_fee_up_to_twelve_and_a_half():
    found = vary(wildcatter(), "Test fee")
    assert wording.sensitivity_sentences(wildcatter(), found) == [
        "At 12.5 the best choice flips: “Test” below it, “No test” above it."
    ]


def test_risk_tolerance_at_the_flip_makes_the_options_equal():
    assert flips(investment(), "Risk tolerance, avoiding risk") == []
    (r,) = flips(investment(), "Risk tolerance, seeking risk", -1e5, -150)[:1]
    xe = 0.7 * math.exp(-40 / r) + 0.3 * math.exp(15 / r)
    gold = 0.4 * math.exp(-200 / r) + 0.6 * math.exp(300 / r)
    shares = 0.8 * math.exp(-100 / r) + 0.2 * math.exp(500 / r)
    assert xe == approx(max(gold, shares), rel=1e-9)


def test_a_window_far_narrower_than_a_step_is_found():
    root = decision(("Low", "-x"), ("Narrow", 0.001), ("High", "x"))
    assert flips(model_of(root, values=(NamedValue("x", "5"),)), "x", -333, 1000) == [-0.001, 0.001]


def test_a_probability_used_twice_on_a_path_flips_at_the_root_of_its_square():
    twice = chance(("a", "p", 0, chance(("a", "p", 1), ("b", "rest", 0))), ("b", "1 - p", 0))
    model = model_of(decision(("Try", 0, twice), ("Sure", 0.5)), values=(NamedValue("p", "0.3"),))
    assert flips(model, "p") == [approx(math.sqrt(0.5), rel=1e-9)]


@pytest.mark.parametrize(
    ("last", "at", "expected"),
    [(0.2, 0.75, [0.75, 0.15, 0.1]), ("rest", 0.6, [0.6, 0.3, 0.1]), ("rest", 0.9, [0.9, 0.1, 0])],
)
def test_other_branches_make_room_for_a_probability(last, at, expected):
    figures = evaluate(model_of(chance(("a", 0.5, ""), ("b", 0.3, ""), ("c", last, "")))).figures
    assert Variation(figures, model_inputs(figures)[0]).at(at).probabilities[1:] == approx(expected)


def test_the_range_is_cut_to_where_the_model_makes_sense():
    assert vary(wildcatter(), "P dry", 0.1, 5).points[-1].at == approx(0.8)
    with pytest.raises(InputError, match="lower to a higher"):
        vary(wildcatter(), "Test fee", 5, 5)
    with pytest.raises(InputError, match="one side of 0"):
        vary(wildcatter(), "Risk tolerance, avoiding risk", -5, 5)


def test_the_first_choice_changes_at_the_flips_and_nowhere_else():
    rng, seen = random.Random(11), 0
    for _ in range(40):
        model = random_model(rng)
        figures = evaluate(model).figures
        varied = rng.choice([i for i in model_inputs(figures) if i.kind == "payoff"])
        found = [
            f.at
            for f in one_way(figures, varied, -200, 200).flips
            if model.parents[f.below[0]] == 0
        ]
        grid = (np.linspace(-199, 199, 40) + math.pi / 10).tolist()
        edited = [set_fields(model, {varied.index: {"payoff": repr(x)}}) for x in grid]
        chosen = [evaluate(m).solution.best[0][0] for m in edited]
        for i in range(len(grid) - 1):
            assert (chosen[i] != chosen[i + 1]) == any(grid[i] < x < grid[i + 1] for x in found)
        seen += len(found)
    assert seen > 10


def test_tornado_is_sorted_and_marks_inputs_that_change_the_choice():
    swings = tornado(evaluate(investment()).figures)
    by_label = {swing.varied.label: swing for swing in swings}
    payoff = by_label["Payoff of Xe › Lợi"]
    assert (payoff.low.score, payoff.high.score, payoff.changes_choice) == approx(
        (17.9, 29.1, False)
    )
    assert swings[0] is by_label["Probability of Cổ phiếu › Lợi"]
    assert (swings[0].high.score, swings[0].changes_choice) == (approx(76), True)


def test_tornado_uses_a_named_values_own_bounds():
    fee = next(s for s in tornado(evaluate(wildcatter()).figures) if s.varied.label == "Test fee")
    assert (fee.low.score, fee.high.score) == approx((32.5, 20))


def test_the_odds_after_a_test_follow_the_odds_before_it():
    figures = evaluate(market_test()).figures
    high = next(i for i in model_inputs(figures) if i.label == "Probability of Launch › High")
    moved = Variation(figures, high).at(0.65).probabilities
    # The test still says "good" for 90% of high sales, 50% of fair and 10% of low ones.
    good = [0.65 * 0.9, 0.2 * 0.5, 0.15 * 0.1]
    assert moved[7] == approx(sum(good))
    assert moved[9:12] == approx([share / sum(good) for share in good])


def test_the_tornado_has_inputs_of_zero_and_formulas_with_their_own_bounds():
    values = (
        NamedValue("discount", "0"),
        NamedValue("price", "100"),
        NamedValue("sales", "10 * price * (1 - discount)"),
        NamedValue("margin", "sales / 2", "300", "900"),
    )
    gamble = chance(("Crash", 0, -500), ("Fine", "rest", "margin"))
    model = model_of(decision(("Sell", "0", gamble), ("Keep", 400)), values=values)
    bars = {
        swing.varied.label: (swing.low.at, swing.high.at, swing.low.score, swing.high.score)
        for swing in tornado(evaluate(model).figures)
    }
    assert bars["margin"] == approx((300, 900, 400, 900))
    assert bars["Payoff of Sell"] == approx((-100, 100, 400, 600))
    assert bars["discount"] == approx((-0.2, 0.2, 600, 400))
    assert bars["Probability of Sell › Crash"] == approx((0, 0.2, 500, 400))
    assert "sales" not in bars
