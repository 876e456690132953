"""The main job without a mouse."""

from playwright.sync_api import expect

from tests.datasets import make_dataset

MOST_TAB_STOPS = 80
IS_COVERED = """control => {
  const {x, y, width, height} = control.getBoundingClientRect();
  return !control.contains(document.elementFromPoint(x + width / 2, y + height / 2));
}"""


def tab_to(page, control):
    expect(control).to_be_visible()
    for _ in range(MOST_TAB_STOPS):
        if control.evaluate("control => control === document.activeElement"):
            assert not control.evaluate(IS_COVERED)
            return
        page.keyboard.press("Tab")
    raise AssertionError(f"Tab does not reach {control}")


def press(page, role, name):
    tab_to(page, page.get_by_role(role, name=name).first)
    page.keyboard.press("Enter")


def test_from_a_sample_to_the_rule_report(page):
    page.goto("/")
    press(page, "link", "Skip to content")
    expect(page.get_by_role("main")).to_be_focused()
    press(page, "button", "Bus, motorbike or taxi?")
    press(page, "button", "Đi xe")

    use = page.get_by_label("Use Giới tính")
    tab_to(page, use)
    page.keyboard.press("Space")
    expect(page.get_by_role("heading", name="2 of 3 columns in use")).to_be_visible()
    expect(use).to_be_focused()
    press(page, "button", "Build by hand")

    expect(page.locator("#suggestions")).to_contain_text("0.7094")
    tab_to(page, page.get_by_role("tree"))
    page.keyboard.press("s")
    expect(page.get_by_role("treeitem")).to_have_count(3)
    expect(page.get_by_role("tree")).to_be_focused()

    press(page, "button", "View")
    press(page, "link", "Outline")
    expect(page.get_by_role("rowheader")).to_have_text(
        ["All rows", "Thu nhập is [0,10)", "Thu nhập is [10,)"]
    )
    press(page, "link", "Rules")
    with page.expect_download() as report:
        press(page, "link", "PDF report")
    assert report.value.path().read_bytes().startswith(b"%PDF")


def test_a_dialog_from_a_menu_gives_the_focus_back(page, owner):
    make_dataset(owner, name="Households")
    page.goto("/datasets/")
    press(page, "button", "Actions for Households")
    press(page, "button", "Rename")
    expect(page.get_by_role("textbox", name="Name")).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="Actions for Households")).to_be_focused()
