import numpy as np
from playwright.sync_api import expect

from tests.datasets import make_dataset
from tests.profiles import ProfilePages


def test_a_ratio_is_typed_mended_trained_on_and_asked_for_by_its_parts(page, owner, owner_client):
    debts, incomes = np.random.default_rng(0).integers(10, 99, (2, 300))
    rows = (
        f"{d},{i},{'yes' if d / i > 1.5 else 'no'}" for d, i in zip(debts, incomes, strict=True)
    )
    dataset = make_dataset(owner, "\n".join(["debt,net income,late", *rows]))
    page.goto(ProfilePages(owner_client, owner, dataset).predict("late").url())
    page.get_by_role("link", name="Add a formula column").click()
    formula = page.get_by_role("textbox", name="Formula")
    page.get_by_label("Name of the new column").fill("ratio")
    formula.fill("=debt/incom")
    expect(page.locator("mark")).to_have_text("incom")

    formula.fill("=debt/")
    page.get_by_role("button", name="net income").click()
    formula.evaluate("field => field.setSelectionRange(1, field.value.length)")
    page.get_by_role("button", name="ROUND").click()
    page.keyboard.type("; 2")
    expect(formula).to_have_value("=ROUND(debt/[net income]; 2)")
    expect(page.get_by_text("From 0.13 to 8.55.")).to_be_visible()
    formula.press("Enter")
    expect(
        page.get_by_text("“ratio” is calculated as: ROUND(debt / [net income], 2)")
    ).to_be_visible()

    page.get_by_label("Yes, use it").check()
    page.locator(".train-card .btn-primary").click()
    page.get_by_role("link", name="Predict", exact=True).click()
    expect(page.get_by_label("ratio")).to_have_count(0)
    page.get_by_label("debt").fill("90")
    page.get_by_label("net income").fill("20")
    page.keyboard.press("Enter")
    expect(page.locator(".verdict")).to_contain_text("yes")
