"""From a new connection to exact figures on a table that stays in its database."""

from playwright.sync_api import expect

from apps.datasets.models import Dataset
from apps.trees.models import StoredTree
from tests.connections import shop
from tests.trees import stored_tree


def test_an_administrator_connects_and_splits_a_large_table(page, owner, settings):
    settings.SAMPLE_ROWS, owner.is_superuser = 1500, True
    owner.save()
    place = shop("duckdb", 12_000)
    page.goto("/datasets/")
    page.get_by_text("From a database").click()
    page.get_by_role("link", name="Add a connection").click()
    page.get_by_label("Name").fill("Shop")
    page.get_by_label("Address", exact=True).fill(place.url)
    page.get_by_role("button", name="Save and connect").click()
    page.get_by_role("link", name="Choose a table").wait_for()
    page.get_by_role("link", name="Choose a table").click()

    page.get_by_label("Or a query").fill("SELECT * FROM clients")
    page.get_by_role("button", name="Make a dataset").click()
    expect(page.get_by_role("alert")).to_contain_text("clients")
    page.get_by_label("Or a query").clear()
    page.get_by_label("Table", exact=True).select_option("customers")
    page.get_by_role("button", name="Make a dataset").click()
    expect(page.get_by_text("These pages show a random sample")).to_contain_text("12,000")
    page.get_by_role("link", name="Data", exact=True).click()

    stored = stored_tree(owner, Dataset.objects.get(), "Left", by_hand=True, set_aside=0.25)
    page.goto(stored.get_absolute_url())
    place.path.rename(away := place.path.with_name("away"))
    page.locator(".way", has_text="Age").get_by_role("button", name="Split").click()
    expect(page.locator("#warnings")).to_contain_text("There is no file")
    away.rename(place.path)
    page.get_by_role("button", name="Count all rows").click()
    expect(page.locator("#warnings")).to_contain_text("Counted on all 12,000 rows")
    leaf = StoredTree.objects.get().tree.leaves[0]
    expect(page.locator("#picture")).to_contain_text(f"{leaf.rows:,} rows")

    page.goto(f"/trees/{stored.pk}/predict/")
    with page.expect_download() as download:
        page.get_by_role("button", name="Score all its rows").click()
    assert len(download.value.path().read_text().splitlines()) == 12_001
