from tests.pictures import AWKWARD, fan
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
