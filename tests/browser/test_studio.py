from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from tests.trees import stored_tree
from treeweb.engine.rules.extraction import tree_rules

PAPER_COLUMNS = ["NơiSống", "CôngViệc", "SốNgườiGĐ", "ThuNhậpGĐ"]
# The first click after an install waits for the kernels to compile.
COMPILING = 180_000


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def node(page, words):
    return page.get_by_role("treeitem", name=words)


def way(page, column):
    return page.locator("#suggestions li.way").filter(has=page.get_by_text(column, exact=True))


def select(page, words):
    """Click a node, and wait until the panel is about it."""
    chosen = node(page, words)
    chosen.click()
    expect(page.locator("#panel")).to_have_attribute(
        "data-shows", chosen.get_attribute("data-node")
    )


def expect_gains(page, **gains):
    for column, gain in gains.items():
        expect(way(page, column).locator(".way-gain")).to_have_text(gain, timeout=COMPILING)


def expect_score(page, words):
    expect(page.locator("#score")).to_contain_text(words, timeout=COMPILING)


def saved(page, menu_item):
    button(page, "Export").click()
    with page.expect_download() as waiting:
        page.get_by_text(menu_item).click()
    return waiting.value.path().read_bytes()


@pytest.fixture
def churn(owner, page):
    stored = stored_tree(owner, "churn.csv", "Left", by_hand=True, set_aside=0.25)
    page.goto(stored.get_absolute_url())
    expect(way(page, "Age")).to_be_visible(timeout=COMPILING)
    return stored


def test_the_five_rule_tree_by_hand(owner, page):
    stored = stored_tree(owner, columns=PAPER_COLUMNS, by_hand=True)
    page.goto(stored.get_absolute_url())
    button(page, "One for each value").click(timeout=COMPILING)
    expect_gains(page, CôngViệc="0.2467", ThuNhậpGĐ="0.1022", NơiSống="0.0481", SốNgườiGĐ="0.0292")
    way(page, "CôngViệc").locator(".way-gain").click()
    expect(page.locator("#panel")).to_contain_text("0.9403 − 0.6935 = 0.2467")
    button(page, "Take this split").click()

    select(page, "CôngViệc: CNVC")
    expect_gains(page, ThuNhậpGĐ="0.9710", SốNgườiGĐ="0.5710", NơiSống="0.0200")
    button(way(page, "ThuNhậpGĐ"), "Adjust").click()
    for cut, gain in (("45", "0.4200"), ("40", "0.1710"), ("60", "0.9710")):
        page.get_by_label("Cut at").fill(cut)
        expect(page.locator(".draft-gain")).to_have_text(f"Gain {gain}")
    button(page, "Apply split").click()
    expect(node(page, "ThuNhậpGĐ: < 60")).to_be_visible()

    select(page, "CôngViệc: HSSV")
    button(way(page, "NơiSống"), "Split").click()
    expect_score(page, "5 rules 100.0% right on training rows")
    built = type(stored).objects.get().document

    button(page, "Undo").click()
    expect(page.get_by_role("treeitem")).to_have_count(6)
    page.reload()
    expect(page.locator("#panel")).to_contain_text("CôngViệc is HSSV")
    button(page, "Redo").click()
    expect(page.get_by_role("treeitem")).to_have_count(8)
    stored.refresh_from_db()
    assert stored.document == built
    rules = tree_rules(stored.tree)
    assert {rules.sentence(rule) for rule in rules.rules} == {
        "If CôngViệc is SvCNTT, then MuaMáy is Có",
        "If CôngViệc is CNVC and ThuNhậpGĐ < 60, then MuaMáy is Không",
        "If CôngViệc is CNVC and ThuNhậpGĐ ≥ 60, then MuaMáy is Có",
        "If CôngViệc is HSSV and NơiSống is T.Phố, then MuaMáy is Có",
        "If CôngViệc is HSSV and NơiSống is NôngThôn, then MuaMáy is Không",
    }

    assert "NôngThôn" in "".join(ElementTree.fromstring(saved(page, "As shown, SVG")).itertext())
    assert saved(page, "As shown, PNG").startswith(b"\x89PNG")
    assert len(saved(page, "Rules as CSV").decode().splitlines()) == 6
    assert saved(page, "Report as PDF").startswith(b"%PDF")


def test_a_student_checks_the_transport_tree_step_by_step(owner, page):
    page.goto(stored_tree(owner, "transport.csv", "Đi xe", by_hand=True).get_absolute_url())
    way(page, "Thu nhập").locator(".way-gain").click(timeout=COMPILING)
    result, column = page.locator(".is-result"), page.get_by_label("Column", exact=True)
    column.select_option("Giá xăng")
    expect(result).to_contain_text("= 0.3761")
    button(page, "One for each value").click()
    expect(result).to_have_text("Gain = 1.5850 − 0.9675 = 0.6175")
    expect(page.get_by_role("row", name="Cao 3 0 2 5")).to_be_visible()
    column.select_option("Thu nhập")
    expect(result).to_contain_text("= 0.7094")
    button(page, "Take this split").click()
    button(page, "Gain 0.7094").click()
    expect(result).to_contain_text("= 0.7094")

    select(page, "Thu nhập: [10,)")
    expect(result).to_have_text("Gain = 0.7219 − 0.0000 = 0.7219")
    expect(column.get_by_role("option")).to_have_text(["Giá xăng · 0.7219", "Giới tính · 0.1710"])
    select(page, "Thu nhập: [0,10)")
    expect(result).to_have_text("Gain = 0.9852 − 0.2857 = 0.6995")
    expect(column.get_by_role("option")).to_have_text(["Giá xăng · 0.6995", "Giới tính · 0.0202"])

    button(page, "Take this split").click()
    page.get_by_role("link", name="Go to the node above").click()
    expect(page.locator("#panel-title")).to_have_text("All rows")
    page.get_by_role("tree").press("g")
    expect_score(page, "6 rules (7 leaves) 100.0% right")


