"""The studio with second tabs, failed requests, double clicks and detours."""

import struct

import pytest
from playwright.sync_api import expect

from apps.jobs.models import Job
from apps.jobs.running import claim, execute
from apps.trees.models import StoredTree
from tests.browser.test_studio import button, expect_score, node, saved, select, way
from tests.trees import stored_tree


@pytest.fixture
def five_rules(owner, page):
    stored = stored_tree(owner, method="threshold-id3")
    page.goto(stored.get_absolute_url())
    return stored


@pytest.fixture
def large(owner, page):
    stored = stored_tree(owner, "churn.csv", "Left", method="cart", prune=False)
    page.goto(stored.get_absolute_url())
    return stored


def latest(stored):
    stored.refresh_from_db()
    return stored.tree


def open_description(page):
    button(page, "More").click()
    button(page, "Name and note").click()
    expect(page.locator("#node-name")).to_be_focused()


def field(page, label):
    return page.locator("#panel").get_by_label(label, exact=True)


def save(page):
    with page.expect_response("**/edit/"):
        button(page.locator("#panel"), "Save").click()


def at_rest(page):
    expect(page.locator(".htmx-request, [aria-busy=true]")).to_have_count(0)


def test_undo_and_versions_outlive_the_dataset(five_rules, page):
    five_rules.name_version(five_rules.revision, "Whole")
    button(page, "Prune").click()
    expect_score(page, "Pruned")
    five_rules.dataset_version.dataset.delete()
    page.reload()
    button(page, "Undo").click()
    expect(page.get_by_role("treeitem")).to_have_count(8)
    button(page, "Redo").click()
    expect(page.get_by_role("treeitem")).to_have_count(1)
    button(page, "Versions").click()
    button(page, "Return to it").click()
    expect(page.get_by_role("treeitem")).to_have_count(8)


@pytest.fixture
def growing(owner, page, settings, monkeypatch):
    """Starts growth from a bare root, and gives the function that lets it run."""
    stored = stored_tree(owner, "churn.csv", "Left", by_hand=True, method="cart")
    settings.JOBS_INLINE = False
    monkeypatch.setattr("apps.trees.views.editing.QUICK_CELLS", 0)
    page.goto(stored.get_absolute_url())
    button(page, "Grow").click()
    button(page, "Everything below").click()
    expect(page.locator(".growing")).to_be_visible()
    return lambda: execute(claim(Job.objects.unfinished().get().pk, "test"))


def test_a_node_is_named_while_the_tree_grows(growing, page):
    open_description(page)
    field(page, "Name").fill("Everyone")
    save(page)
    expect(node(page, "Everyone")).to_be_visible()
    expect(page.locator(".growing")).to_be_visible()
    open_description(page)
    field(page, "Note").fill("Half typed")
    growing()
    expect_score(page, "Grew a branch")
    save(page)
    expect(node(page, "Everyone")).to_contain_text("Half typed")
    assert page.get_by_role("treeitem").count() > 1


def test_growth_that_cannot_be_kept_says_why(growing, page):
    button(page, "Lock").click()
    expect_score(page, "Locked a node")
    growing()
    expect(page.locator("#notices")).to_contain_text("locked")
    expect(page.locator(".growing")).to_have_count(0)


def test_two_tabs_on_one_note_erase_nothing(five_rules, page):
    second = page.context.new_page()
    second.goto(page.url)
    for tab in (page, second):
        open_description(tab)
    field(page, "Name").fill("Everyone")
    field(page, "Note").fill("First tab")
    save(page)
    field(second, "Note").fill("Second tab")
    save(second)
    expect(field(second, "Note")).to_have_value("First tab\nSecond tab")
    save(second)
    root = latest(five_rules).root
    assert (root.name, root.note) == ("Everyone", "First tab\nSecond tab")


def test_a_typed_note_stays_until_it_is_saved_or_cancelled(five_rules, page):
    open_description(page)
    field(page, "Note").fill("Long thoughts")
    page.keyboard.press("Escape")
    expect(page.get_by_role("tree")).to_be_focused()
    at_rest(page)
    expect(field(page, "Note")).to_have_value("Long thoughts")

    select(page, "CôngViệc: CNVC")
    select(page, "All rows")
    open_description(page)
    expect(field(page, "Note")).to_have_value("Long thoughts")
    button(page.locator("#panel"), "Cancel").click()
    open_description(page)
    expect(field(page, "Note")).to_have_value("")


def test_after_a_failed_click_delete_prunes_only_the_highlighted_node(
    five_rules, page, browser_errors
):
    select(page, "CôngViệc: CNVC")
    page.route("**/?*parts=panel*", lambda route: route.abort(), times=1)
    node(page, "CôngViệc: HSSV").click()
    expect(page.locator("#notices .notice")).to_be_visible()
    browser_errors.clear()
    page.keyboard.press("Delete")
    expect(page.locator("#panel-title")).to_contain_text("HSSV")
    assert latest(five_rules).used_columns == ("CôngViệc", "ThuNhậpGĐ", "NơiSống")
    page.keyboard.press("Delete")
    expect_score(page, "Pruned")
    assert latest(five_rules).used_columns == ("CôngViệc", "ThuNhậpGĐ")


def test_an_old_search_result_says_that_its_node_is_gone(five_rules, page):
    page.get_by_label("Find a node").fill("NôngThôn")
    expect(page.locator("#found a")).to_have_count(1)
    second = page.context.new_page()
    second.goto(page.url)
    button(second, "Prune").click()
    expect_score(second, "Pruned")
    for _ in range(2):
        with second.expect_response("**/edit/"):
            second.get_by_role("tree").press("g")
    page.locator("#found a").click()
    expect(page.locator("#notices")).to_contain_text("no longer in the tree")


