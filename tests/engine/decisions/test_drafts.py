"""Typed numbers, the problems of a draft, and stored documents."""

import pytest
from pytest import approx

from tests.decision_models import chance, decision, model_of
from treeweb.engine.decisions.examples import wildcatter
from treeweb.engine.decisions.modelling.fields import shown_number, stored_number
from treeweb.engine.decisions.modelling.formulas import calculate
from treeweb.engine.decisions.modelling.model import (
    MAX_NODES,
    Model,
    NamedValue,
    Node,
    dump_model,
    load_model,
)
from treeweb.engine.decisions.solving.evaluation import assess, evaluate
from treeweb.engine.errors import InputError
from treeweb.engine.i18n import use_language

VALUES = {"giá bán": 12.0, "cost": 5.0}


def problems(model):
    evaluation, found = assess(model)
    assert (evaluation is None) == bool(found)
    return [(problem.node, problem.field, str(problem.message)) for problem in found]


@pytest.mark.parametrize(
    ("language", "typed", "value"),
    [
        ("en", "70%", 0.7),
        ("en", "0,7", 0.7),
        ("en", " 1 / 3 ", 1 / 3),
        ("en", "$1,200.50", 1200.5),
        ("en", "(300)", -300),
        ("en", "−15", -15),
        ("en", "1e-3", 0.001),
        ("en", "=2*(3+4)-1e1", 4),
        ("en", "1,000 × (Giá  Bán - COST) / -2", -3500),
        ("en", "cost - 10% * cost - 1", 3.5),
        ("vi", "1.200.000 ₫", 1_200_000),
        ("vi", "1.200", 1200),
        ("vi", "12,5%", 0.125),
        ("vi", "=1,234*cost", 6.17),
    ],
)
def test_numbers_as_people_type_them(language, typed, value):
    with use_language(language):
        stored = stored_number(typed)
    assert calculate(stored, VALUES) == approx(value)
    for reader in ("en", "vi"):
        with use_language(reader):
            assert stored_number(shown_number(stored)) == stored


@pytest.mark.parametrize(
    ("stored", "english", "vietnamese"),
    [
        ("-1200000.2505", "-1,200,000.2505", "-1.200.000,2505"),
        (
            "=2500 * plan 2025 + 1000e-3",
            "=2,500 * plan 2025 + 1000e-3",
            "=2.500 * plan 2025 + 1000e-3",
        ),
    ],
)
def test_amounts_are_shown_with_thousands_marks(stored, english, vietnamese):
    assert shown_number(stored) == english
    with use_language("vi"):
        assert shown_number(stored) == vietnamese


@pytest.mark.parametrize(
    "typed",
    [
        *(
            "twelve",
            "10-20",
            "2024-05-01",
            "1/2/2024",
            "1/0",
            "1e999",
            "nan",
            "inf",
            "12k",
            "1.2.3",
        ),
        *(
            "=",
            "=2**3",
            "=(1",
            "=1)+(2",
            "=1+",
            "=()",
            "cost cost",
            "__import__('os')",
            "cost.real",
        ),
    ],
)
def test_what_is_no_number_is_marked_at_its_node(typed):
    found = problems(model_of(decision(("A", 1), ("B", stored_number(typed)))))
    assert [(node, field) for node, field, _ in found] == [(2, "payoff")]


@pytest.mark.parametrize(
    ("odds", "node", "words"),
    [
        ((0.5, 0.4), 0, "add up to 90%"),
        ((0.333, 0.333, 0.333), 0, "add up to 99.9%"),
        ((0.8, 0.7, "rest"), 0, "add up to 150%"),
        (("rest", "rest"), 0, "Only one"),
        ((70, "rest"), 1, "add the % sign"),
        ((-0.1, "rest"), 1, "between 0 and 1"),
        ((1, ""), 2, "70% or 1/3"),
    ],
)
def test_faulty_probabilities(odds, node, words):
    ((found_at, _, text),) = problems(model_of(chance(*(("x", p, 0) for p in odds))))
    assert found_at == node
    assert words in text


def test_thirds_as_a_spreadsheet_saves_them_add_up():
    assert evaluate(model_of(chance(*[("x", "0.333333333", 9)] * 3))).worth() == approx(
        9, rel=1e-14
    )


def test_a_probability_that_is_0_but_for_rounding_is_0():
    odds = (("a", 0.9, 0), ("b", 0.1, 0), ("c", "=1 - 0.9 - 0.1", -5))
    assert evaluate(model_of(chance(*odds))).options[0].worst_case == 0


def test_a_broken_named_value_is_reported_once_and_not_where_it_is_used():
    values = (NamedValue("a", "b + 1"), NamedValue("b", "2"))
    found = problems(model_of(decision(("A", "a"), ("B", "2*a")), values=values))
    assert [(node, field) for node, field, _ in found] == [(None, "value")]


def test_a_draft_names_the_place_of_its_fault():
    with pytest.raises(InputError, match="A › b: “x” is neither"):
        evaluate(model_of(decision(("A", 0, chance(("b", 1, "x"))))))
    assert problems(model_of(decision(("A", 1)), criterion="utility"))[0][1] == "risk_tolerance"


def test_a_document_survives_saving():
    assert load_model(b"\xef\xbb\xbf" + dump_model(wildcatter(), indent=2)) == wildcatter()


@pytest.mark.parametrize(
    ("document", "words"),
    [
        (b"{", "not a decision model"),
        (b'{"format": 1, "nodes": [{"id": 0, "kind": "chance", "payof": "1"}]}', "payof"),
        (b'{"format": 1, "classes": []}', "not a decision model"),
        (b'{"format": 2}', "newer"),
        (b'{"format": 1, "nodes": []}', "root"),
        (dump_model(Model(nodes=(Node(0, "chance"), Node(0, "end", 0)))), "Two nodes"),
        (dump_model(Model(nodes=(Node(0, "chance"), Node(1, "chance", 1)))), "listed before"),
        (dump_model(Model(nodes=(Node(0, "end"), Node(1, "end", 0)))), "listed before"),
        (dump_model(Model(nodes=(Node(0, "end"),) * (MAX_NODES + 1))), "at most 20,000"),
    ],
    ids=range(9),
)
def test_what_is_no_tree_is_refused(document, words):
    with pytest.raises(InputError, match=words):
        load_model(document)
