import contextlib
import random

import pytest
from pytest import approx

from tests.decision_models import chance, decision, model_of
from treeweb.engine.decisions.editing import nodes as editing
from treeweb.engine.decisions.editing.values import change_value, delete_value
from treeweb.engine.decisions.examples import blank_model, investment, wildcatter
from treeweb.engine.decisions.modelling.model import dump_model, load_model
from treeweb.engine.decisions.solving.evaluation import assess, evaluate
from treeweb.engine.errors import InputError


def values(model):
    return [(option.name, option.expected_value) for option in evaluate(model).options]


def test_a_new_chance_has_two_outcomes_of_which_the_last_takes_the_rest():
    model = editing.set_kind(blank_model(), 1, "chance")
    assert [node.probability for node in model.nodes if node.parent == 1] == ["", "rest"]


def test_a_new_outcome_takes_the_rest_unless_another_has_it():
    model = editing.add_branch(editing.add_branch(investment(), 1), 1)
    assert [node.probability for node in model.nodes[-2:]] == ["rest", ""]


def test_duplicate_move_and_delete():
    model = editing.duplicate_branch(investment(), 4)
    model = editing.move_branch(model, editing.next_id(investment()), -1)
    model = editing.delete_branch(model, 1)
    assert values(model) == [("Vàng", -100), ("Vàng", -100), ("Cổ phiếu", -20)]


def test_pasting_keeps_the_targets_branch_and_replaces_what_followed():
    model = model_of(decision(("A", 0, chance(("x", 1, 5))), ("B", 2, chance(("y", 1, 100)))))
    assert values(editing.paste(model, 1, 3)) == [("A", 5), ("B", 7)]


def test_pasting_into_itself_adds_a_stage():
    assert evaluate(editing.paste(investment(), 0, 2)).worth() == approx(23.5 + 0.7 * 23.5)


def test_inserting_before_the_root_keeps_the_old_model_as_an_option():
    assert [v for _, v in values(editing.insert_before(investment(), 0, "decision"))] == [23.5, 0]


def test_renaming_a_value_renames_it_in_every_formula():
    model = wildcatter()
    edited = change_value(model, 1, "name", "Khô")
    assert b"P dry" not in dump_model(edited)
    assert len(edited.values) == len(model.values)
    assert values(edited) == values(model)


def test_a_value_keeps_its_id_when_others_go():
    model = load_model(dump_model(delete_value(wildcatter(), 0)))
    assert delete_value(model, 0) == model
    assert change_value(model, 1, "value", "0.4").values[0].name == "P dry"
    assert change_value(model, 1, "value", "0.4").values[0].value == "0.4"
    with pytest.raises(InputError, match="no longer exists"):
        change_value(model, 0, "value", "5")


def test_random_edits_always_leave_a_tree_that_can_be_stored_and_assessed():
    rng, model, sizes = random.Random(5), wildcatter(), set()
    for _ in range(600):
        node, other = (rng.choice(model.nodes).id for _ in range(2))
        edit, *arguments = rng.choice(
            [
                (editing.add_branch,),
                (editing.delete_branch,),
                (editing.duplicate_branch,),
                (editing.set_kind, rng.choice(["end", "chance", "decision"])),
                (editing.paste, other),
                (editing.insert_before, "chance"),
                (editing.move_branch, rng.choice([-1, 1])),
            ]
        )
        with contextlib.suppress(InputError):
            model = edit(model, node, *arguments)
        assert load_model(dump_model(model)) == model
        assert any(assess(model))
        sizes.add(len(model.nodes))
        model = wildcatter() if len(model.nodes) > 150 else model
    assert len(sizes) > 30
