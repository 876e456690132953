import pytest
from playwright.sync_api import expect

from tests.trees import stored_tree

LAPTOP = {"width": 1440, "height": 900}
OUT_OF_VIEW = """nodes => nodes.filter((node) => {
    const { left, top, right, bottom } = node.getBoundingClientRect();
    const corners = [[left, top], [right, top], [left, bottom], [right, bottom]];
    return corners.some(([x, y]) => !document.elementFromPoint(x, y)?.closest(".canvas"));
}).length"""
COPIED = """async () => {
    const [item] = await navigator.clipboard.read();
    const { width, height } = await createImageBitmap(await item.getType("image/png"));
    return [width, height];
}"""


@pytest.fixture
def stored(owner):
    return stored_tree(owner, "churn.csv", "Left", method="cart", prune=False, aim="rates")


def opened(open_page, owner, stored, **options):
    page = open_page(owner, viewport=LAPTOP, **options)
    page.goto(stored.get_absolute_url())
    expect(page.locator(".canvas.is-ready")).to_be_visible()
    return page


def choose(page, menu, entry):
    page.get_by_role("button", name=menu, exact=True).click()
    page.get_by_role("button", name=entry).click()


def test_a_large_tree_opens_legible_and_wholly_in_view(open_page, owner, stored):
    assert len(stored.tree.leaves) > 30
    page = opened(open_page, owner, stored)
    assert page.locator(".node").count() > 10
    assert page.locator(".face").evaluate_all(OUT_OF_VIEW) == 0
    assert page.locator(".picture").evaluate("svg => svg.getScreenCTM().a") >= 0.8


@pytest.mark.parametrize(
    ("entry", "inward", "across"),
    [("Left to right", "ArrowRight", "ArrowDown"), ("Top to bottom", "ArrowDown", "ArrowRight")],
)
def test_a_chosen_layout_is_remembered_and_the_keys_follow_it(
    open_page, owner, stored, entry, inward, across
):
    page = opened(open_page, owner, stored)
    turned = page.locator(".picture[data-sideways]")
    choose(page, "View", entry)
    expect(turned).to_have_count(int(inward == "ArrowRight"))
    page.goto(stored.get_absolute_url())
    expect(page.locator(".canvas.is-ready")).to_be_visible()
    expect(turned).to_have_count(int(inward == "ArrowRight"))
    expect(page.locator("[data-layout][aria-pressed=true]")).to_have_text(entry)
    assert page.locator(".face").evaluate_all(OUT_OF_VIEW) == 0
    page.locator(".canvas").focus()
    for key, child in zip((inward, across), stored.joined_tree.root.children, strict=False):
        page.keyboard.press(key)
        expect(page.locator("#panel")).to_have_attribute("data-shows", str(child))
    whole = page.request.get(f"{stored.get_absolute_url()}picture.svg?whole").text()
    assert ("data-sideways" in whole) == (inward == "ArrowRight")


def test_the_picture_is_copied_or_else_downloaded(open_page, owner, stored):
    page = opened(open_page, owner, stored, permissions=["clipboard-read", "clipboard-write"])
    choose(page, "Export", "Copy picture")
    expect(page.locator("#notices")).to_contain_text("The picture is copied")
    shown = page.locator(".picture").evaluate("svg => svg.viewBox.baseVal.width")
    assert page.evaluate(COPIED)[0] == pytest.approx(2 * shown, abs=3)

    page.evaluate("delete Navigator.prototype.clipboard")
    with page.expect_download() as download:
        choose(page, "Export", "Copy picture")
    assert download.value.suggested_filename.endswith(".png")
    expect(page.locator("#notices")).to_contain_text("downloaded instead")
