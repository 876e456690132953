import re

import numpy as np
import pytest
from pytest_django.asserts import assertContains, assertNotContains

from tests.trees import stored_tree


def words(response):
    return " ".join(re.sub("<[^>]+>", " ", response.getvalue().decode()).split())


def listed(response):
    return re.findall(r'<strong id="way-\d+">(.*?)</strong>', response.text)


@pytest.fixture
def plans(owner, ask):
    """Of 100 rows on each plan, 40 buy on plan a and 10 on plan b: "no" is likelier on both."""
    buyers = {"a": 40, "b": 10}
    lines = [f"{p},{'yes' if i < n else 'no'}" for p, n in buyers.items() for i in range(100)]
    stored = stored_tree(owner, "\n".join(["plan,buys", *lines]), "buys", ["plan"], by_hand=True)
    ask("edit", stored, action="suggested", column="plan")
    return stored


@pytest.mark.parametrize("route", ["studio", "picture"])
def test_every_card_has_its_rate_and_lift_and_the_scale_a_legend(plans, ask, route):
    page = words(ask(route, plans))
    for shown in ("25.0% yes 1.0×", "40.0% yes 1.6×", "10.0% yes 0.4×"):
        assert shown in page
    assert "buys: rate of “yes” 0% 10% 20% 30% 40%" in page


def test_cards_are_shaded_in_proportion_to_their_rates(plans, ask):
    shades = re.findall(r'fill-opacity="([\d.]+)"', ask("studio", plans).text)
    low, root, high = sorted(map(float, shades))
    assert (low / high, root / high) == pytest.approx((10 / 40, 25 / 40), abs=0.02)


def test_the_bar_the_outline_and_the_list_speak_of_rates(plans, ask, owner_client):
    # The top 40 rows come from plan a, and hold 16 of the 50 buyers.
    found = "the top 20% hold 32% of “yes” on training rows"
    assert found in words(ask("studio", plans))
    assert found in words(owner_client.get("/trees/"))
    assert "plan is a 40.0% 1.6× 100" in words(ask("outline", plans))


def test_the_bar_ranks_by_training_rows_and_counts_set_aside_rows(churn_root, ask):
    ask("edit", churn_root, action="grow-level")
    target = churn_root.tree.target
    left, found = 200, 0
    for leaf in sorted(churn_root.tree.leaves, key=target.rate, reverse=True):
        taken = min(left, leaf.aside_rows)
        left, found = left - taken, found + taken * target.rate(leaf.aside)
    share = found / churn_root.tree.root.aside_sums[target.sought]
    assert f"hold {share:.0%} of “{target.outcome}” on set-aside" in words(
        ask("studio", churn_root)
    )


def test_leaves_of_one_class_can_be_merged_only_when_classes_are_named(plans, ask):
    page = ask("studio", plans)
    assertNotContains(page, "Merge leaves")
    assertNotContains(page, "changes no prediction")
    ask("edit", plans, action="outcome", outcome="")
    assertContains(ask("studio", plans), "Merge leaves")


def test_changing_the_outcome_keeps_the_nodes_and_can_be_undone(plans, ask):
    nodes = plans.tree.nodes
    other = words(ask("edit", plans, action="outcome", outcome=plans.tree.classes.index("no")))
    assert "Looking for: no" in other
    assert "90.0% no 1.2×" in other
    assert "right on training rows" in words(ask("edit", plans, action="outcome", outcome=""))
    assert plans.tree.nodes == nodes
    ask("edit", plans, action="undo")
    assert "Looking for: yes" in words(ask("edit", plans, action="undo"))


def test_an_unknown_outcome_or_a_stale_tab_changes_nothing(plans, ask):
    assert ask("edit", plans, action="outcome", outcome="7").status_code == 400
    assert ask("edit", plans, action="outcome", outcome="", revision=0).status_code == 409
    assert plans.tree.target.outcome == "yes"


@pytest.mark.parametrize("aim", ["rates", "classes"])
@pytest.mark.parametrize("style", ["binary", "each-value"])
def test_many_values_that_are_no_better_than_luck_do_not_lead(owner, ask, aim, style):
    random = np.random.default_rng(0)
    plan, title = random.integers(2, size=3000), random.integers(900, size=3000)
    late = random.random(3000) < 0.1 + 0.08 * plan
    lines = (f"job {t},{'ab'[p]},{y}" for t, p, y in zip(title, plan, late, strict=True))
    table = "\n".join(["title,plan,late", *lines])
    root = stored_tree(owner, table, "late", ["title", "plan"], by_hand=True, aim=aim)
    page = ask("suggestions", root, style=style)
    assert listed(page) == ["plan", "title"]
    assertContains(page, "could be luck", count=1)
    assert listed(ask("suggestions", root, style=style, order="gain")) == ["title", "plan"]
    ask("edit", root, action="grow-level", style=style)
    assert root.tree.root.split.column == "plan"


def test_a_textbook_table_is_ranked_by_its_raw_gains(five_rules, ask):
    gains = re.findall(r">(0\.\d{4})</button>", ask("suggestions", five_rules).text)
    assert gains[0] == "0.2467"
    assert gains == sorted(gains, reverse=True)
