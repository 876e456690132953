"""The editor under double clicks, slips of the hand and a bad line."""

import pytest
from playwright.sync_api import expect

from apps.decisions.models import DecisionModel
from tests.decision_models import chance, decision, launch, model_of
from treeweb.engine.decisions.examples import investment, wildcatter
from treeweb.engine.decisions.modelling.model import NamedValue

VALUES = tuple(NamedValue(name, str(n)) for n, name in enumerate(("rent", "wage", "fuel"), 1))
SHOP = model_of(decision(("Open", "100 * fuel"), ("Wait", 0)), values=VALUES)


@pytest.fixture
def open_model(page, owner):
    def open_model(model, query=""):
        stored = DecisionModel.store(owner, "Plan", model)
        page.goto(stored.get_absolute_url() + query)
        return stored

    return open_model


def saved(page, stored):
    expect(page.locator("#editor")).to_have_attribute("aria-busy", "false")
    stored.refresh_from_db()
    return stored.model


def slow_double_click(page, button):
    """The page is redrawn between the clicks."""
    button.click()
    expect(button).to_have_count(0)
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)


def test_a_double_click_on_a_bin_deletes_one_option(page, open_model):
    stored = open_model(investment())
    slow_double_click(page, page.get_by_role("button", name="Delete Xe"))
    model = saved(page, stored)
    assert [model.nodes[option].label for option in model.children[0]] == ["Vàng", "Cổ phiếu"]


def test_what_waits_behind_a_deletion_reaches_the_value_it_was_meant_for(page, open_model):
    stored, held = open_model(SHOP, "?panel=values"), []
    page.route("**/edit/*", lambda route: route.continue_() if held else held.append(route))
    page.get_by_role("button", name="Delete rent").dblclick()
    page.keyboard.press("Enter")
    page.get_by_label("Value 2", exact=True).fill("7")
    page.keyboard.press("Tab")
    held[0].continue_()
    values = saved(page, stored).values
    assert [(named.name, named.value) for named in values] == [("wage", "7"), ("fuel", "3")]
    expect(page.locator("#notices")).to_have_text("")


def test_the_edit_menu_opens_at_every_node(page, open_model):
    open_model(investment())
    for node, title in ((1, "Xe"), (4, "Vàng"), (5, "Vàng › Lợi")):
        page.locator(f'[data-node="{node}"]').click()
        expect(page.locator("#node-title")).to_have_text(title)
        page.get_by_role("button", name="Edit", exact=True).click()
        expect(page.get_by_role("button", name="Move up")).to_be_visible(timeout=5000)


@pytest.mark.parametrize("slip", ["fuel-price", "", "wage"])
def test_formulas_survive_a_mistyped_name(page, open_model, slip):
    stored = open_model(SHOP, "?panel=values")
    name = page.get_by_label("Name of value 3")
    for typed in (slip, "fuel price"):
        name.fill(typed)
        name.press("Enter")
        model = saved(page, stored)
    assert model.nodes[1].payoff == "100 * fuel price"
    expect(page.locator("#verdict")).to_contain_text("300")


@pytest.mark.parametrize("mishap", ["another tab", "no line"])
def test_a_number_that_was_not_saved_is_marked(page, open_model, browser_errors, mishap):
    stored = open_model(investment())
    if mishap == "another tab":
        DecisionModel.objects.filter(pk=stored.pk).update(revision=2)
    else:
        page.route("**/edit/*", lambda route: route.abort(), times=1)
    payoff = page.get_by_label("Payoff of Xe")
    payoff.fill("5")
    page.keyboard.press("Tab")
    expect(payoff).to_have_attribute("aria-invalid", "true", timeout=10_000)
    expect(page.locator("#unsaved")).to_be_visible()
    browser_errors.clear()

    payoff.press("Enter")
    expect(page.locator("#verdict")).to_contain_text("28.5")
    expect(page.locator("#unsaved")).to_be_hidden()
    expect(payoff).not_to_have_attribute("aria-invalid", "true")


def test_amounts_and_formulas_can_be_read_whole(page, open_model):
    def cut_off():
        return page.locator("#panel input").evaluate_all(
            "all => all.filter(f => f.scrollWidth > f.clientWidth).map(f => f.value)"
        )

    values = (NamedValue("doanh thu", "12500000000", "9000000000", "18000000000"),)
    gamble = chance(("Up", 0.5, "doanh thu - 2500000"), ("Down", "rest", -125000000000))
    open_model(model_of(decision(("Build", -3500000000, gamble)), values=values), "?node=1")
    assert cut_off() == []
    expect(page.get_by_label("Payoff of Down")).to_have_value("-125,000,000,000")
    page.get_by_role("link", name="Named values").click()
    expect(page.get_by_label("High end of value 1")).to_have_value("18,000,000,000")
    assert cut_off() == []

    open_model(wildcatter(), "?node=1")
    for formula in cut_off():
        expect(page.locator("#branches").get_by_text(formula)).to_be_visible()


def test_adding_a_test(page, open_model):
    open_model(model_of(decision(("Launch", 0, launch()), ("Stop", 0))), "?node=1")
    page.get_by_role("link", name="Add a test").click()
    page.get_by_label("What it costs").fill("20")
    for outcome, rate in (("High", "90"), ("Fair", "1/2"), ("Low", "0,1")):
        page.get_by_label(f"Chance of result 1 if {outcome}").fill(rate)
    page.get_by_role("button", name="Add the test").click()
    expect(page.get_by_role("alert")).to_contain_text("add the % sign")
    page.get_by_label("Chance of result 1 if High").fill("90%")
    page.get_by_role("button", name="Add a result").click()
    expect(page.get_by_label("Name of result 3")).to_be_focused()
    page.get_by_role("button", name="Add the test").dblclick()

    expect(page.locator("#verdict")).to_contain_text("“Test”. Expected value: 123.")
    page.get_by_role("link", name="Results").click()
    expect(page.get_by_text("“Test” is worth 73 and costs 20, so it gains 53")).to_be_visible()
    expect(page.get_by_text("Perfect information is worth 120.")).to_be_visible()
