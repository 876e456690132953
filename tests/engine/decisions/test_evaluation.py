import math
import random

import pytest
from msgspec.structs import replace
from pytest import approx

from tests.decision_models import chain, chance, decision, model_of, random_model, score, strategies
from treeweb.engine.decisions import wording
from treeweb.engine.decisions.examples import investment, wildcatter
from treeweb.engine.decisions.modelling.model import dump_model, load_model
from treeweb.engine.decisions.solving.evaluation import assess, evaluate

CRITERIA = [
    {"criterion": "expected_value"},
    {"criterion": "expected_value", "goal": "cost"},
    {"criterion": "utility", "risk_tolerance": "15"},
    {"criterion": "utility", "risk_tolerance": "-40"},
    {"criterion": "utility", "risk_tolerance": "25", "goal": "cost"},
    {"criterion": "worst_case"},
    {"criterion": "risk_adjusted", "risk_weight": "0.3"},
    {"criterion": "risk_adjusted", "risk_weight": "1"},
    {"criterion": "risk_adjusted", "risk_weight": "2.5", "goal": "cost"},
]


def best(evaluation):
    return [option.name for option in evaluation.options if option.is_best]


def test_investment_reference_values():
    evaluation = evaluate(investment())
    options = evaluation.options
    assert [option.name for option in options] == ["Xe", "Vàng", "Cổ phiếu"]
    assert [option.expected_value for option in options] == approx([23.5, -100, -20])
    assert [option.std_dev for option in options] == approx([25.2042, 244.9490, 240], abs=5e-5)
    assert [option.variation for option in options] == approx([1.0725, 2.4495, 12], abs=5e-5)
    assert [option.chance_of_loss for option in options] == approx([0.3, 0.6, 0.2])
    assert [option.worst_case for option in options] == [-15, -300, -500]
    assert best(evaluation) == ["Xe"]


@pytest.mark.parametrize(
    ("tolerance", "equivalents", "winner"),
    [
        ("100", [20.1169, -249.3656, -340.0428], "Xe"),
        ("500", [22.8556, -154.2565, -90.5942], "Xe"),
        ("-100", [26.4278, 109.3765, 77.7476], "Vàng"),
    ],
)
def test_investment_certainty_equivalents(tolerance, equivalents, winner):
    evaluation = evaluate(replace(investment(), criterion="utility", risk_tolerance=tolerance))
    assert [o.certainty_equivalent for o in evaluation.options] == approx(equivalents, abs=5e-5)
    assert [o.score for o in evaluation.options] == approx(equivalents, abs=5e-5)
    assert best(evaluation) == [winner]


def test_wildcatter_reference_values():
    evaluation = evaluate(wildcatter())
    assert {o.name: o.expected_value for o in evaluation.options} == approx(
        {"Test": 22.5, "No test": 20}
    )
    results = evaluation.model.children[1]
    assert [evaluation.figures.probabilities[r] for r in results] == approx([0.41, 0.35, 0.24])
    assert wording.policy(evaluation) == [
        "Choose “Test”.",
        "If Seismic result is “No structure”, choose “Do not drill”.",
        "If Seismic result is “Open structure”, choose “Drill”.",
        "If Seismic result is “Closed structure”, choose “Drill”.",
    ]
    assert dict(evaluation.options[0].profile) == approx({-80: 0.2, -10: 0.41, 40: 0.21, 190: 0.18})


@pytest.mark.parametrize("settings", CRITERIA, ids=str)
def test_rollback_equals_enumeration_of_all_strategies(settings):
    rng = random.Random(7)
    for _ in range(200):
        evaluation = evaluate(random_model(rng, depth=4, **settings))
        figures = evaluation.figures
        scored = [(score(figures, lottery), taken) for taken, lottery in strategies(figures)]
        top = max(value for value, _ in scored)
        assert figures.sign * evaluation.worth() == approx(top, abs=1e-9)
        for option in evaluation.options:
            own = max(value for value, taken in scored if option.position in taken)
            lottery = [(p, figures.sign * total) for total, p in option.profile]
            assert figures.sign * option.score == approx(own, abs=1e-9)
            assert score(figures, lottery) == approx(own, abs=1e-9)
            assert option.is_best == (top - own < 1e-9)
        # Under the worst case, a later choice may be free because a worse outcome lies elsewhere.
        if settings["criterion"] in ("expected_value", "risk_adjusted"):
            optimal = set().union(*(taken for value, taken in scored if top - value < 1e-9))
            chosen = {b for p in evaluation.lit for b in evaluation.solution.best.get(p, [])}
            assert chosen == optimal


