from playwright.sync_api import expect

from apps.trees.models import StoredTree
from tests.datasets import make_dataset


def open_profile(page, owner, source, target):
    page.goto(f"/datasets/{make_dataset(owner, source).pk}/profile/")
    page.get_by_role("button", name=target).click()


def test_from_choosing_the_target_to_a_tree(page, owner):
    open_profile(page, owner, "computer-purchase.csv", "MuaMáy suggested")
    expect(page.locator(".gain-table tbody tr").first).to_contain_text("0.2467")
    expect(page.get_by_text("No better than luck on their own")).to_be_visible()

    page.get_by_label("Use SốCMND").check()
    expect(page.get_by_role("heading", name="5 of 7 columns in use")).to_be_visible()
    page.reload()
    expect(page.locator("#advice-2").get_by_text("Used against this advice.")).to_be_visible()
    page.get_by_label("Use SốCMND").uncheck()
    expect(page.get_by_text("more than 6 values")).to_be_visible()

    page.get_by_role("link", name="ThuNhậpGĐ").click()
    expect(page.get_by_role("row", name="best cut")).to_contain_text("0.1022")
    expect(page.get_by_role("img", name="Gain at each cut")).to_be_visible()
    page.go_back()

    page.get_by_text("Options", exact=True).click()
    page.get_by_label("Method").select_option("threshold-id3")
    page.get_by_role("button", name="Train a tree").click()
    page.wait_for_url("**/trees/**")
    assert len(StoredTree.objects.get().tree.leaves) == 5


def test_back_shows_the_ticks_as_they_are_now(page, owner):
    open_profile(page, owner, "computer-purchase.csv", "MuaMáy suggested")
    page.get_by_label("Use NơiSống").uncheck()
    page.get_by_role("button", name="Train a tree").click()
    expect(page.get_by_role("tree")).to_be_visible()
    page.go_back()
    expect(page.get_by_role("heading", name="3 of 7 columns in use")).to_be_visible()
    expect(page.get_by_label("Use NơiSống")).not_to_be_checked()


def test_banding_a_target_and_ordering_a_category(page, owner):
    lines = "".join(f"{'SML'[row % 3]},{100 * (row % 3) + row}.5\n" for row in range(90))
    open_profile(page, owner, "size,price\n" + lines, "price")
    page.get_by_role("link", name="Predict ranges instead").click()
    page.get_by_label("Limits between the ranges").fill("100; 200")
    expect(page.get_by_role("row", name="100 to under 200")).to_contain_text("30")
    page.get_by_role("button", name="Use these ranges").click()

    page.get_by_label("Column to prepare").select_option(label="size")
    page.get_by_role("button", name="Add a step").click()
    page.get_by_role("link", name="Put in order").click()
    page.get_by_label("Move S up").press("Enter")
    page.keyboard.press("Enter")
    page.get_by_label("Move L down").click()
    page.get_by_role("button", name="Use this order").click()
    expect(page.get_by_text("“size” is put in order: S < M < L.")).to_be_visible()
