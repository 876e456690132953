import numpy as np
import pandas as pd
from playwright.sync_api import expect

from apps.datasets.models import Dataset
from apps.trees.models import StoredTree


def dong(amounts):
    return [f"{amount * 10_000:,} ₫".replace(",", ".") for amount in amounts]


def test_two_sheets_are_joined_given_a_ratio_trained_and_scored(page, owner, tmp_path):
    debts, incomes = np.random.default_rng(0).integers(10, 99, (2, 400))
    ids, late = np.arange(1, 401), np.where(debts / incomes > 1.5, "yes", "no")
    customers = pd.DataFrame({"Customer": ids, "debt": dong(debts), "income": dong(incomes)})
    outcomes = pd.DataFrame({"Account": [f"{i:05}" for i in ids], "late": late})
    with pd.ExcelWriter(book := tmp_path / "bank.xlsx") as writer:
        customers.to_excel(writer, sheet_name="Customers", index=False)
        outcomes[:9:-1].to_excel(writer, sheet_name="Outcomes", index=False)

    page.goto("/datasets/")
    page.set_input_files("[type=file]", book)
    page.get_by_role("link", name="Data", exact=True).click()
    page.get_by_role("link", name="Look up columns").click()
    page.get_by_role("button", name="Outcomes").dblclick()
    expect(page.locator("#match")).to_contain_text("390 of 400 rows matched")
    page.get_by_label("Key in the other table").select_option("late")
    expect(page.locator("#match")).to_contain_text("keys that are in more than one row")
    page.get_by_label("Key in the other table").select_option("Account")
    page.get_by_role("button", name="Make a dataset").dblclick()
    expect(page.locator(".reading-notes")).to_contain_text("390 of 400 rows matched")
    assert Dataset.objects.count() == 3

    page.get_by_role("link", name="See which columns matter").click()
    page.locator(".target-card", has_text="late").click()
    page.get_by_role("link", name="Add a formula column").click()
    page.get_by_label("Name of the new column").fill("ratio")
    page.get_by_role("textbox", name="Formula").fill("=debt/income")
    page.keyboard.press("Enter")
    page.get_by_label("Yes, use it").check()
    page.locator(".train-card .btn-primary").click()
    page.get_by_role("link", name="Predict", exact=True).click()
    assert StoredTree.objects.get().tree.root.split.column == "ratio"

    raw = tmp_path / "new.csv"
    raw.write_text("debt;income\n750.000 ₫;200.000\n300.000 ₫;900.000\n", "utf-8")
    page.set_input_files("[type=file]", raw)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    assert pd.read_csv(download.value.path(), sep=";")["prediction"].tolist() == ["yes", "no"]


def test_files_dropped_together_are_appended_and_a_later_one_added(page, tmp_path):
    texts = {
        "jan": "fee,left\n$5,Yes\n$6,No\n",
        "feb": "LEFT,Fee\nYES,$7\nNO,$8\n",
        "euro": "fee,left\n9 €,Yes\n4 €,No\n",
        "mar": "fee,left\n$9,Yes\n$4,No\n",
    }
    for name, text in texts.items():
        (tmp_path / f"{name}.csv").write_text(text, "utf-8")
    page.goto("/datasets/")
    page.set_input_files("[type=file]", [tmp_path / "jan.csv", tmp_path / "feb.csv"])
    expect(page.get_by_role("heading", level=1)).to_have_text("jan + feb")
    page.get_by_role("link", name="Append rows").click()
    page.get_by_label("Files").set_input_files(tmp_path / "euro.csv")
    page.get_by_role("button", name="Make a dataset").click()
    expect(page.get_by_role("alert")).to_contain_text("but in € in “euro”")
    page.get_by_label("Files").set_input_files(tmp_path / "mar.csv")
    page.get_by_role("button", name="Make a dataset").click()
    expect(page.locator(".data-table").first.locator("td:last-child")).to_have_text(
        ["jan", "jan", "feb", "feb", "mar", "mar"]
    )