def test_force_a_split_lock_it_and_grow_below(churn, page):
    button(way(page, "Age"), "Adjust").click()
    page.get_by_label("Cut at").fill("25, old")
    expect(page.locator("#draft-error")).to_have_text("“old” is not a number.")
    page.get_by_label("Cut at").fill("25, 35, 65")
    expect(page.get_by_role("slider")).to_have_count(3)
    button(page, "Apply split").click()
    expect(page.get_by_role("treeitem")).to_have_count(5)

    button(page, "Lock").click()
    page.get_by_role("button", name="Lock this split").click()
    expect(button(page, "Prune")).to_be_disabled()
    button(page, "Grow").click()
    button(page, "Choose the method and limits…").click()
    page.get_by_label("Method").select_option("cart")
    page.get_by_label("Also replace the splits").check()
    button(page, "Grow").click()
    expect_score(page, "Grew a branch")

    churn.refresh_from_db()
    assert churn.tree.root.split.cuts == (25, 35, 65)
    assert max(churn.tree.depths.values()) > 2
    assert churn.summary["found"] > 0.3
    expect_score(page, f"hold {churn.summary['found']:.0%} of “Yes” on set-aside rows")


def test_growth_as_a_job_redraws_when_it_is_done(churn, page, monkeypatch):
    monkeypatch.setattr("apps.trees.views.editing.QUICK_CELLS", 0)
    page.get_by_role("tree").press("g")
    expect_score(page, "Grew one level")
    expect(page.get_by_role("treeitem")).to_have_count(3)


def test_a_cut_is_dragged_and_values_are_grouped(churn, page):
    button(way(page, "Age"), "Adjust").click()
    plot = page.locator(".cut-plot").bounding_box()
    page.get_by_role("slider").hover()
    page.mouse.down()
    page.mouse.move(plot["x"] + plot["width"] * 0.6, plot["y"] + 20, steps=4)
    page.mouse.up()
    dragged = int(page.get_by_label("Cut at").input_value())
    assert 45 < dragged < 70
    page.keyboard.press("ArrowRight")
    expect(page.locator("#draft-result")).to_contain_text(f"≥ {dragged + 1}")

    page.get_by_label("Column", exact=True).select_option("Payment")
    page.get_by_role("radiogroup", name="E-wallet").get_by_label("a new branch").click()
    expect(page.locator("#draft-result li").last).to_contain_text("3E-wallet")
    button(page, "Apply split").click()
    expect(node(page, "Payment: E-wallet ·")).to_be_visible()


def test_zoom_and_selection_stay_put_across_an_edit(churn, page):
    page.get_by_role("tree").press("s")
    expect(page.get_by_role("treeitem")).to_have_count(3)
    button(page, "Zoom out").click()
    page.get_by_role("treeitem").last.click()
    expect(page.locator("#panel")).to_have_attribute("data-shows", "2")
    face = page.locator("[aria-selected=true] .face")
    before = face.bounding_box()
    button(page, "Split").first.click()
    expect(page.get_by_role("treeitem")).to_have_count(5)
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    after = face.bounding_box()
    assert [after[key] for key in ("x", "y", "width")] == pytest.approx(
        [before[key] for key in ("x", "y", "width")], abs=1
    )


def test_a_tree_is_built_named_folded_and_found_from_the_keyboard(churn, page):
    keys, nodes = page.keyboard, page.get_by_role("treeitem")
    page.get_by_role("tree").press("g")
    expect(nodes).to_have_count(3)
    keys.press("ArrowDown")
    keys.press("ArrowRight")
    expect(page.locator("#panel")).to_have_attribute(
        "data-shows", nodes.last.get_attribute("data-node")
    )
    keys.press("n")
    expect(page.locator("#node-name")).to_be_focused()
    keys.type("Khách quen\n")
    expect(node(page, "Khách quen")).to_be_visible()
    expect(page.get_by_role("tree")).to_be_focused()

    keys.press("Home")
    keys.press("Space")
    expect(nodes).to_have_count(1)
    keys.press("/")
    keys.type("khach")
    expect(page.locator("#found a")).to_have_count(1)
    keys.press("Enter")
    expect(node(page, "Khách quen")).to_have_attribute("aria-selected", "true")

    keys.press("ArrowUp")
    expect(button(page, "Prune")).to_be_visible()
    keys.press("Delete")
    expect(nodes).to_have_count(1)
    keys.press("Control+z")
    expect(nodes).to_have_count(3)


def test_a_stale_edit_from_a_second_tab_overwrites_nothing(churn, page):
    second = page.context.new_page()
    second.goto(page.url)
    expect(way(second, "Age")).to_be_visible()
    button(way(page, "Contract"), "Split").click()
    expect_score(page, "Split by “Contract”")
    button(way(second, "Age"), "Split").click()
    expect(second.locator("#notices")).to_contain_text("changed in another tab")
    expect(node(second, "Contract: Monthly")).to_be_visible()
    churn.refresh_from_db()
    assert churn.tree.used_columns == ("Contract",)


def test_a_named_version_is_returned_to(churn, page):
    button(page, "Versions").click()
    page.get_by_label("Name of this version").fill("Empty")
    button(page, "Save version").click()
    expect(page.locator(".versions")).to_contain_text("Empty")
    button(page, "Close").click()
    button(way(page, "Age"), "Split").click()
    expect_score(page, "Split by")
    button(page, "Versions").click()
    button(page, "Return to it").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(page.get_by_role("treeitem")).to_have_count(1)
