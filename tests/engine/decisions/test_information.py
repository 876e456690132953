import itertools
import math
import random

import pytest
from pytest import approx

from tests.decision_models import chance, decision, launch, market_test, model_of, random_model
from treeweb.engine.decisions import wording
from treeweb.engine.decisions.editing.nodes import set_fields
from treeweb.engine.decisions.examples import investment, wildcatter
from treeweb.engine.decisions.information.value import value_of_information
from treeweb.engine.decisions.solving.evaluation import evaluate
from treeweb.engine.errors import InputError


def information(model):
    return value_of_information(evaluate(model).figures)


def figures_of_tests(found):
    return [(test.worth, test.cost, test.net) for test in found.tests]


def coin(heads, tails, name="", p=0.5):
    return chance(("Heads", p, heads), ("Tails", "rest", tails), name=name)


def drilling(dry, wet, name="Oil"):
    well = chance(("Dry", dry, -70), ("Wet", wet, 50), ("Soaking", "rest", 200), name=name)
    return decision(("Drill", 0, well), ("Stop", 0))


def test_investment():
    found = information(investment())
    assert found.evpi == approx(107.32)
    assert dict(found.by_event) == approx({"Xe": 0, "Vàng": 70.6, "Cổ phiếu": 61.2})
    assert "independent" in wording.information_assumptions(found)[0]


def test_wildcatter():
    found = information(wildcatter())
    assert (found.informed, found.best, found.uninformed) == approx((55, 22.5, 20))
    assert (found.evpi, found.beyond_best) == approx((35, 32.5))
    assert dict(found.by_event) == approx({"Oil": 32.5})
    assert figures_of_tests(found) == [approx((12.5, 10, 2.5))]
    assert "“Oil”" in wording.information_assumptions(found)[0]


def test_wildcatter_typed_with_rounded_odds_and_a_pruned_branch():
    test = chance(
        ("None", 0.41, 0, decision(("Drill", 0, drilling(0.73, 0.22)[2][0][3]), ("Stop", 0))),
        ("Open", 0.35, 0, drilling(0.43, 0.34)),
        ("Closed", 0.24, 0, decision(("Drill", 0, drilling(0.21, 0.37)[2][0][3]))),
    )
    model = model_of(decision(("No test", 0, drilling(0.5, 0.3)), ("Test", -10, test)))
    assert information(model).evpi == approx(35)


def test_wildcatter_built_without_naming_its_chances():
    test = chance(
        ("None", 0.41, 0, drilling("30/41", "9/41", "")),
        ("Open", 0.35, 0, drilling("15/35", "12/35", "")),
        ("Closed", 0.24, 0, drilling("5/24", "9/24", "")),
    )
    root = decision(("No test", 0, drilling(0.5, 0.3, "")), ("Test", -10, test))
    found = information(model_of(root))
    assert found.evpi == approx(35)
    assert "“Dry / Wet / Soaking”" in wording.information_assumptions(found)[0]


def test_unnamed_options_face_one_event_only_if_their_odds_agree():
    def evpi(p):
        options = ("A", 0, coin(10, 0)), ("B", 0, coin(0, 10, p=p))
        return information(model_of(decision(*options))).evpi

    assert evpi(0.5) == approx(5)
    assert evpi(0.6) == approx(10 * (1 - 0.5 * 0.6) - 5)


def test_two_alternative_tests_of_one_event():
    def test(name, *results):
        return chance(
            *((f"r{i}", p, 0, drilling(*o)) for i, (p, o) in enumerate(results)), name=name
        )

    root = decision(
        ("Blind", 0, drilling(0.5, 0.3)),
        ("Cheap", -1, test("A", (0.5, (0.6, 0.3)), (0.5, (0.4, 0.3)))),
        ("Dear", -5, test("B", (0.25, (0.8, 0.15)), (0.75, (0.4, 0.35)))),
    )
    found = information(model_of(root))
    assert found.evpi == approx(35)
    assert figures_of_tests(found) == [approx((3.5, 1, 2.5)), approx((9.625, 5, 4.625))]


def test_one_name_makes_one_event_whatever_the_order_of_its_outcomes():
    reversed_coin = chance(("tails", 0.5, 10), ("HEADS", 0.5, 0), name="toss")
    same = decision(("A", 0, coin(10, 0, "Toss")), ("B", 0, reversed_coin))
    apart = decision(("A", 0, coin(10, 0, "One")), ("B", 0, coin(0, 10, "Another")))
    assert information(model_of(same)).evpi == approx(5)
    assert information(model_of(apart)).evpi == approx(2.5)


def test_a_name_repeated_along_a_path_is_a_new_event():
    twice = chance(
        ("Heads", 0.5, 1, coin(1, -1, "Year")), ("Tails", 0.5, -1, coin(1, -1, "Year")), name="Year"
    )
    assert information(model_of(decision(("Play", 0, twice), ("Pass", 0)))).evpi == approx(0.5)


