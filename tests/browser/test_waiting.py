"""What needs the engine while it is compiled says so, and goes on by itself afterwards."""

import pytest
from playwright.sync_api import expect

from tests.site.routes import Work
from treeweb.web.unavailable import EngineNotReady


@pytest.mark.parametrize(
    ("address", "needs_engine", "shown"),
    [
        ("", "apps.trees.studio.suggestions.suggest_splits", "Ranked by"),
        ("rows/", "apps.trees.models.sample_of", "Customer ID"),
    ],
    ids=["part of a page", "whole page"],
)
def test_a_page_waits_for_the_engine(
    address, needs_engine, shown, page, owner, monkeypatch, browser_errors
):
    def not_ready(*_):
        raise EngineNotReady

    tree = Work(owner).tree
    with monkeypatch.context() as compiling:
        compiling.setattr(needs_engine, not_ready)
        page.goto(f"/trees/{tree.pk}/{address}")
        expect(page.get_by_text("Preparing the engine")).to_be_visible()
    expect(page.get_by_text(shown)).to_be_visible()
    browser_errors[:] = [error for error in browser_errors if "status of 503" not in error]


def test_a_page_is_not_shown_before_its_scripts_can_answer_a_click(page):
    def as_firefox_reads_it(route):
        answer = route.fetch()
        route.fulfill(response=answer, body=answer.text().replace('blocking="render"', ""))

    held = []
    page.route("**/datasets/", as_firefox_reads_it)
    page.route("**/datasets/upload*.js", lambda route: held.append(route))
    page.goto("/datasets/", wait_until="commit")
    expect(page.locator("main")).to_be_attached()
    expect(page.locator("body")).to_have_css("opacity", "0")
    held[0].continue_()
    expect(page.locator("body")).to_have_css("opacity", "1")
