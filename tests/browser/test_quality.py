import re

from playwright.sync_api import expect

from tests.quality import newest_tree, noisy_table, quality_url
from tests.trees import stored_tree


def test_a_small_table_gets_its_test_and_its_mistakes_open(page, owner):
    stored = stored_tree(owner, noisy_table(150), "y", method="c45")
    page.goto(quality_url(stored))
    page.wait_for_url("**/?on=cross-validation")
    expect(page.get_by_text("each of the 150 rows was predicted")).to_be_visible()

    expect(page.get_by_role("img", name=re.compile("^ROC curve"))).to_be_visible(timeout=30_000)
    other = page.locator("#ranked-class option:not([selected])").inner_text()
    page.get_by_label("Looking for").select_option(label=other)
    page.wait_for_url("**class=*")
    page.reload()
    expect(page.get_by_role("img", name=f"Gains chart for “{other}”")).to_be_visible(timeout=30_000)

    cell = page.locator(".matrix td:not(.is-right) a").first
    count = int(cell.inner_text().split()[0])
    cell.click()
    expect(page.get_by_role("heading", name="Really “no”, predicted “yes”")).to_be_visible()
    expect(page.locator("tbody tr")).to_have_count(count)


def test_balancing_a_rare_class_picking_a_size_and_comparing(page, owner):
    stored = stored_tree(owner, noisy_table(1200, rare=True), "y", set_aside=0.25, aim="classes")
    page.goto(quality_url(stored))
    expect(page.get_by_text("This tree never predicts “yes”")).to_be_visible()
    page.get_by_role("button", name="Train with balanced classes").click()
    expect(page.get_by_text("to find rare classes")).to_be_visible(timeout=30_000)

    point = newest_tree().tree.size_curve[3]
    page.locator(".size-curve .mark-symbol path").nth(3).click(force=True)
    expect(page.get_by_label("At most this many rules")).to_have_value(str(point.rules))
    page.get_by_role("button", name="Train this size").click()
    expect(page).to_have_title(re.compile(f"at most {point.rules} rules"), timeout=30_000)
    assert newest_tree().tree.settings.class_weight == "balanced"

    page.get_by_role("link", name="Compare trees").click()
    page.get_by_role("button", name="Compare", exact=True).click()
    results = page.get_by_role("region", name="Results by tree")
    expect(results.locator("tbody tr")).to_have_count(3, timeout=30_000)