def test_a_double_click_makes_each_edit_once(five_rules, page):
    revisions = StoredTree.objects.values_list("revision", flat=True)

    def double_click(target):
        """The second click comes after the answer to the first, on whatever is there by then."""
        at_rest(page)
        before = revisions.get()
        with page.expect_response("**/edit/"):
            target.click()
        at_rest(page)
        page.mouse.down(click_count=2)
        page.mouse.up(click_count=2)
        at_rest(page)
        expect(page.locator("#panel")).to_have_attribute("data-view", "node")
        expect(page.locator(".dropdown-menu.show, #notices .notice")).to_have_count(0)
        assert revisions.get() == before + 1

    def from_menu(menu, item):
        page.locator("#panel").get_by_role("button", name=menu).first.click()
        return page.locator(".dropdown-menu.show").get_by_role("button", name=item)

    double_click(button(page, "Prune"))
    double_click(button(page, "Lock"))
    double_click(button(page, "Unlock"))
    double_click(from_menu("Predicts", "Không"))
    double_click(button(way(page, "CôngViệc"), "Split"))
    double_click(button(way(page, "SốNgườiGĐ"), "Replace"))
    double_click(from_menu("Grow", "One level"))
    double_click(from_menu("Grow", "Everything below"))
    double_click(from_menu("Lock", "Lock the whole branch"))
    double_click(from_menu("Unlock", "Unlock the whole branch"))
    open_description(page)
    field(page, "Name").fill("Everyone")
    double_click(button(page.locator("#panel"), "Save"))
    button(way(page, "ThuNhậpGĐ"), "Adjust").click()
    double_click(button(page, "Apply split"))

    button(page, "Versions").click()
    page.get_by_label("Name of this version").fill("Once")
    button(page, "Save version").dblclick()
    expect(page.locator(".versions strong")).to_have_text(["Once"])
    expect(page.locator("#version-error")).to_have_count(0)


def test_folds_survive_a_reload_and_every_way_back(large, page):
    nodes = page.get_by_role("treeitem")
    drawn = page.locator("#picture [data-node]")
    first = drawn.count()
    nodes.nth(1).dblclick()
    expect(drawn).not_to_have_count(first)
    at_rest(page)
    folded = drawn.count()

    def expect_folds(count):
        expect(page.locator(".canvas.is-ready")).to_be_visible()
        expect(drawn).to_have_count(count)

    page.get_by_role("link", name="See the rows").click()
    page.get_by_role("link", name="Back to the tree").click()
    expect_folds(folded)
    button(page, "View").click()
    page.get_by_role("link", name="Outline").click()
    page.get_by_role("link", name="Back to the picture").click()
    expect_folds(folded)
    button(page, "More").click()
    page.get_by_role("link", name="Show only this branch").click()
    expect(drawn.nth(1)).to_be_attached()
    page.get_by_role("link", name="Show the whole tree").click()
    expect(page.locator("#picture [data-node='0']")).to_be_attached()
    shown = drawn.count()
    page.get_by_role("link", name="Rules", exact=True).click()
    page.get_by_role("link", name="Tree", exact=True).click()
    expect_folds(shown)

    button(page, "View").click()
    button(page, "Unfold everything").click()
    expect(drawn).to_have_count(len(large.joined_tree.nodes))
    page.reload()
    expect_folds(len(large.joined_tree.nodes))


def test_the_rules_filter_and_sort_and_the_search_for_trees_survive_the_way_back(five_rules, page):
    page.get_by_role("link", name="Rules", exact=True).click()
    page.locator("th a[href*=sort]").last.click()
    page.locator("#id_q").fill("HSSV")
    expect(page.locator("#rules tbody tr")).to_have_count(2)
    listed = page.locator("#rules").inner_text()
    page.locator("#rules tbody th a").first.click()
    page.get_by_role("link", name="All rules").click()
    expect(page.locator("#id_q")).to_have_value("HSSV")
    assert page.locator("#rules").inner_text() == listed

    page.goto("/trees/?q=MuaMáy")
    page.get_by_role("link", name=five_rules.name).click()
    page.locator(".crumbs a").click()
    expect(page.get_by_label("Find a tree")).to_have_value("MuaMáy")
    page.get_by_role("button", name="Actions for “Tree").click()
    page.locator("tbody .dropdown-menu").get_by_role("button", name="Delete").click()
    button(page.get_by_role("dialog"), "Delete").click()
    expect(page.locator("#notices")).to_contain_text("Deleted")
    expect(page.get_by_label("Find a tree")).to_have_value("MuaMáy")


def test_the_search_lists_every_match_as_it_is_scrolled(large, page):
    matches = 2 * sum(each.split.column == "Age" for each in large.joined_tree.nodes if each.split)
    page.get_by_label("Find a node").fill("Age")
    found, more = page.locator("#found a"), page.locator("#found li.muted")
    expect(more).to_be_attached()
    while more.count():
        listed = found.count()
        page.locator(".found").evaluate("(list) => list.scrollTo(0, list.scrollHeight)")
        expect(found).not_to_have_count(listed)
    assert len(set(found.evaluate_all("(all) => all.map((a) => a.href)"))) >= matches > 100


def test_the_png_of_a_large_tree_has_room_for_its_text(large, page):
    button(page, "View").click()
    button(page, "Unfold everything").click()
    expect(page.locator("#picture [data-node]")).to_have_count(len(large.joined_tree.nodes))
    with page.expect_response("**/picture.svg*") as drawn:
        png = saved(page, "As shown, PNG")
    points = float(drawn.value.text().split('<rect width="')[1].split('"')[0])
    [pixels] = struct.unpack(">I", png[16:20])
    assert pixels >= points
