from django.urls import reverse
from playwright.sync_api import expect

from tests.quality import noisy_table
from tests.trees import stored_tree


def test_one_case_from_the_keyboard_survives_reload_and_back(page, owner):
    page.goto(reverse("scoring:predict", args=[stored_tree(owner, method="threshold-id3").pk]))
    income, verdict = page.get_by_label("ThuNhậpGĐ"), page.locator(".verdict")
    page.get_by_label("CôngViệc").select_option("CNVC")
    income.fill("much")
    income.press("Enter")
    expect(page.get_by_text("“much” is not a number.")).to_be_visible()
    expect(income).to_be_focused()

    for typed, prediction in (("49", "Không"), ("60", "Có")):
        income.fill(typed)
        income.press("Enter")
        expect(verdict).to_contain_text(prediction, timeout=30_000)
    expect(page.locator(".path-picture .edge.lit")).to_have_count(2)
    page.reload()
    expect(verdict).to_contain_text("Có")
    page.go_back()
    expect(verdict).to_contain_text("Không")
    expect(income).to_have_value("49")


def test_a_file_is_scored_downloaded_and_used_as_a_test(page, owner, tmp_path):
    stored = stored_tree(owner, noisy_table(300), "y", ["x"], method="c45", set_aside=0.25)
    header, *rows = noisy_table(400, seed=1).splitlines()
    high = [row for row in rows if row >= "0.4"]
    path = tmp_path / "march.csv"
    path.write_text("\n".join([header.upper(), *high]), encoding="utf-8")

    page.goto(reverse("scoring:predict", args=[stored.pk]))
    page.set_input_files("[type=file]", path)
    expect(page.get_by_text(f"{len(high)} rows scored.")).to_be_visible(timeout=30_000)
    expect(page.get_by_text("“x” has shifted")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    assert download.value.suggested_filename == "march with predictions.csv"
    scored = download.value.path().read_text(encoding="utf-8-sig").splitlines()
    assert [line.rsplit(",", 4)[0] for line in scored[1:]] == high

    page.get_by_role("link", name="See the full quality report").click()
    expect(page.get_by_text(f"rows of a second file ({len(high)})")).to_be_visible()
    expect(page.locator(".charts svg")).to_have_count(3, timeout=30_000)