@pytest.mark.parametrize("name", ["", "Sales"])
@pytest.mark.parametrize(
    "labels", [("Launch",) * 3, ("Launch now", "Launch", "Launch"), ("Go", "Launch", "Risk it")]
)
def test_a_test_has_its_worth_and_cost_whatever_the_options_are_called(name, labels):
    found = information(market_test(labels=labels, name=name))
    assert found.evpi == approx(120)
    assert figures_of_tests(found) == [approx((73, 20, 53))]
    assert [worth for _, worth in found.by_event] == approx([67])
    assert wording.test_sentences(found) == [
        "“Test” is worth 73 and costs 20, so it gains 53 on average."
    ]


def test_a_fee_that_is_taken_from_each_payoff_is_the_tests_cost():
    def after(odds):
        return decision(("Launch", 0, launch(odds, less=20)), ("Stop", -20))

    test = chance(
        ("Good", 0.5, 0, after((0.54, 0.4, 0.06))), ("Bad", 0.5, 0, after((0.06, 0.4, 0.54)))
    )
    root = decision(("Launch", 0, launch()), ("Stop", 0), ("Test", 0, test))
    assert figures_of_tests(information(model_of(root))) == [approx((73, 20, 53))]


def test_a_test_drawn_with_only_the_sensible_choices():
    test = chance(("Good", 0.5, 0, launch((0.54, 0.4, 0.06))), ("Bad", 0.5, 0))
    root = decision(("Launch", 0, launch()), ("Stop", 0), ("Test", -20, test))
    found = information(model_of(root))
    assert (found.evpi, *figures_of_tests(found)[0]) == approx((120, 73, 20, 53))


def test_a_hurdle_on_the_way_to_another_gamble_is_no_test():
    permit = chance(("Granted", 0.7, 0, coin(30, -5, p=0.6)), ("Refused", 0.3, 0))
    found = information(model_of(decision(("Here", 0, coin(10, 0)), ("Abroad", -1, permit))))
    assert (found.tests, found.events.linked) == ([], [])


def test_odds_that_a_decision_changes_give_no_figure():
    root = decision(("Advertise", 0, coin(10, 0, "Sales", 0.8)), ("Wait", 0, coin(10, 0, "Sales")))
    with pytest.raises(InputError, match="“Sales” contradict each other"):
        information(model_of(root))


@pytest.mark.parametrize("name", ["", "Sales"])
def test_odds_that_contradict_bayes_give_no_figure(name):
    with pytest.raises(InputError, match="contradict each other"):
        information(market_test(good=(0.8, 0.1, 0.1), name=name))


def test_one_name_with_different_outcomes_gives_no_figure():
    other = launch(name="Sales", outcomes=("High", "Fair", "Poor"))
    with pytest.raises(InputError, match="“Sales” list different outcomes"):
        information(model_of(decision(("A", 0, launch(name="Sales")), ("B", 0, other))))


def test_no_figure_where_only_the_options_names_could_tell_the_events_apart():
    def choice(p):
        return decision(("A", 0, coin(10, -5, p=p)), ("B", 0, coin(20, -9, p=0.4)))

    test = chance(("Good", 0.5, 0, choice(0.9)), ("Bad", 0.5, 0, choice(0.5)))
    two_gambles = model_of(decision(("Now", 0, choice(0.7)), ("Test", -1, test)))
    forecast = chance(
        ("Heads", 0.5, 0, decision(("Bet", 0, coin(10, -5, p=0.9)), ("Stop", 0))),
        ("Tails", 0.5, 0, decision(("Bet", 0, coin(10, -5, p=0.1)), ("Stop", 0))),
    )
    same_words = model_of(decision(("Bet", 0, coin(10, -5)), ("Ask", -1, forecast)))
    for model in (two_gambles, same_words, market_test(outcomes=("", "", ""))):
        with pytest.raises(InputError, match="unclear which of the chance nodes"):
            information(model)


def test_equals_enumeration_of_all_outcomes():
    rng = random.Random(3)
    for _ in range(150):
        model = random_model(rng)
        apart = {node.id: {"name": f"Event {node.id}"} for node in model.nodes}
        figures = evaluate(set_fields(model, apart)).figures
        model = figures.model
        chances = [p for p, kind in enumerate(model.kinds) if kind == "chance"]

        def hindsight(position, happened, model=model, figures=figures):
            below = [
                c
                for c in model.children[position]
                if model.kinds[position] != "chance" or c in happened
            ]
            return figures.gains[position] + max((hindsight(c, happened) for c in below), default=0)

        expected = sum(
            math.prod(figures.probabilities[branch] for branch in world) * hindsight(0, world)
            for world in itertools.product(*(model.children[p] for p in chances))
        )
        assert value_of_information(figures).informed == approx(expected, abs=1e-9)


def test_independent_events_do_not_multiply_the_work():
    root = decision(*((f"o{i}", 0, coin(1, 0, f"e{i}", 0.001)) for i in range(1000)))
    assert information(model_of(root)).informed == approx(1 - 0.999**1000)


def test_too_many_shared_events_are_refused():
    root = decision(*((f"o{i}", 0, coin(i, 0, f"e{i // 2}")) for i in range(80)))
    with pytest.raises(InputError, match="20,000 combinations"):
        information(model_of(root))
