"""Real Chromium on a live server. A console error or a call to another host fails the test."""

import os

import pytest
from playwright.sync_api import expect, sync_playwright

from apps.jobs.warm_up import DRAWING, KERNELS, warm_up
from tests.chromium import INSTALLED
from tests.conftest import signed_in

# Playwright keeps an event loop on the test's thread, which Django takes for async code.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "true"
# The default of five seconds is too little on a busy machine.
expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def browser():
    # Compiling in the middle of a request would outlast the browser's patience.
    warm_up(*KERNELS, *DRAWING)
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(
            executable_path=INSTALLED, args=["--disable-quic", "--disable-gpu"]
        )
        yield chromium
        chromium.close()


@pytest.fixture
def browser_errors():
    """What went wrong in the browser. A test that provokes an error clears it."""
    errors = []
    yield errors
    assert errors == []


@pytest.fixture
def open_page(browser, live_server, transactional_db, settings, browser_errors):
    """open_page(user, **context options) gives a page whose addresses may be relative."""
    contexts = []

    def note_console(entry):
        # Forms answer bad input with these statuses, which Chromium logs too.
        refusal = any(f"status of {status}" in entry.text for status in (400, 409, 422))
        if entry.type == "error" and not refusal:
            browser_errors.append(f"{entry.text} at {entry.location.get('url')}")

    def note_request(request):
        if not request.url.startswith((live_server.url, "data:", "blob:")):
            browser_errors.append(f"request to {request.url}")

    def open_as(user=None, **options):
        defaults = {"viewport": {"width": 1280, "height": 720}, "locale": "en-GB"}
        context = browser.new_context(base_url=live_server.url, **defaults | options)
        contexts.append(context)
        if user:
            cookie = signed_in(user).cookies[settings.SESSION_COOKIE_NAME]
            context.add_cookies(
                [{"name": cookie.key, "value": cookie.value, "url": live_server.url}]
            )
        context.on("console", note_console)
        context.on("request", note_request)
        context.on("weberror", lambda failure: browser_errors.append(str(failure.error)))
        return context.new_page()

    yield open_as
    for context in contexts:
        context.close()


@pytest.fixture
def page(open_page, owner):
    return open_page(owner)
