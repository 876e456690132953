import pytest
from playwright.sync_api import expect

from apps.datasets.reading import start_rereading
from tests.datasets import make_dataset
from tests.profiles import ProfilePages
from treeweb.engine.tables.options import ReadingOptions
from treeweb.engine.tables.steps import named_values


@pytest.fixture
def towns(transactional_db, owner, owner_client):
    lines = [f"Town {row % 300:03}x,{row % 30},{'yn'[row % 7 > 2]}" for row in range(900)]
    dataset = make_dataset(owner, "\n".join(["town,age,buys", *lines]))
    return ProfilePages(owner_client, owner, dataset).predict("buys")


def tick(page, town):
    return page.get_by_role("checkbox", name=f"Town {town}x")


def find(page, town):
    page.get_by_role("searchbox").fill(f"{town}x")
    page.keyboard.press("Enter")
    expect(tick(page, "100")).to_have_count(0)
    expect(tick(page, town)).to_be_visible()


@pytest.mark.parametrize("action", ["filter", "merge"])
def test_ticks_outlast_a_search(page, towns, action):
    page.goto(towns.url("step", 0, action))
    tick(page, "001").check()
    tick(page, "002").check()
    for town in ("250", "299", "250"):
        find(page, town)
        tick(page, town).check()
    tick(page, "002").uncheck()
    page.locator("#step-form .btn-primary").click()
    page.get_by_role("link", name="Edit this step").click()
    [step] = towns.work.choices.steps
    assert sorted(named_values(step)) == ["Town 001x", "Town 250x", "Town 299x"]

    tick(page, "250").uncheck()
    find(page, "250")
    expect(tick(page, "250")).not_to_be_checked()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("link", name="Edit this step")).to_be_visible()
    [step] = towns.work.choices.steps
    assert sorted(named_values(step)) == ["Town 001x", "Town 299x"]


def test_a_broken_step_is_marked_and_the_target_can_still_be_chosen(page, towns, owner):
    towns.add_step("town", "filter", mode="drop", values=[0])
    towns.add_step("age", "band", limits="10")
    start_rereading(owner, towns.dataset, ReadingOptions(types={"age": "category"}))
    page.goto(towns.url())
    page.get_by_role("link", name="Choose the column to predict").click()
    page.get_by_role("button", name="buys").click()
    broken = page.get_by_role("listitem").filter(has_text="No longer fits")
    expect(broken).to_contain_text("“age” holds text, so it cannot be banded.")
    broken.get_by_role("button", name="Remove this step").click()
    expect(page.get_by_role("heading", name="What predicts “buys”?")).to_be_visible()
    assert len(towns.work.choices.steps) == 1


def test_a_double_click_removes_one_step_and_reports_no_failure(page, towns):
    for low in (1, 2, 3):
        towns.add_step("age", "filter", low=low)
    page.goto(towns.url())
    bins = page.get_by_role("button", name="Remove this step")
    bins.first.dblclick(delay=20)
    expect(bins).to_have_count(2)
    assert [step.condition.low for step in towns.work.choices.steps] == [2, 3]


def test_sort_and_filter_outlast_a_reload_and_every_way_back(page, towns):
    def check():
        expect(page.locator("th.by-name")).to_have_attribute("aria-sort", "ascending")
        expect(page.get_by_role("link", name="In use")).to_have_attribute("aria-current", "true")

    page.goto(towns.url())
    page.get_by_role("link", name="In use").click()
    page.get_by_role("link", name="Column", exact=True).click()
    page.reload()
    check()
    for way in (["age", "All columns"], ["Data", "Profile"], ["age", "Filter rows", "Cancel"]):
        for link in way:
            page.get_by_role("link", name=link, exact=True).click()
        check()
    page.goto(towns.url("step", 1, "band"))
    page.get_by_role("button", name="Use these ranges").click()
    check()
