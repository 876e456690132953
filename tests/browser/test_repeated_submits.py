"""However impatiently a button is pressed, its change is made once."""

import time

import pytest
from django.core.handlers.base import BaseHandler
from playwright.sync_api import expect

from apps.decisions.models import DecisionModel
from tests.site.routes import Work


@pytest.fixture
def slow_server(monkeypatch):
    answer = BaseHandler.get_response

    def answer_late(handler, request):
        response = answer(handler, request)
        time.sleep(0 if request.path.startswith("/static/") else 0.6)
        return response

    monkeypatch.setattr(BaseHandler, "get_response", answer_late)


def keep_pressing(button):
    """From within the page, since Playwright would wait for the next one."""
    button.evaluate("button => { setInterval(() => button.click(), 150); }")


def test_a_form_is_sent_once_while_its_answer_is_awaited(page, slow_server):
    page.goto("/decisions/")
    keep_pressing(page.get_by_role("button", name="New decision"))
    expect(page.get_by_role("button", name="Add an option")).to_be_visible()
    assert DecisionModel.objects.count() == 1


def test_so_is_a_button_whose_answer_is_shown_in_place(page, owner, slow_server):
    page.goto(f"/trees/{Work(owner).tree.pk}/quality/")
    sent = []
    page.on("request", lambda request: request.method == "POST" and sent.append(request.url))
    with page.expect_response("**/cross-validate/"):
        page.get_by_role("button", name="Cross-validate").evaluate(
            "button => { button.click(); button.click(); }"
        )
    expect(page.get_by_role("button", name="Cross-validate")).to_have_count(0)
    assert len(sent) == 1


def test_a_double_click_on_a_bin_spares_the_row_that_takes_its_place(page):
    page.goto("/decisions/")
    page.get_by_role("button", name="New decision").click()
    bins = page.locator("td [data-action=delete]")
    for options in (3, 4):
        page.get_by_role("button", name="Add an option").click()
        expect(bins).to_have_count(options)
    bins.first.click()
    expect(bins).to_have_count(3)
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    page.get_by_role("button", name="Add an option").click()
    expect(page.locator("#editor")).to_have_attribute("aria-busy", "false")
    expect(bins).to_have_count(4)

    page.get_by_role("button", name="Undo").dblclick()
    expect(page.locator("#editor")).to_have_attribute("aria-busy", "false")
    expect(page.get_by_label("Name of Option 1")).to_be_visible()
