import pytest
from pytest_django.asserts import assertContains, assertNotContains

from apps.trees.models import StoredTree
from tests.tables import flats


@pytest.fixture
def prices(pages_for):
    return pages_for(flats()).predict("Price")


def trained(pages, **form):
    assert pages.post("train", **form).status_code == 302
    return StoredTree.objects.latest("pk").tree


def test_the_mean_is_charted_along_a_column_in_the_unit_of_the_target(prices):
    assert list(prices.rows())[:2] == ["District", "Area"]
    page = prices.get("column", prices.place("District"))
    means = prices.work.table.to_pandas().groupby("District")["Price"].mean()
    points = page.context["finding_chart"].spec["data"]["values"]
    assert {point["value"]: point["rate"] for point in points} == pytest.approx(means.to_dict())
    assertContains(page, f"${means['Centre']:,.0f}")
    assertContains(prices.get("reports"), "“District” tells the most")


def test_a_textbook_method_says_that_it_needs_classes_and_offers_the_bands(prices):
    page = prices.post("train", method="c45")
    assertContains(page, "needs classes", status_code=422)
    assertContains(page, prices.url("band_target", 4), status_code=422)
    prices.post("band_target", 4, limits="100000")
    assert len(trained(prices, method="c45").classes) == 2


def test_a_number_of_few_values_is_classes_until_its_mean_is_asked_for(pages_for):
    pages = pages_for(flats()).predict("Fee")
    assert len(pages.get().context["profile"].classes) == 8
    pages.post("target", column=pages.place("Fee"), aim="number")
    assert trained(pages, method="cart").settings.aim == "number"
    pages.add_step("Fee", "band", limits="4")
    assert len(pages.get().context["profile"].classes) == 2


def test_amounts_and_the_levels_of_chaid_reach_the_tree_and_are_offered_again(prices):
    options = {"method": "chaid", "alpha_merge": "0,1", "alpha_split": "0.01"}
    options |= {"min_samples_split": "60", "amounts": ["Fee", "Price"], "averages": ["Area"]}
    chosen = trained(prices, **options).settings
    assert (chosen.alpha_merge, chosen.alpha_split, chosen.min_samples_split) == (0.1, 0.01, 60)
    assert (chosen.amounts, chosen.averages) == (("Fee", "Price"), ("Area",))
    form = prices.get().context["form"]
    assert {name: form[name].value() for name in options} == options
    assertContains(prices.post("train", method="chaid", alpha_split="5"), "at most 1", 1, 422)
    assert not trained(prices, method="cart", alpha_split="5").settings.alpha_split


def test_one_measure_is_shown_until_all_are_asked_for_which_is_remembered(purchases, prices):
    page = purchases.get()
    assertNotContains(page, "0.6935")
    for text in ("0.2467", "could be luck", "Distinct-valued"):
        assertContains(page, text)
    purchases.get(figures="all")
    assertContains(purchases.get(), "0.6935")
    assertContains(prices.get(), "by-between")
    purchases.get(figures="main")
    assertNotContains(purchases.get(), "0.6935")


@pytest.mark.parametrize(
    ("form", "rows"),
    [
        ({"set_aside": "column:Sold", "test_from": "2025-10"}, 150),
        ({"set_aside": "column:Sold", "test_from": "03/2025", "test_to": "2025-03"}, 50),
        ({"set_aside": "column:District", "test_values": ["Edge"]}, 200),
    ],
)
def test_the_test_rows_are_chosen_by_a_column_that_is_then_no_input(prices, form, rows):
    tree, name = trained(prices, method="cart", **form), form["set_aside"][7:]
    assert (tree.root.aside_rows, tree.root.rows) == (rows, 600 - rows)
    assert name not in tree.settings.columns and "rows to test on" in str(tree.left_out[name])
    stored = StoredTree.objects.get()
    assert len(stored.sample().aside_rows) == rows
    assertContains(prices.client.get(f"/trees/{stored.pk}/quality/"), f"chosen by “{name}”")


def test_the_last_quarter_of_the_dates_is_offered_and_an_empty_test_refused(prices):
    assertContains(prices.get("test_rows", set_aside="column:Sold"), 'value="2025-10"')
    for typed, cause in (("2026", "must take some rows"), ("soon", "is not a date")):
        page = prices.post("train", set_aside="column:Sold", test_from=typed)
        assertContains(page, cause, status_code=422)
        assertContains(page, f'value="{typed}"', status_code=422)
