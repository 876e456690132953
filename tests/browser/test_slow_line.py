"""Over a slow line, what is on the screen already works."""

import pytest
from playwright.sync_api import expect

from tests.site.routes import Work


@pytest.fixture
def slow_page(page):
    network = page.context.new_cdp_session(page)
    network.send("Network.enable")
    line = {"offline": False, "latency": 300, "downloadThroughput": -1, "uploadThroughput": -1}
    network.send("Network.emulateNetworkConditions", line)
    return page


def test_the_first_click_in_the_decision_editor_counts(slow_page):
    slow_page.goto("/decisions/")
    slow_page.get_by_role("button", name="New decision").click()
    slow_page.get_by_role("button", name="Add an option").click()
    expect(slow_page.get_by_label("Name of Option 3")).to_be_focused()


def test_the_first_click_on_a_node_counts(slow_page, owner):
    stored = Work(owner).tree
    leaf = stored.tree.leaves[0].id
    slow_page.goto(stored.get_absolute_url(), wait_until="commit")
    slow_page.locator(f".node[data-node='{leaf}']").click()
    expect(slow_page.locator(f".node[data-node='{leaf}']")).to_have_attribute(
        "aria-selected", "true"
    )
