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


def test_a_scored_file_is_found_downloaded_and_deleted_after_its_tree(page, owner, tmp_path):
    stored = stored_tree(owner, noisy_table(300), "y", ["x"], method="c45")
    path = tmp_path / "leads.csv"
    path.write_text("phone;x\n+84 912 345 678;0,9\n+44-20-7946-0958;0,1\n", encoding="utf-8")
    page.goto(reverse("scoring:predict", args=[stored.pk]))
    page.set_input_files("[type=file]", path)
    expect(page.get_by_text("2 cells start like a formula")).to_be_visible(timeout=30_000)

    page.get_by_role("button", name="Actions for").click()
    page.get_by_role("button", name="Delete", exact=True).click()
    expect(page.get_by_role("dialog")).to_contain_text("files that anyone scored with it")
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    page.get_by_role("link", name="Files you scored").click()
    page.get_by_role("link", name="leads.csv").click()
    with page.expect_download() as download:
        page.locator("main .btn-primary").click()
    assert download.value.suggested_filename == "leads with predictions.xlsx"

    page.get_by_role("button", name="Delete this file").click()
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(page.get_by_role("heading", name="No scored files")).to_be_visible()