@pytest.mark.parametrize(
    ("tolerance", "expected"),
    [("10", -1e9 + 10 * math.log(4)), ("-10", 1e9 + 10 * math.log(0.75))],
)
def test_huge_payoffs_with_a_small_tolerance_stay_finite_and_right(tolerance, expected):
    gamble = chance(("Up", 0.75, 10**9), ("Down", 0.25, -(10**9)))
    near = chance(("Up", 0.5, 10), ("Down", 0.5, 0))
    root = decision(("Gamble", 0, gamble), ("Near", 10**9, near), ("Sure", 10**9 + 4))
    evaluation = evaluate(model_of(root, criterion="utility", risk_tolerance=tolerance))
    r = float(tolerance)
    small = -r * math.log(0.5 + 0.5 * math.exp(-10 / r))
    for field in ("score", "certainty_equivalent"):
        found = [getattr(option, field) for option in evaluation.options]
        assert found == approx([expected, 1e9 + small, 1e9 + 4], abs=1e-6, rel=0)
    assert best(evaluation) == (["Sure"] if r > 0 else ["Near"])
    assert evaluation.options[1].std_dev == approx(5)


def test_a_huge_tolerance_gives_the_expected_value():
    evaluation = evaluate(replace(investment(), criterion="utility", risk_tolerance="1e20"))
    assert [option.score for option in evaluation.options] == approx([23.5, -100, -20])


def test_ties_survive_rounding_and_a_difference_of_one_in_a_trillion_does_not_tie():
    thirds = chance(("a", "1/3", 0.1), ("b", "1/3", 0.2), ("c", "rest", 0.6))
    tied = evaluate(model_of(decision(("A", 0, thirds), ("B", 0.3), ("C", 0.29))))
    assert best(tied) == ["A", "B"]
    assert wording.policy(tied) == ["Choose any of “A”, “B”: they tie."]
    assert best(evaluate(model_of(decision(("A", 10**12), ("B", 10**12 + 1))))) == ["B"]


def test_breaking_even_is_no_loss_and_an_impossible_outcome_is_no_worst_case():
    outcomes = chance(("a", 0.7, -0.2), ("b", 0.2, -0.2), ("c", 0.1, 5), ("d", "rest", -99))
    root = decision(("A", 0.3, decision(("Then", -0.1, outcomes))))
    option = evaluate(model_of(root)).options[0]
    assert (option.chance_of_loss, option.worst_case) == (0, 0)


def test_with_equal_worst_cases_the_policy_takes_the_better_average():
    later = decision(("Stay", 0), ("Try", 0, chance(("a", 0.5, 0), ("b", 0.5, 8))))
    evaluation = evaluate(model_of(decision(("A", 0, later)), criterion="worst_case"))
    assert evaluation.options[0].expected_value == 4


def test_a_model_may_start_with_a_chance():
    root = chance(("Rain", 0.5, 0, decision(("In", 2), ("Out", -4))), ("Sun", 0.5, 10))
    evaluation = evaluate(model_of(root))
    assert [option.expected_value for option in evaluation.options] == [6]
    assert wording.policy(evaluation) == ["If “Rain” happens, choose “In”."]


def test_a_tree_thousands_of_levels_deep_needs_no_recursion():
    evaluation = evaluate(load_model(dump_model(chain(3000))))
    assert evaluation.worth() == approx(89 * (1 - 0.99**3000))
    assert len(wording.policy(evaluation)) == 3001


def test_risk_adjusted_value_copes_with_more_strategies_than_could_be_listed():
    def later(i):
        return decision(("Safe", 1), ("Bold", 0, chance(("a", 0.5, 3 + i), ("b", 0.5, -i))))

    root = decision(("Go", 0, chance(*((f"o{i}", "1/200", 0, later(i)) for i in range(200)))))
    cautious = evaluate(model_of(root, criterion="risk_adjusted", risk_weight="50"))
    bold = evaluate(model_of(root, criterion="risk_adjusted", risk_weight="0.000001"))
    assert (cautious.worth(), bold.options[0].expected_value) == approx((1, 1.5))


def test_past_its_limit_the_risk_adjusted_value_is_refused(monkeypatch):
    monkeypatch.setattr("treeweb.engine.decisions.solving.risk_adjusted.MAX_CORNERS", 100)
    evaluation, problems = assess(chain(50, criterion="risk_adjusted"))
    assert evaluation is None
    assert "Choose another criterion" in str(problems[0].message)
