import pytest
from playwright.sync_api import expect

from tests.trees import stored_tree

# The least contrast of any text on a card with the card's shade laid over its face.
LEAST_CONTRAST = """() => {
  const colour = (part) => getComputedStyle(part).fill.match(/[\\d.]+/g).map((n) => n / 255);
  const linear = (n) => (n <= 0.04045 ? n / 12.92 : ((n + 0.055) / 1.055) ** 2.4);
  const light = ([r, g, b]) => 0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b) + 0.05;
  return Math.min(...[...document.querySelectorAll(".node")].flatMap((card) => {
    const tint = card.querySelector(".tint"), share = getComputedStyle(tint).fillOpacity;
    const face = colour(card.querySelector(".face"));
    const ground = light(colour(tint).map((n, i) => n * share + face[i] * (1 - share)));
    const inks = [...card.querySelectorAll("text")].map((text) => light(colour(text)));
    return inks.map((ink) => Math.max(ink / ground, ground / ink));
  }));
}"""


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_shaded_cards_can_be_read_and_follow_the_outcome(open_page, owner, scheme):
    stored = stored_tree(owner, "churn.csv", "Left", method="cart", max_rules=5, aim="rates")
    page = open_page(owner, color_scheme=scheme)
    page.goto(stored.get_absolute_url())
    assert 4.5 <= page.evaluate(LEAST_CONTRAST) < 21
    page.get_by_role("button", name="Looking for: Yes").click()
    page.locator("#aim").get_by_role("button", name="No", exact=True).click()
    expect(page.locator("#legend")).to_contain_text("rate of “No”")
    expect(page.locator(".node").first).to_contain_text("% No")
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("button", name="Looking for: Yes")).to_be_visible()
