"""From a tree to its rules, quality, scores and profit: for a number, and with an amount."""

import csv
import io
import re

import pytest
from playwright.sync_api import expect

from tests.tables import flats
from tests.trees import stored_tree
from tests.weighted import as_csv, loans


def open_tab(page, name):
    page.get_by_role("navigation").get_by_role("link", name=name, exact=True).click()


def drop(page, text):
    file = {"name": "new.csv", "mimeType": "text/csv", "buffer": text.encode()}
    page.set_input_files("[type=file]", file)
    expect(page.get_by_text("rows scored.")).to_be_visible()


def downloaded_rows(page, button):
    with page.expect_download() as download:
        page.get_by_role("button", name=button).click()
    return list(csv.DictReader(io.StringIO(download.value.path().read_text("utf-8-sig"))))


def dollars(text):
    return float(re.sub(r"[$,\s]", "", text))


def test_a_price_goes_through_rules_quality_and_scoring(page, owner):
    header, *lines = flats(800).splitlines()
    stored = stored_tree(owner, "\n".join([header, *lines[:600]]), "Price", set_aside=0.25)
    page.goto(stored.get_absolute_url())
    open_tab(page, "Rules")
    means = page.locator("#rules tbody .segment-cell + td")
    expect(means).to_have_count(len(stored.tree.leaves))
    ranked = list(map(dollars, means.all_inner_texts()))
    assert ranked == sorted(ranked, reverse=True)
    page.get_by_label("Mean, at least").fill("$150,000")
    expect(means).to_have_count(sum(mean >= 150_000 for mean in ranked))

    open_tab(page, "Quality")
    expect(page.locator("#verdict")).to_contain_text("better than always guessing the mean ($")
    expect(page.get_by_role("img", name="Predicted against actual “Price”")).to_be_visible()
    expect(page.get_by_role("img", name="R² against the number of segments")).to_be_visible()

    open_tab(page, "Predict")
    page.get_by_label("District").select_option("Centre")
    page.get_by_label("Area").fill("119")
    page.keyboard.press("Enter")
    expect(page.locator(".verdict")).to_contain_text(f"${ranked[0]:,.0f}")
    drop(page, "\n".join([header, *lines[600:]]))
    expect(page.get_by_text("The tree is typically off by $")).to_be_visible()
    rows = downloaded_rows(page, "Download CSV")
    inside = [float(row["low"]) <= dollars(row["Price"]) <= float(row["high"]) for row in rows]
    assert len(rows) == 200 and 0.6 < sum(inside) / 200 < 0.9


def test_the_list_to_act_on_goes_by_each_rows_own_loan(page, owner):
    stored = stored_tree(owner, as_csv(loans(rows=900)), "status", ["age"], set_aside=0.25)
    page.goto(stored.get_absolute_url())
    open_tab(page, "Predict")
    drop(page, as_csv(loans(1, rows=100), without=("status",)))
    page.get_by_role("link", name="Choose whom to act on").click()
    page.get_by_label("Cost for each row").fill("50")
    page.get_by_label("Gain for each").fill("40%")
    page.get_by_label("Times the row’s own").select_option("loan")
    page.get_by_role("button", name="Fill the list").click()
    expect(page.get_by_text("of “loan” in those found")).to_be_visible()
    rows = downloaded_rows(page, "List as CSV")
    profits = [0.4 * float(row["chance"]) * float(row["loan"]) - 50 for row in rows]
    assert [float(row["expected profit"]) for row in rows] == pytest.approx(profits, abs=0.01)
    assert len(rows) == 20 and profits == sorted(profits, reverse=True)
