from playwright.sync_api import expect


def test_the_examples_use_real_names(page):
    page.goto("/api/v1/docs")
    operations = page.locator(".opblock-summary-control")
    expect(operations.first).to_be_visible()
    for operation in operations.all():
        operation.click()
    expect(page.locator(".responses-wrapper")).to_have_count(operations.count())
    text = page.locator("main").inner_text()
    assert "Support calls" in text and "trees/{id}" in text
    assert "additionalProp" not in text and "{pk}" not in text
