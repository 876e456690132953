"""Trees for a number, and trees with weights and amounts."""

import math

import pytest

from tests.apps.trees.test_rates import words
from tests.trees import stored_tree
from treeweb.engine.i18n import message
from treeweb.engine.splits.split import CutSplit, GroupSplit
from treeweb.engine.trees.editing.edits import split_node


def split_root(stored, split):
    tree = split_node(stored.tree, stored.sample(), 0, split)
    stored.save_tree(stored.revision, tree, message("Grew one level"))
    return stored


@pytest.fixture
def prices(owner):
    """Flats under 50 m² cost 100 to 140, and the others 300 to 340."""
    lines = [f"{i},{'ab'[i % 2]},${100 + 200 * (i >= 50) + i % 5 * 10}" for i in range(100)]
    table = "\n".join(["area,side,price", *lines])
    root = stored_tree(owner, table, "price", ["area", "side"], by_hand=True, aim="number")
    return split_root(root, CutSplit("area", (50,), 0))


@pytest.fixture
def counts(owner):
    table = "plan,buys,n\na,yes,40\na,no,60\nb,yes,30\nb,no,270"
    root = stored_tree(owner, table, "buys", ["plan"], by_hand=True, weight="n")
    return split_root(root, GroupSplit("plan", (("a",), ("b",)), 1, 1))


def test_a_number_has_its_mean_median_spread_and_error(prices, ask, owner_client):
    assert prices.summary["error"] == pytest.approx(math.sqrt(200))
    assert prices.summary["r2"] == pytest.approx(10_000 / 10_200)
    page = words(ask("studio", prices, node=2))
    assert "$320 on average, against $220 overall (1.5×)" in page
    assert "Median $320 $220 Spread ± $14.14 ± $101" in page
    assert "typically off by $14.14 on training rows" in page
    assert "always guessing the mean: $101" in page
    assert "area ≥ 50 $320 $320 ± $14.14 50" in words(ask("outline", prices))
    assert "price: $220 on average, up to $320" in words(owner_client.get("/trees/"))


def test_weighted_figures_have_the_real_rows_beside_them(counts, ask):
    page = words(ask("studio", counts, node=1))
    assert "100 cases in 2 rows (25.0%)" in page
    assert "40.0% yes lift 2.3×, against 17.5% overall" in page
    assert "plan is a 40.0% 2.3× 100 2" in words(ask("outline", counts))


def test_a_number_is_split_by_the_share_that_a_column_explains(prices, ask):
    assert "area 98.0% In use" in words(ask("suggestions", prices, order="gain"))
    page = words(ask("studio", prices, panel="working", order="gain"))
    assert "Squared error left = 10,000 + 10,000 = 20,000" in page
    assert "Explained = (1,020,000 − 20,000) / 1,020,000 = 98.04%" in page
    assert "R² −0.980" in words(ask("edit", prices, action="prune"))


def test_what_needs_classes_is_not_offered_for_a_number_and_changes_nothing(prices, ask):
    document = prices.document
    assert "C4.5" not in ask("studio", prices, panel="grow").text
    assert ask("edit", prices, action="grow", method="c45").status_code == 422
    assert ask("edit", prices, action="outcome", outcome="").status_code == 400
    assert ask("edit", prices, action="label", node=1, label=0).status_code == 400
    assert prices.document == document


def test_a_count_that_is_parted_shows_the_cases_on_each_side(owner, ask):
    table = "plan,buys,n\na,yes,40\na,no,60\nb,yes,100\nb,no,200"
    stored = stored_tree(owner, table, "buys", ["plan"], by_hand=True, weight="n", set_aside=0.25)
    for side, cases in (("training", 300), ("aside", 100)):
        lines = ask("rows", stored, format="csv", set=side).getvalue().decode().split()
        assert sum(int(line.split(",")[2]) for line in lines[1:]) == cases
    assert "Set-aside rows · 100 cases in 4 rows" in words(ask("rows", stored))


def test_amounts_are_chosen_for_an_existing_tree_and_can_be_undone(owner, ask):
    # Four large loans of which three are bad, and 96 small ones of which six are.
    lines = [f"big,{'bad' if i < 3 else 'good'},$480,50" for i in range(4)]
    lines += [f"small,{'bad' if i < 6 else 'good'},$80,30" for i in range(96)]
    table = "\n".join(["kind,status,loan,age", *lines])
    stored = stored_tree(owner, table, "status", ["kind"], by_hand=True)
    ask("edit", stored, action="suggested", column="kind")
    document, big = stored.document, min(stored.tree.leaves, key=lambda leaf: leaf.rows).id
    page = words(ask("edit", stored, action="amounts", node=big, amounts="loan", averages="age"))
    assert "4.0% of the rows hold 20.0% of “loan” ($1,920)" in page
    assert "loan in “bad” rows $1,440 75.0% $480" in page
    assert "age – – 50.0" in page
    ask("edit", stored, action="undo")
    assert stored.document == document
