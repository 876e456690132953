"""Every page, in Vietnamese, whose longer words and decimal commas ask the most of a layout."""

import re
from contextlib import closing

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from django.conf import settings
from django.test.signals import template_rendered

from tests.browser.tour import tour

LAPTOP, PHONE = {"width": 1280, "height": 720}, {"width": 320, "height": 640}
WCAG_22_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"]
# Only colours differ in the dark.
COLOUR_RULES = ["color-contrast", "link-in-text-block"]

SERIOUS_ISSUES = """async ([part, runOnly]) => {
  await new Promise(requestAnimationFrame);
  const {violations} = await axe.run(part ?? document, {runOnly, resultTypes: ["violations"]});
  return violations
    .filter(rule => ["serious", "critical"].includes(rule.impact))
    .flatMap(rule => rule.nodes.map(node => `${rule.id}: ${node.html.slice(0, 150)}`));
}"""
OPEN_DETAILS = "document.querySelectorAll('details').forEach(details => { details.open = true; })"
SCROLLS_SIDEWAYS = "document.documentElement.scrollWidth > innerWidth"
# The ring may be on the control, a part of it, or the label or frame that stands in for it.
WITHOUT_VISIBLE_FOCUS = """() => {
  const look = control => [control, control.parentElement, ...control.children, ...control.labels ?? []]
    .map(each => getComputedStyle(each))
    .map(style => style.outlineStyle + style.boxShadow + style.borderColor).join();
  const controls = document.querySelectorAll("a[href], button, input, select, textarea, summary, [tabindex='0']");
  return [...controls].filter(control => {
    document.activeElement.blur();
    const before = look(control);
    control.focus({focusVisible: true, preventScroll: true});
    return document.activeElement === control && look(control) === before;
  }).map(control => `no visible focus: ${control.outerHTML.slice(0, 150)}`);
}"""  # noqa: E501


@pytest.fixture
def rendered():
    """The names of the templates that have been used."""
    names = set()

    def note(template, **_):
        names.add(template.name)

    template_rendered.connect(note)
    yield names
    template_rendered.disconnect(note)


def page_templates():
    folder = settings.ASSETS_DIR / "templates"
    return {
        path.relative_to(folder).as_posix()
        for path in folder.rglob("*.html")
        if re.match(r"{% extends", path.read_text(encoding="utf-8"))
    }


def switch_to(page, theme):
    """On a busy machine the page hears of the change some frames later. The API's has no theme."""
    page.emulate_media(color_scheme=theme)
    page.wait_for_selector(f"html:is([data-bs-theme={theme}], :not([data-bs-theme]))")


def axe_issues(page, part=None):
    switch_to(page, "dark")
    in_dark = page.evaluate(SERIOUS_ISSUES, [part, COLOUR_RULES])
    switch_to(page, "light")
    return page.evaluate(SERIOUS_ISSUES, [part, WCAG_22_AA]) + [f"dark: {i}" for i in in_dark]


def issues_in_popups(page, seen):
    """Dialogs and menus, each kind once."""
    for popup in page.query_selector_all("dialog, .dropdown-menu"):
        kind = popup.evaluate(
            "popup => [...popup.querySelectorAll('*')].map(e => e.tagName).join()"
        )
        if kind not in seen:
            seen.add(kind)
            popup.evaluate(
                "popup => popup.showModal ? popup.showModal() : popup.classList.add('show')"
            )
            if popup.is_visible():
                yield from axe_issues(page, popup)
            popup.evaluate("popup => popup.close ? popup.close() : popup.classList.remove('show')")


def issues_on(page, seen):
    page.evaluate(OPEN_DETAILS)
    page.evaluate(AXE_SCRIPT)
    yield from axe_issues(page)
    yield from page.evaluate(WITHOUT_VISIBLE_FOCUS)
    yield from issues_in_popups(page, seen)
    for size in (PHONE, LAPTOP):
        page.set_viewport_size(size)
        if page.evaluate(SCROLLS_SIDEWAYS):
            yield f"scrolls sideways at {size['width']} pixels"


@pytest.mark.timeout(900)
def test_every_page_is_accessible(open_page, owner, rendered, browser_errors):
    page, seen = open_page(owner, locale="vi-VN", reduced_motion="reduce"), set()
    # Closed even on a failure, or later tests would run in Vietnamese.
    with closing(tour(page, owner, "vi")) as names:
        issues = [f"{name}: {issue}" for name in names for issue in issues_on(page, seen)]
    # The expired link, last in the tour, answers with a refusal.
    assert "status of 403" in browser_errors.pop()
    assert not issues, "\n".join(issues)
    assert page_templates() - rendered == set(), "add these pages to the tour"


def test_the_checks_find_what_they_look_for(page):
    page.goto("/datasets/")
    page.locator("main").evaluate(
        """main => main.innerHTML = `<button style="outline: none; width: 400px"></button>
                                     <p style="color: #333">Dim in the dark</p>`"""
    )
    found = "\n".join(issues_on(page, set()))
    for issue in ("button-name", "dark: color-contrast", "no visible focus", "sideways at 320"):
        assert issue in found
