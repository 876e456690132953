"""Follows the manual's walks, and finds on the pages what it quotes from them."""

import io
import re

import openpyxl
from playwright.sync_api import expect

from tests.manual import manual_page
from tests.reports import text_in
from treeweb import samples

FIND, RANK, BRIEF, CALL, COMPARE = re.split(r"\n## \d\. ", manual_page("guide"))[1:]
TEXTBOOK = manual_page("studio").split("### A textbook tree")[1].split("\n#")[0]
NEXT_MONTH = samples.FOLDER / "churn-next.csv"


def quotes(section):
    return re.findall(r"^ *> (.+)$", section, re.MULTILINE)


def expect_quote(place, quote):
    for part in quote.split(" · "):
        expect(place).to_contain_text(part, use_inner_text=True)


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()


def download(page, button):
    with page.expect_download(timeout=90_000) as waiting:
        page.get_by_role("button", name=button, exact=True).click()
    return waiting.value.path().read_bytes()


def open_sample(page, sample, target):
    page.goto("/")
    press(page, sample)
    press(page, target)


def find_the_segments(page):
    [figures] = quotes(FIND)
    open_sample(page, "Which customers leave?", "Left")
    expect(page.get_by_label("Use Customer ID")).not_to_be_checked()
    press(page, "Train a tree")
    expect_quote(page.get_by_role("main"), figures)


def rank_them(page):
    by_rate, by_money = quotes(RANK)
    press(page, "More")
    press(page, "Totals and averages")
    page.get_by_role("checkbox", name="Total Monthly bill").check()
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.locator("#amount-figures")).to_be_visible()
    follow(page, "Rules")
    first = page.locator(".rule-table tbody tr").first
    expect_quote(first, by_rate)
    page.get_by_role("link", name="Total of Monthly bill in “Yes” rows").click()
    expect_quote(first, by_money)


def brief_the_manager(page):
    [headline] = quotes(BRIEF)
    press(page, "Title and conclusion")
    page.get_by_role("textbox", name="Conclusion").fill("Call them.")
    report = " ".join(text_in(download(page, "Download"), "pdf").split())
    assert headline in report and "Call them." in report
    page.keyboard.press("Escape")


def make_a_calling_list(page):
    [figures] = quotes(CALL)
    follow(page, "Predict")
    page.set_input_files("[type=file]", NEXT_MONTH)
    follow(page, "Choose whom to act on")
    page.get_by_label("Cost for each row").fill("10")
    page.get_by_label("Gain for each").fill("50%")
    page.get_by_label("Times the row’s own").select_option(label="Monthly bill")
    press(page, "Fill the list")
    expect_quote(page.get_by_role("main"), figures)
    workbook = openpyxl.load_workbook(io.BytesIO(download(page, "List as XLSX")))
    header, *rows = workbook.active.values
    profits = [row[header.index("expected profit")] for row in rows]
    assert len(rows) == 400 and profits == sorted(profits, reverse=True)


def see_what_changed(page):
    change, cause = quotes(COMPARE)
    follow(page, "Over time")
    page.set_input_files("[type=file]", NEXT_MONTH)
    press(page, "Count and compare")
    expect_quote(page.get_by_role("main"), change)
    follow(page, "Rule 2")
    follow(page, "Show in the tree")
    suggestions = page.locator("#suggestions")
    expect_quote(suggestions, cause)
    suggestions.get_by_role("button", name="Split", exact=True).first.click()
    expect(page.get_by_role("treeitem", name="Plan: DSL").first).to_contain_text("49.4%")


def test_the_guide(page):
    find_the_segments(page)
    rank_them(page)
    brief_the_manager(page)
    make_a_calling_list(page)
    see_what_changed(page)


def test_a_cost_and_gain_outlast_scoring_a_file(page):
    open_sample(page, "Which customers leave?", "Left")
    press(page, "Train a tree")
    follow(page, "Profit")
    page.get_by_label("Cost for each row").fill("10")
    page.get_by_label("Gain for each").fill("40")
    press(page, "Fill the list")
    expect(page.get_by_text("A segment pays if its rate is above 25.0%.")).to_be_visible()
    follow(page, "Score a file to get its list")
    page.set_input_files("[type=file]", NEXT_MONTH)
    follow(page, "Choose whom to act on")
    expect(page.get_by_role("button", name="List as XLSX")).to_be_visible()
    expect(page.get_by_label("Gain for each")).to_have_value("40")


def test_a_textbook_tree(page):
    *working, figures = quotes(TEXTBOOK)
    open_sample(page, "Bus, motorbike or taxi?", "Đi xe")
    press(page, "Build by hand")
    press(page, "One for each value")
    suggestions = page.locator("#suggestions")
    expect(suggestions).to_contain_text("0.6175")
    suggestions.get_by_text("0.7094").click()
    for line in working:
        expect_quote(page.get_by_role("main"), line)
    press(page, "Take this split")

    steps = re.findall(r"^\| (.+) \| (.+) \| ([\d.]+) \|$", TEXTBOOK, re.MULTILINE)
    assert len(steps) == 3
    for card, column, gain in steps:
        page.get_by_role("treeitem", name=card.split(" and ")[-1].replace(" is ", ": ")).click()
        expect(suggestions).to_contain_text(re.compile(rf"{column}\s+{gain}"))
        suggestions.get_by_role("button", name="Split", exact=True).first.click()
        expect(suggestions).to_contain_text("In use")
    expect_quote(page.get_by_role("main"), figures)
