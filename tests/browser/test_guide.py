"""Follows docs/guide.md, and finds on the pages what it quotes from them."""

import re
from pathlib import Path

from playwright.sync_api import expect

GUIDE = (Path(__file__).parents[2] / "docs" / "guide.md").read_text(encoding="utf-8")
MANAGER, CAMPAIGN, TEXTBOOK = GUIDE.split("\n## ")[1:]


def quotes(job):
    return re.findall(r"^ *> (.+)$", job, re.MULTILINE)


def expect_quote(page, quote):
    for part in quote.split(" · "):
        expect(page.get_by_role("main")).to_contain_text(part)


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def open_sample(page, sample, target):
    page.goto("/")
    press(page, sample)
    press(page, target)


def open_tab(page, name):
    page.get_by_role("link", name=name, exact=True).click()


def test_rules_for_a_manager(page):
    figures, rule = quotes(MANAGER)
    open_sample(page, "Which customers leave?", "Left")
    expect(page.get_by_label("Use Customer ID")).not_to_be_checked()
    press(page, "Train a tree")
    expect_quote(page, figures)

    with page.expect_download() as report:
        page.get_by_role("link", name="Report as PDF").click()
    assert report.value.path().read_bytes().startswith(b"%PDF")
    open_tab(page, "Rules")
    expect_quote(page, rule)


def test_a_short_list_for_a_campaign(page):
    reach, first_rule = quotes(CAMPAIGN)
    open_sample(page, "Which customers leave?", "Left")
    page.get_by_label("Use Satisfaction").uncheck()
    page.get_by_text("Options", exact=True).click()
    page.get_by_label("At most this many rules").fill("6")
    page.get_by_label("Mistakes").select_option(label="Balance: every class counts the same")
    press(page, "Train a tree")
    open_tab(page, "Quality")

    expect_quote(page, reach)
    calling_order = page.get_by_role("table").filter(has_text="Rows so far")
    expect(calling_order.locator("tbody tr").first).to_contain_text(first_rule)


def test_a_textbook_tree(page):
    *working, figures = quotes(TEXTBOOK)
    open_sample(page, "Bus, motorbike or taxi?", "Đi xe")
    press(page, "Build by hand")
    press(page, "One for each value")
    suggestions = page.locator("#suggestions")
    expect(suggestions).to_contain_text("0.6175")
    suggestions.get_by_text("0.7094").click()
    for line in working:
        expect_quote(page, line)
    press(page, "Take this split")

    steps = re.findall(r"^\| (.+) \| (.+) \| ([\d.]+) \|$", TEXTBOOK, re.MULTILINE)
    assert len(steps) == 3
    for card, column, gain in steps:
        page.get_by_role("treeitem", name=card.split(" and ")[-1].replace(" is ", ": ")).click()
        expect(suggestions).to_contain_text(re.compile(rf"{column}\s+{gain}"))
        suggestions.get_by_role("button", name="Split", exact=True).first.click()
        expect(suggestions).to_contain_text("In use")
    expect_quote(page, figures)
