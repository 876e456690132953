"""No figure depends on what the options are called or on their order."""

import random

import pytest
from msgspec.structs import replace
from pytest import approx

from tests.decision_models import chance, decision, market_test, model_of, random_model
from treeweb.engine.decisions.editing.nodes import set_fields
from treeweb.engine.decisions.examples import investment, wildcatter
from treeweb.engine.decisions.information.value import value_of_information
from treeweb.engine.decisions.sensitivity.analysis import tornado
from treeweb.engine.decisions.solving.evaluation import evaluate
from treeweb.engine.errors import InputError

CRITERIA = [
    {},
    {"goal": "cost"},
    {"criterion": "utility", "risk_tolerance": "50"},
    {"criterion": "worst_case"},
    {"criterion": "risk_adjusted"},
]


def shuffled(model, rng):
    """Every decision's options in a new order, under names that often clash."""
    nodes, pending = [], [0]
    while pending:
        node = model.nodes[position := pending.pop()]
        if position and model.kinds[model.parents[position]] == "decision":
            node = replace(node, label=rng.choice(["", "Go", "Stop", "b0", f"Plan {node.id}"]))
        nodes.append(node)
        below = model.children[position][::-1]
        pending += rng.sample(below, len(below)) if node.kind == "decision" else below
    return replace(model, nodes=tuple(nodes))


def every_figure(model):
    evaluation = evaluate(model)
    ids = [node.id for node in model.nodes]
    found = {("worth", ids[p]): evaluation.worth(p) for p in evaluation.lit}
    for option in evaluation.options:
        for total, probability in option.profile:
            found["profile", ids[option.position], total] = probability
        for name in ("is_best", "score", "expected_value", "std_dev", "certainty_equivalent"):
            found[name, ids[option.position]] = float(getattr(option, name) or 0)
    bars = [
        [round(x, 6) for x in (s.low.at, s.high.at, s.low.score, s.high.score, s.changes_choice)]
        for s in tornado(evaluation.figures)
    ]
    found |= {("bar", i, j): x for i, bar in enumerate(sorted(bars)) for j, x in enumerate(bar)}
    try:
        information = value_of_information(evaluation.figures)
    except InputError:
        return found
    for test in information.tests:
        found |= {("cost", ids[test.position]): test.cost, ("net", ids[test.position]): test.net}
    found |= {("event", i): worth for i, (_, worth) in enumerate(information.by_event)}
    return found | {"evpi": information.evpi, "beyond": information.beyond_best}


def assert_unchanged(model, rng, times):
    expected = every_figure(model)
    for _ in range(times):
        assert every_figure(shuffled(model, rng)) == approx(expected, rel=1e-9, abs=2e-6)
    return expected


@pytest.mark.parametrize(
    "model",
    [investment(), wildcatter(), market_test(), market_test(good=(0.55, 0.39, 0.06), name="Sales")],
    ids=["investment", "wildcatter", "test", "rounded odds"],
)
def test_known_models(model):
    assert "evpi" in assert_unchanged(model, random.Random(1), 10)


@pytest.mark.parametrize("settings", CRITERIA, ids=lambda s: " ".join(s.values()) or "average")
def test_random_models(settings):
    rng, valued = random.Random(str(settings)), 0
    for _ in range(40):
        model = random_model(rng, **settings)
        if rng.random() < 0.5:
            names = {node.id: {"name": f"Event {rng.randrange(12)}"} for node in model.nodes}
            model = set_fields(model, names)
        valued += "evpi" in assert_unchanged(model, rng, 2)
    assert valued > 20


def test_a_tie_between_later_choices_goes_to_the_safer_one():
    later = decision(("Bet", 0, chance(("Win", 0.5, 10), ("Lose", 0.5, -10))), ("Keep", 0))
    model, rng = model_of(decision(("Wait", 0, later))), random.Random(2)
    assert {evaluate(shuffled(model, rng)).options[0].std_dev for _ in range(8)} == {0}
