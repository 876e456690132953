from playwright.sync_api import expect

from tests.reports import text_in
from tests.trees import stored_tree


def test_writing_a_conclusion_and_taking_it_to_a_meeting(page, owner):
    stored = stored_tree(owner, "churn.csv", "Left", set_aside=0.25)
    page.goto(f"/trees/{stored.pk}/rules/")
    page.get_by_role("button", name="Title and conclusion").click()
    title = page.get_by_role("textbox", name="Title")
    page.get_by_role("textbox", name="Conclusion").fill("Call <them> first.")
    page.get_by_role("radio", name="PowerPoint").check()
    for words in ("Who leaves", "Who stays"):
        title.fill(words)
        with page.expect_download(timeout=90_000) as waiting:
            title.press("Enter")
        text = text_in(waiting.value.path().read_bytes(), "pptx")
        assert words in text and "Call <them> first." in text
    page.reload()
    page.get_by_role("button", name="Title and conclusion").click()
    expect(title).to_have_value("Who stays")
