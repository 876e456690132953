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
    page = words(
        ask("studio", prices, node=2, htmx=True, parts="panel score", revision=prices.revision)
    )
    assert "$320 on average, against $220 overall (1.5×)" in page
    assert "Median $320 $220 Spread ± $14.1 ± $101" in page
    assert "typically off by $14.1 on training rows" in page
    assert "always guessing the mean: $101" in page
    assert "area ≥ 50 $320 $320 ± $14.1 50" in words(ask("outline", prices))
    assert "price: $220 on average, up to $320" in words(owner_client.get("/trees/"))


def test_weighted_figures_have_the_real_rows_beside_them(counts, ask):
    page = words(ask("studio", counts, node=1))
    assert "100 cases in 2 rows (25.0%)" in page
    assert "40.0% yes lift 2.3×, against 17.5% overall" in page
    assert "plan is a 40.0% 2.3× 100 2" in words(ask("outline", counts))
