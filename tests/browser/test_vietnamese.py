"""The main job as it is done in Vietnamese, and how the language is chosen."""

import pypdf
from playwright.sync_api import expect

from tests.trees import stored_tree
from treeweb import samples

RULE = "Nếu Thu nhập là [0,10) và Giá xăng là Cao thì Đi xe là Bus"


def saved(page, link):
    with page.expect_download() as download:
        page.get_by_role("link", name=link).first.click()
    return download.value.path()


def test_from_a_file_to_the_rule_report(open_page, owner):
    page = open_page(owner, locale="vi-VN")
    page.goto("/")
    page.get_by_label("Thả tệp vào đây").set_input_files(samples.FOLDER / "transport.csv")
    page.get_by_role("button", name="Đi xe").click()
    expect(page.get_by_role("row", name="Thu nhập").first).to_contain_text("0,7094")

    page.get_by_text("Tùy chọn", exact=True).click()
    page.get_by_label("Phương pháp").select_option("id3")
    page.get_by_role("button", name="Huấn luyện cây").click()
    expect(page.get_by_role("treeitem", name="Giá xăng").first).to_be_visible()
    expect(page.locator("#score")).to_contain_text("đúng 100,0% trên tập huấn luyện")

    page.get_by_role("link", name="Luật", exact=True).click()
    expect(page.get_by_role("main")).to_contain_text(RULE)
    report = pypdf.PdfReader(saved(page, "Báo cáo PDF"))
    words = " ".join(" ".join(each.extract_text() for each in report.pages).split())
    assert RULE.removeprefix("Nếu ").split(" thì ")[0] in words
    assert "100,0%" in words


def test_the_switch_overrides_the_browser_and_keeps_the_place(open_page, owner):
    page = open_page(owner, locale="vi-VN")
    address = f"/trees/{stored_tree(owner, 'churn.csv', 'Left', max_depth=1).pk}/outline/?page=1"
    page.goto(address)
    expect(page.get_by_role("row", name="Tất cả các dòng")).to_contain_text("4.000")

    page.get_by_role("button", name="English").click()
    expect(page.get_by_role("row", name="All rows")).to_contain_text("4,000")
    assert page.url.endswith(address)
    page.goto("/trees/")
    expect(page.locator("html")).to_have_attribute("lang", "en")


def test_a_typed_number_takes_a_decimal_comma(open_page, owner):
    page = open_page(owner, locale="vi-VN")
    rows = "".join(f"{row / 10},{'thấp' if row < 15 else 'cao'}\n" for row in range(30))
    stored = stored_tree(owner, "Điểm,Mức\n" + rows, "Mức", ["Điểm"])
    page.goto(f"/trees/{stored.pk}/predict/")
    for typed, prediction in (("1,2", "thấp"), ("1,8", "cao"), ("1.2", "thấp")):
        page.get_by_label("Điểm").fill(typed)
        page.keyboard.press("Enter")
        expect(page.locator(".verdict")).to_contain_text(prediction)
