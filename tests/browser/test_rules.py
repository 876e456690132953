import csv
import re
from importlib.resources import files

import pypdf
from playwright.sync_api import expect

from tests.trees import stored_tree


def download(page, control):
    with page.expect_download() as started:
        control.click()
    return started.value


def test_from_a_file_to_the_rule_pdf(page):
    page.goto("/")
    page.locator("input[type=file]").set_input_files(
        files("treeweb") / "samples" / "computer-purchase.csv"
    )
    page.get_by_role("button", name="MuaMáy").click()
    page.get_by_text("Options", exact=True).click()
    page.get_by_label("Method").select_option("threshold-id3")
    page.get_by_role("button", name="Train a tree").click()
    page.get_by_role("link", name="Rules", exact=True).click()
    expect(page.locator(".rule-table tbody tr")).to_have_count(5)

    report = download(page, page.get_by_role("link", name="PDF report"))
    assert report.suggested_filename == "Tree for MuaMáy.pdf"
    pages = pypdf.PdfReader(report.path()).pages
    text = " ".join(" ".join(each.extract_text() for each in pages).split())
    for words in (
        "CôngViệc is CNVC and ThuNhậpGĐ < 60",
        "CôngViệc is HSSV and NơiSống is NôngThôn",
        "CôngViệc is SvCNTT Có",
        "Columns left out",
        "SốPhiếuĐT",
        "Không",
    ):
        assert words in text

    with (
        download(page, page.get_by_role("link", name="CSV", exact=True))
        .path()
        .open(encoding="utf-8-sig") as file
    ):
        assert (
            sorted(row["Prediction"] for row in csv.DictReader(file)) == ["Có"] * 3 + ["Không"] * 2
        )


def test_filtering_naming_and_exporting_a_part(page, owner):
    stored = stored_tree(owner, "transport.csv", "Đi xe", method="id3")
    rows = page.locator(".rule-table tbody tr")
    page.goto(f"/trees/{stored.pk}/rules/")
    page.get_by_label("Search").press_sequentially("taxi")
    expect(rows).to_have_count(1)
    expect(page.get_by_label("Search")).to_be_focused()
    page.reload()
    expect(rows).to_have_count(1)

    page.get_by_role("link", name="Name this rule").click()
    page.get_by_role("textbox", name="Name").fill("Khá giả")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_contain_text("Khá giả")
    expect(page.locator("#rows tbody tr")).to_have_count(4)

    page.get_by_role("link", name="All rules").click()
    expect(page.get_by_text("1 of 6 rules")).to_be_visible()
    page.get_by_role("button", name="More formats").click()
    page.get_by_label("SQL query").check()
    page.get_by_role("combobox", name="Database").select_option("postgresql")
    query = download(page, page.get_by_role("button", name="Download")).path().read_text("utf-8")
    assert all(words in query for words in ("PostgreSQL", "Partial: 1 of the 6", "Khá giả"))


def test_filters_and_sort_survive_reload_and_the_way_back_from_a_rule(page, owner):
    stored = stored_tree(owner, "churn.csv", "Left", method="c45")
    numbers = page.locator(".rule-table tbody th")
    page.goto(f"/trees/{stored.pk}/rules/")
    page.get_by_role("link", name="Rows (share)").click()
    page.get_by_label("Search").fill(">=")
    page.get_by_label("Predicts").select_option(index=1)
    expect(page).to_have_url(re.compile(r"q=%3E%3D&predicts=0"))
    shown = numbers.all_inner_texts()
    assert len(shown) > 1 and shown != sorted(shown, key=int)

    def expect_the_same_list():
        expect(numbers).to_have_text(shown)
        expect(page.get_by_label("Search")).to_have_value(">=")
        expect(page.get_by_label("Predicts")).to_have_value("0")

    page.reload()
    expect_the_same_list()
    numbers.first.get_by_role("link").click()
    page.go_back()
    expect_the_same_list()
    numbers.first.get_by_role("link").click()
    page.get_by_role("textbox", name="Name").fill("Loyal")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_contain_text("Loyal")
    page.get_by_role("link", name="All rules").click()
    expect_the_same_list()


def test_segments_unfold_and_filter_by_rate(page, owner):
    lines = (f"Town {n % 40},{'Yes' if n % 40 < 18 else 'No'}" for n in range(800))
    stored = stored_tree(owner, "\n".join(["town,buys", *lines]), "buys", ["town"], aim="rates")
    rows = page.locator("#rules tbody tr")
    page.goto(f"/trees/{stored.pk}/rules/")
    expect(rows).to_have_count(2)
    page.get_by_label("Rate, at least").fill("50")
    expect(rows).to_have_count(1)
    expect(rows.get_by_text("Town 17")).to_be_hidden()
    rows.get_by_text("Show all").click()
    expect(rows.get_by_text("Town 17")).to_be_visible()
