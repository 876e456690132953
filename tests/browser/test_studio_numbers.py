"""Editing a tree for a number, taking a best grouping, and rounding the cuts."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.test_studio import COMPILING, button, expect_score, node, select, way
from tests.trees import stored_tree


@pytest.fixture
def flats(owner, page):
    """A price rises with the area. North and East are dear, West is middling, the rest cheap."""
    rng = np.random.default_rng(0)
    extra = {"North": 300, "East": 300, "West": 150, "South": 0, "Harbour": 0}
    areas, districts = rng.integers(300, 1500, 1200), rng.choice(list(extra), 1200)
    lines = [
        f"{area},{district},${area + extra[district] + rng.integers(60)}"
        for area, district in zip(areas, districts, strict=True)
    ]
    table = "\n".join(["area,district,price", *lines])
    stored = stored_tree(owner, table, "price", ["area", "district"], by_hand=True, set_aside=0.25)
    page.goto(stored.get_absolute_url())
    expect(way(page, "area")).to_be_visible(timeout=COMPILING)
    return stored


def cut_area(page, cuts):
    button(way(page, "area"), "Adjust").click()
    page.get_by_label("Cut at").fill(cuts)
    expect(page.locator("#draft-result")).to_contain_text(f"≥ {cuts}")
    button(page, "Apply split").click()


def test_a_number_tree_is_cut_grown_totalled_and_undone(flats, page):
    expect_score(page, "1 segment")
    cut_area(page, "823")
    expect_score(page, "2 segments")
    flats.refresh_from_db()
    expect_score(page, f"typically off by ${flats.summary['error']:.0f} on set-aside rows")

    select(page, "area: < 823")
    expect(page.locator("#panel")).to_contain_text("Median")
    button(way(page, "district"), "Split").dblclick()
    expect_score(page, "3 segments")
    button(page, "More").click()
    button(page, "Totals and averages…").click()
    page.get_by_role("checkbox", name="Total price").check()
    button(page, "Save").click()
    expect(page.locator("#panel")).to_contain_text("of the rows hold")
    page.keyboard.press("Control+z")
    expect(page.locator("#amount-figures")).to_have_count(0)
    expect_score(page, "3 segments")


def test_a_best_grouping_is_checked_and_taken(flats, page):
    select_order = page.locator("#order-choice")
    cut_area(page, "600")
    select(page, "area: < 600")
    button(page, "Best grouping").click()
    expect(way(page, "district")).to_contain_text("Luck gives this less than once in a million")
    select_order.click()
    page.get_by_role("button", name="F test").click()
    expect(select_order).to_contain_text("F test")
    way(page, "district").locator(".way-gain").click()
    expect(page.get_by_role("row", name="East North")).to_contain_text("alike")
    expect(page.locator(".is-result")).to_contain_text("Adjusted p")
    button(page, "Take this split").click()
    for group in ("East, North", "Harbour, South", "West"):
        expect(node(page, f"district: {group}")).to_be_visible()


def test_two_cuts_are_joined_and_rounded(flats, page):
    cut_area(page, "823")
    select(page, "area: < 823")
    cut_area(page, "512")
    expect(page.get_by_role("treeitem")).to_have_count(4)
    expect(page.locator("#suggestions")).to_contain_text("823 does about as well as any cut")
    page.locator("#suggestions").get_by_role("button", name="Round the cuts").click()
    expect(page.locator("#panel")).to_contain_text("What it costs on the set-aside rows")
    page.locator("#apply-rounding").dblclick()
    expect_score(page, "Rounded the cuts")
    expect(node(page, "area: ≥ 850").or_(node(page, "area: ≥ 800"))).to_be_visible()

    button(page, "View").click()
    button(page, "Show each step").click()
    expect(page.get_by_role("treeitem")).to_have_count(5)
    page.reload()
    expect(node(page, "area: < 500")).to_be_visible()
    expect(page.get_by_role("treeitem")).to_have_count(5)
