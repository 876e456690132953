import random

import pytest
from pytest import approx

from tests.decision_models import chance, decision, launch, model_of, random_model
from treeweb.engine.decisions.editing.adding_tests import Subject, Trial, add_test
from treeweb.engine.decisions.editing.nodes import set_fields
from treeweb.engine.decisions.editing.values import change_value
from treeweb.engine.decisions.examples import investment, wildcatter
from treeweb.engine.decisions.information.value import value_of_information
from treeweb.engine.decisions.sensitivity.analysis import one_way
from treeweb.engine.decisions.sensitivity.inputs import model_inputs
from treeweb.engine.decisions.solving.evaluation import evaluate
from treeweb.engine.errors import InputError

LAUNCH = model_of(decision(("Launch", 0, launch()), ("Stop", 0)))
SURVEY = Trial("Survey", "20", ("Good", "Bad"), [("90%", ""), ("0.5", "0.5"), ("rest", "9/10")])


def with_test(model, position, trial):
    return add_test(Subject(evaluate(model).figures, position), trial)


def appraised(model):
    found = value_of_information(evaluate(model).figures)
    return [found.evpi, *(x for test in found.tests for x in (test.worth, test.cost))]


def test_bayes_rule_gives_the_odds_and_the_worth():
    model = with_test(LAUNCH, 1, SURVEY)
    figures = evaluate(model).figures
    odds = [figures.probabilities[p] for p, n in enumerate(model.nodes) if n.label == "High"]
    assert odds == approx([0.3, 0.54, 0.06])
    assert appraised(model) == approx([120, 73, 20])


def test_the_wildcatter_from_its_likelihoods():
    well = chance(("Dry", 0.5, -70), ("Wet", 0.3, 50), ("Soaking", "rest", 200))
    rates = [("0.6", "0.3", "0.1"), ("0.3", "0.4", "0.3"), ("0.1", "0.4", "0.5")]
    seismic = Trial("Seismic", "10", ("None", "Open", "Closed"), rates)
    model = with_test(model_of(decision(("Drill", 0, well), ("Stop", 0))), 1, seismic)
    assert appraised(model) == approx([35, 12.5, 10])


def test_with_costs_the_fee_is_added():
    repair = chance(("Breaks", 0.5, 100), ("Lasts", 0.5, 0))
    model = model_of(decision(("Keep", 0, repair), ("Replace", 40)), goal="cost")
    model = with_test(model, 1, Trial("Inspect", "5", ("Worn", "Fine"), [("1", ""), ("0", "")]))
    assert (evaluate(model).worth(), *appraised(model)) == approx((25, 20, 20, 5))


def test_the_odds_stay_consistent_when_a_figure_is_changed():
    model = with_test(LAUNCH, 1, SURVEY)
    high = [named.name for named in model.values].index("P High")
    assert appraised(change_value(model, high, "value", "0.2")) == approx([140, 94, 20])
    loss = [named.name for named in model.values].index("Payoff of Launch › Low")
    assert appraised(change_value(model, loss, "value", "-500")) == approx([150, 100, 20])
    figures = evaluate(model).figures
    cost = next(varied for varied in model_inputs(figures) if varied.label == "Cost of Survey")
    assert [flip.at for flip in one_way(figures, cost, 0, 100).flips] == [73]


def test_other_gambles_are_not_counted_twice():
    model = with_test(investment(), 4, Trial("Tip", "", ("Lợi", "Hại"), [("1", "0"), ("0", "1")]))
    assert appraised(model) == approx([107.32, 70.6, 0])
    odds = [named.name for named in model.values].index("P Xe › Lợi")
    assert appraised(change_value(model, odds, "value", "1"))[1] == approx(0.4 * (200 - 40))


def test_a_second_test_beside_the_first_and_one_after_it():
    once = with_test(LAUNCH, 1, SURVEY)
    assert appraised(with_test(once, 1, SURVEY)) == approx([120, 73, 20, 73, 20])
    after_bad = max(p for p, node in enumerate(once.nodes) if node.label == "Launch")
    assert appraised(with_test(once, after_bad, SURVEY))[0] == approx(120)
    no_test = max(p for p, node in enumerate(wildcatter().nodes) if node.name == "Oil")
    assert appraised(with_test(wildcatter(), no_test, SURVEY))[:3] == approx([35, 12.5, 10])


def test_a_test_changes_no_old_option_and_is_worth_at_most_perfect_information():
    rng, added = random.Random(12), 0
    for _ in range(150):
        model = random_model(rng)
        model = set_fields(model, {n.id: {"name": f"Event {n.id}"} for n in model.nodes})
        position = rng.choice(model.children[0])
        rates = [(f"{rng.randint(0, 10)}0%", "") for _ in model.children[position]]
        try:
            tested = with_test(model, position, Trial("Test", "1", ("+", "-"), rates))
        except InputError:
            continue
        before, after = ([o.score for o in evaluate(m).options] for m in (model, tested))
        evpi, worth, cost = appraised(tested)
        assert after[:-1] == approx(before)
        assert (evpi, worth - cost) == approx((appraised(model)[0], after[-1] - max(before)))
        assert 0 <= worth <= evpi + 1e-9
        added += 1
    assert added > 30


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"name": ""}, "a name"),
        ({"cost": "-20"}, "without a minus"),
        ({"cost": "dear"}, "“dear” is neither"),
        ({"results": ("Good", "good")}, "name of its own"),
        ({"rates": [("90", "")] * 3}, "add the % sign"),
        ({"rates": [("", "")] * 3}, "if “High” is true"),
        ({"rates": [("0.9", "0.2")] * 3}, "add up to 110%"),
        ({"rates": [("1", "")] * 3}, "“Bad” never appears"),
        ({"rates": [("0.5", "")] * 3}, "tells nothing"),
    ],
)
def test_a_test_that_makes_no_sense_is_refused(change, words):
    with pytest.raises(InputError, match=words):
        with_test(LAUNCH, 1, Trial(**vars(SURVEY) | change))


def test_a_chance_needs_a_decision_before_it():
    with pytest.raises(InputError, match="a decision before it"):
        with_test(model_of(launch()), 0, SURVEY)
