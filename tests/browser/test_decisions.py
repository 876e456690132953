import csv
import io
import json

from playwright.sync_api import expect
from pypdf import PdfReader
from pytest import approx

from apps.decisions.models import DecisionModel
from tests.trees import stored_tree
from treeweb.engine.decisions.examples import investment
from treeweb.engine.decisions.modelling.model import load_model
from treeweb.engine.decisions.solving.evaluation import evaluate

OPTIONS = {
    "Xe": ("70%", "40", "-15"),
    "Vàng": ("2/5", "200", "-300"),
    "Cổ phiếu": ("0,8", "100", "(500)"),
}


def exported(page, item):
    page.get_by_role("button", name="Export").click()
    with page.expect_download(timeout=90_000) as download:
        page.get_by_text(item).click()
    return download.value.path().read_bytes()


def type_across(page, *cells):
    """As fast as a machine types, while the cells before are still being saved."""
    for text in cells:
        page.keyboard.type(text)
        page.keyboard.press("Tab")


def test_building_the_investment_model_from_nothing_and_exporting_it(page):
    page.goto("/decisions/")
    page.get_by_role("button", name="New decision").click()
    page.get_by_role("button", name="Add an option").click()
    expect(page.get_by_label("Name of Option 3")).to_be_focused()
    page.get_by_label("Name of Option 1").click()
    for name in OPTIONS:
        page.keyboard.type(name)
        page.keyboard.press("Enter")

    for name, (probability, gain, loss) in OPTIONS.items():
        page.get_by_role("button", name=f"Add a chance after {name}").click()
        expect(page.get_by_label("Name of Outcome 1")).to_be_focused()
        expect(page.locator("#verdict")).to_contain_text("Draft saved, no result yet")
        type_across(page, "Lợi", probability, gain)
        page.get_by_label("Name of Outcome 2").fill("Hại")
        page.locator("#branches [data-field=payoff]").last.fill(loss)
        page.get_by_role("link", name="Back to").click()

    expect(page.locator("#verdict")).to_contain_text("“Xe”. Expected value: 23.5.")
    expect(page.locator("#picture .node.best")).to_have_count(4)

    saved = exported(page, "Model, to open again")
    assert json.loads(saved)["format"] == 1
    assert [o.profile for o in evaluate(load_model(saved)).options] == [
        [(total, approx(p)) for total, p in option.profile]
        for option in evaluate(investment()).options
    ]
    rows = list(csv.reader(io.StringIO(exported(page, "Options side by side").decode("utf-8-sig"))))
    assert [row[:3] for row in rows[1:]] == [
        ["Xe", "yes", "23.5"],
        ["Vàng", "no", "-100"],
        ["Cổ phiếu", "no", "-20"],
    ]
    report = PdfReader(io.BytesIO(exported(page, "Report (PDF, A4)")))
    text = " ".join(sheet.extract_text() for sheet in report.pages)
    assert all(words in text for words in ("Cổ phiếu", "23.5", "244.95", "107.32"))


def test_a_fault_is_marked_kept_and_undone(page, owner):
    page.goto(DecisionModel.store(owner, "Money", investment()).get_absolute_url())
    page.locator('[data-node="1"]').click()
    page.get_by_label("Probability of Lợi").fill("0.6")
    page.keyboard.press("Enter")
    expect(page.locator('[data-node="1"].faulty')).to_be_visible()
    expect(page.locator("#editor")).to_have_attribute("aria-busy", "false")

    page.reload()
    expect(page.get_by_label("Probability of Lợi")).to_have_value("0.6")
    expect(page.locator("#verdict")).to_contain_text("add up to 90%")
    expect(page.locator("#picture")).not_to_contain_text("23.5")
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_label("Probability of Lợi")).to_have_value("0.7")
    expect(page.locator("#verdict")).to_contain_text("23.5")


def test_leaving_straight_from_a_field_saves_it_first(page, owner):
    page.goto(DecisionModel.store(owner, "Money", investment()).get_absolute_url())
    page.get_by_role("link", name="Named values").click()
    page.get_by_label("Name of value 1").click()
    type_across(page, "Subsidy", "150")
    page.get_by_role("link", name="Selected node").click()
    page.get_by_label("Payoff of Vàng").fill("subsidy - 10")
    page.get_by_role("link", name="Results").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("“Vàng”. Expected value: 40.")

    page.get_by_role("link", name="Sensitivity").click()
    page.get_by_label("Number to vary").select_option(label="Subsidy")
    expect(page.get_by_text("At 133.5 the best choice flips")).to_be_visible()


def test_a_change_in_another_tab_keeps_what_was_typed(page, open_page, owner):
    url = DecisionModel.store(owner, "Money", investment()).get_absolute_url()
    other = open_page(owner)
    page.goto(url)
    other.goto(url)
    other.get_by_role("button", name="Delete Cổ phiếu").click()
    expect(other.get_by_label("Name of Cổ phiếu")).to_have_count(0)

    page.get_by_label("Payoff of Xe").fill("5")
    page.keyboard.press("Tab")
    expect(page.locator("#notices")).to_contain_text("another tab")
    expect(page.get_by_label("Name of Cổ phiếu")).to_have_count(0)
    page.get_by_label("Payoff of Xe").press("Enter")
    expect(page.locator("#verdict")).to_contain_text("28.5")


def test_from_a_learned_tree_to_a_decision_model(page, owner):
    tree = stored_tree(owner, "computer-purchase.csv", "MuaMáy", method="threshold-id3")
    page.goto(f"/decisions/from-tree/{tree.pk}/")
    page.get_by_label("Name of action 1").fill("Call")
    page.get_by_label("Payoff of action 1 if Có").fill("14")
    page.get_by_label("Payoff of action 1 if Không").fill("-7")
    page.get_by_role("button", name="Find the best actions").click()
    expect(page.locator(".stat-value").first).to_have_text("9.00")
    page.get_by_role("button", name="Explore as a decision model").click()
    expect(page.locator("#verdict")).to_contain_text("“Act by rule”. Expected value: 9.")
