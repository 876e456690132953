from tests.pictures import AWKWARD, by_region, fan
from treeweb.engine.exports.tree_picture import draw_tree

LONG = [
    "Khách hàng thân thiết ở nông thôn miền Trung",
    "Доход семьи ЖШЩ за прошлый год",
    "年齢と世帯収入の区分別の契約状況",
]
LONG += ["WWWW MMMM mmmm wwww @@@ %%% 0000000000 HHHHHHHHHH"]

OVERFLOWING = """nodes => nodes.flatMap((node) => {
    const face = node.querySelector(".face").getBBox();
    const outside = ({ x, width }) => x < face.x || x + width > face.x + face.width;
    const texts = [...node.querySelectorAll("text")];
    return texts.filter((text) => outside(text.getBBox())).map((text) => text.textContent);
})"""


def test_text_stays_inside_its_card_in_a_real_browser(browser):
    page = browser.new_page()
    for text in LONG:
        page.set_content(draw_tree(fan([*AWKWARD, *LONG], column=text, classes=(text, "no"))).svg)
        assert page.locator(".node").count() == 17
        assert page.locator(".node").evaluate_all(OVERFLOWING) == []
    page.close()


def test_long_figures_stay_inside_their_card(browser):
    prices = [[f"{n}.250.000.000.000 ₫" for n in own] for own in ((1, 2, 9), (500, 900))]
    bill = {LONG[0]: ["$123,456,789,012.50"] * 5}
    tree = by_region(prices, bill, aim="number", amounts=(LONG[0],), averages=(LONG[0],))
    page = browser.new_page()
    page.set_content(draw_tree(tree).svg)
    assert "$370,370,367,038 (60%)" in page.locator("text").all_text_contents()
    assert page.locator(".node").evaluate_all(OVERFLOWING) == []
    page.close()
