import pypdf
from playwright.sync_api import expect

from apps.trees.models import StoredTree
from tests.tables import COUNTS, flats


def drop(page, text):
    page.goto("/")
    file = {"name": "table.csv", "mimeType": "text/csv", "buffer": text.encode()}
    page.locator("input[type=file]").set_input_files(file)


def report_text(page):
    page.get_by_role("link", name="Rules", exact=True).click()
    with page.expect_download() as started:
        page.get_by_role("link", name="PDF report").click()
    pages = pypdf.PdfReader(started.value.path()).pages
    return " ".join(" ".join(each.extract_text() for each in pages).split())


def test_from_a_price_table_to_its_pdf_in_four_clicks(page):
    drop(page, flats())
    page.get_by_role("button", name="Price suggested").click()
    expect(page.locator(".gain-table tbody tr").first).to_contain_text("District")
    page.get_by_role("button", name="Train a tree").click()
    expect(page.get_by_role("tree")).to_contain_text("$")
    tree, text = StoredTree.objects.get().tree, report_text(page)
    highest = max(map(tree.target.value, tree.leaves))
    assert highest > 200_000 and tree.target.value_text(highest) in text


def test_from_a_table_of_counts_to_its_pdf(page):
    drop(page, COUNTS)
    expect(page.get_by_role("heading", name="Is this a table of counts?")).to_be_visible()
    page.get_by_role("button", name="Yes, count by “Freq”").dblclick()
    page.get_by_role("button", name="Left suggested").click()
    expect(page.locator(".target-mix")).to_contain_text("1,000 cases in 7 rows")
    page.get_by_text("Options", exact=True).click()
    page.get_by_label("Rows set aside").select_option("0")
    page.get_by_role("button", name="Train a tree").click()
    expect(page.get_by_role("tree")).to_contain_text("19.0% Yes")
    text = report_text(page)
    assert "19.0%" in text and "1,000 cases" in text


def test_testing_on_march_with_chaid_and_an_amount(page):
    drop(page, flats())
    page.get_by_role("button", name="Price suggested").click()
    page.get_by_text("Options", exact=True).click()
    expect(page.get_by_label("Split if p is at most")).to_be_hidden()
    page.get_by_label("Method").select_option("c45")
    expect(page.get_by_role("link", name="Band it into ranges")).to_be_visible()
    page.get_by_label("Method").select_option("chaid")
    page.get_by_label("Split if p is at most").fill("0.01")
    page.get_by_text("Amounts to show in every segment").click()
    page.get_by_label("Total of “Fee”").check()
    page.get_by_label("Rows set aside").select_option(label="By “Sold”")
    page.get_by_label("Test from").fill("2025-03")
    page.get_by_label("To the end of").fill("2025-03")
    page.get_by_role("button", name="Train a tree").click()
    expect(page.get_by_role("tree")).to_be_visible()
    tree = StoredTree.objects.get().tree
    assert (tree.root.aside_rows, tree.settings.alpha_split) == (50, 0.01)
    assert tree.settings.amounts == ("Fee",)
    page.go_back()
    expect(page.get_by_label("To the end of")).to_have_value("2025-03")
