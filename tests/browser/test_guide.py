"""Follows docs/guide.md, and finds on the pages what it quotes from them."""

import io
import re
from pathlib import Path

import openpyxl
from playwright.sync_api import expect

ROOT = Path(__file__).parents[2]
GUIDE = (ROOT / "docs" / "guide.md").read_text(encoding="utf-8")
MANAGER, CAMPAIGN, TEXTBOOK = GUIDE.split("\n## ")[1:]


def quotes(job):
    return re.findall(r"^ *> (.+)$", job, re.MULTILINE)


def expect_quote(page, quote):
    for part in quote.split(" · "):
        expect(page.get_by_role("main")).to_contain_text(part, use_inner_text=True)


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def open_sample(page, sample, target):
    page.goto("/")
    press(page, sample)
    press(page, target)


def open_tab(page, name):
    page.get_by_role("link", name=name, exact=True).click()


def test_segments_for_a_manager(page):
    figures, segment = quotes(MANAGER)
    open_sample(page, "Which customers leave?", "Left")
    expect(page.get_by_label("Use Customer ID")).not_to_be_checked()
    press(page, "Train a tree")
    expect_quote(page, figures)

    with page.expect_download() as report:
        page.get_by_role("link", name="Report as PDF").click()
    assert report.value.path().read_bytes().startswith(b"%PDF")
    open_tab(page, "Rules")
    for part in segment.split(" · "):
        expect(page.locator(".rule-table tbody tr").first).to_contain_text(part)


def test_a_calling_list(page):
    open_sample(page, "Which customers leave?", "Left")
    page.get_by_label("Use Satisfaction").uncheck()
    press(page, "Train a tree")
    open_tab(page, "Profit")
    page.get_by_label("Cost for each row").fill("10")
    page.get_by_label("Gain for each").fill("40")
    press(page, "Fill the list")
    for quote in quotes(CAMPAIGN):
        expect_quote(page, quote)

    open_tab(page, "Score a file to get its list")
    page.locator("input[type=file]").set_input_files(ROOT / "treeweb" / "samples" / "churn.csv")
    open_tab(page, "Choose whom to act on")
    with page.expect_download() as listed:
        press(page, "List as XLSX")
    header, *rows = openpyxl.load_workbook(
        io.BytesIO(listed.value.path().read_bytes())
    ).active.values
    chances = [row[header.index("chance")] for row in rows]
    assert len(rows) == 800 and chances == sorted(chances, reverse=True)
    assert 530 <= sum(row[header.index("Left")] == "Yes" for row in rows) <= 638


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
