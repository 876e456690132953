"""Best groupings, joined splits and rounded cuts, through the studio's requests."""

import pytest

from tests.apps.trees.test_look import drawn
from tests.apps.trees.test_rates import words
from tests.trees import stored_tree

# Of the men on the Titanic, those who died and those who lived (Dawson, 1995).
MEN = {"1st": (118, 62), "2nd": (154, 25), "3rd": (422, 88), "Crew": (670, 192)}


@pytest.fixture
def ages(owner, ask):
    """Cut at 823, and the lower branch again at 412. The spend rises evenly with x."""
    table = "\n".join(["x,spend", *(f"{x},{x + x % 7}" for x in range(2000))])
    stored = stored_tree(owner, table, "spend", ["x"], by_hand=True, set_aside=0.25)
    ask("edit", stored, action="draft", column="x", cuts="823")
    ask("edit", stored, action="draft", node=1, column="x", cuts="412")
    return stored


def test_the_working_of_a_grouping_has_its_merge_and_its_test(owner, ask):
    lines = [f"{c},{'yes' if i else 'no'},{n[i]}" for c, n in MEN.items() for i in (0, 1)]
    table = "\n".join(["class,lived,n", *lines])
    men = stored_tree(owner, table, "lived", ["class"], by_hand=True, weight="n")
    plain = "Luck gives this about once in 330,000 (adjusted p = 3.03e-6)."
    assert plain in words(ask("suggestions", men, style="grouped"))
    ask("edit", men, action="suggested", style="grouped", column="class")
    assert men.tree.root.split.groups == (("1st",), ("2nd", "3rd"), ("Crew",))
    page = words(ask("studio", men, panel="working", style="grouped", order="test"))
    for line in ("2nd 154 25 179", "2nd 3rd 0.307 alike", "= 28.994", "5.06e-7 × 6 = 3.03e-6"):
        assert line in page


def test_two_cuts_are_shown_as_one_split_or_step_by_step(ages, ask):
    assert drawn(ask("studio", ages)) == [0, 3, 4, 2]
    assert drawn(ask("studio", ages, steps=1)) == [0, 1, 3, 4, 2]
    assert 'value="412, 823"' in ask("studio", ages, panel="draft").text
    assert "made in several steps" in ask("studio", ages, panel="working").text
    assert 'data-selected="0"' in ask("studio", ages, node=1).text


def test_a_joined_split_is_changed_and_locked_as_one(ages, ask):
    ask("edit", ages, action="describe", node=4, name="Middle")
    ask("edit", ages, action="lock")
    assert [node.id for node in ages.tree.nodes if node.locked] == [0, 1]
    ask("edit", ages, action="unlock")
    steps = ages.document
    ask("edit", ages, action="draft", column="x", cuts="400, 900")
    assert (ages.tree.root.split.cuts, ages.tree.root.children) == ((400, 900), (3, 4, 2))
    assert ages.tree.by_id[4].name == "Middle"
    ask("edit", ages, action="undo")
    assert ages.document == steps


def test_an_edit_of_a_node_that_is_now_joined_does_not_fall_on_the_one_above(ages, ask):
    assert ask("edit", ages, action="prune", node=1).status_code == 409
    ask("edit", ages, action="prune", node=1, steps=1)
    assert len(ages.tree.leaves) == 2


def test_rounding_says_what_it_costs_and_then_does_just_that(ages, ask):
    assert "412 does about as well as any cut from 3" in words(ask("suggestions", ages, ranges=""))
    before, page = ages.summary["r2"], words(ask("studio", ages, panel="rounding"))
    assert "x 823 800" in page
    ask("edit", ages, action="round")
    assert ages.joined_tree.root.split.cuts == (400, 800)
    assert f"R² {before:.4f} {ages.summary['r2']:.4f}" in page
    assert ask("edit", ages, action="round", panel="rounding").status_code == 422
