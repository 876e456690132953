from django.urls import reverse
from playwright.sync_api import expect

from tests.datasets import make_dataset
from tests.trees import stored_tree


def price_tree(owner):
    rows = [f"{n * 50}.000 ₫;{'high' if n > 10 else 'low'}\n" for n in range(1, 20)]
    text = "price;y\n" + "".join(rows * 2) + "1 or 2;low\n"
    return stored_tree(owner, make_dataset(owner, text), "y", ["price"], method="cart")


def test_a_case_is_typed_as_the_training_file_wrote_it(page, owner):
    page.goto(reverse("scoring:predict", args=[price_tree(owner).pk]))
    page.get_by_label("price").fill("750.000 ₫")
    page.keyboard.press("Enter")
    expect(page.get_by_text("then y is high")).to_be_visible()


def test_the_export_dialog_names_a_column_that_sql_cannot_read_whole(page, owner):
    page.goto(reverse("rules:list", args=[price_tree(owner).pk]))
    page.get_by_role("button", name="More formats").click()
    caveat = page.get_by_text("Some cells of “price”")
    expect(caveat).to_be_hidden()
    page.get_by_role("radio", name="SQL").check()
    expect(caveat).to_be_visible()
