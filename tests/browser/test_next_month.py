"""A tree that was built by hand goes on to the next month."""

from playwright.sync_api import expect

from apps.trees.models import StoredTree
from tests.browser.test_studio import COMPILING, button, node, select, way
from tests.datasets import make_dataset
from tests.months import month
from tests.trees import stored_tree


def tab(page, name):
    page.get_by_role("link", name=name, exact=True).click()


def test_a_tree_built_by_hand_is_refreshed_edited_and_its_change_explained(page, owner):
    march = make_dataset(owner, month(1).to_csv(index=False), "March")
    stored = stored_tree(owner, march, "Left", ["Age", "Plan"], by_hand=True)
    page.goto(stored.get_absolute_url())
    button(way(page, "Age"), "Split").click(timeout=COMPILING)
    select(page, "Age: < 30")
    button(way(page, "Plan"), "Split").click()
    expect(page.get_by_role("treeitem")).to_have_count(5)
    built = StoredTree.objects.get().document

    april = month(2, month=4, young=0.4, basic_young_rate=0.46).rename(columns={"Age": "Years"})
    april.loc[:6, "Plan"] = "Student"
    tab(page, "Over time")
    file = {"name": "April.csv", "mimeType": "", "buffer": april.to_csv(index=False).encode()}
    page.set_input_files("[type=file]", file)
    page.get_by_label("Age", exact=True).select_option(label="Years")
    button(page, "Count and compare").dblclick()
    rate = f"{(april.Left == 'Yes').mean():.1%}"
    expect(page.get_by_role("heading", level=1)).to_contain_text(f"to {rate}.")
    expect(page.get_by_text("Student (7)")).to_be_visible()
    assert StoredTree.objects.count() == 2

    tab(page, "Tree")
    select(page, "Years: ≥ 30")
    button(way(page, "Plan"), "Split").click()
    expect(node(page, "Plan:")).to_have_count(4)
    tab(page, "Over time")
    why = page.get_by_role("region", name="Why did it change?")
    expect(why).to_contain_text("changes within them give +3.0 points")
    expect(why.get_by_role("listitem").first).to_contain_text("Years < 30 and Plan is Basic")
    expect(why.get_by_role("img")).to_contain_text("Rule 1 rose")
    moved = page.get_by_role("region", name="Segments").get_by_role("row", name="Beyond chance")
    expect(moved).to_have_count(1)
    expect(page.get_by_role("link", name="Rules 3 to 4")).to_be_visible()
    assert StoredTree.objects.get(pk=stored.pk).document == built
