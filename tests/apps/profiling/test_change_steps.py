"""Steps after the table, or another step, has changed."""

import pytest
from pytest_django.asserts import assertContains

from apps.datasets.reading import start_rereading
from apps.trees.models import StoredTree
from treeweb.engine.tables.options import ReadingOptions

SIZES = ("Small", "Medium", "Large", "XL")


@pytest.fixture
def shop(pages_for):
    """Only small orders lack a town."""
    lines = [
        f"{SIZES[row % 4]},{'' if row % 8 == 0 else 'ABC'[row % 3]},{row % 5},{row * 7 % 50}.5,"
        f"2024-{row % 12 + 1:02}-15,{'yn'[row % 7 > 2]}"
        for row in range(120)
    ]
    return pages_for("\n".join(["size,town,code,fee,day,buys", *lines])).predict("buys")


def read_as(pages, **types):
    job = start_rereading(pages.user, pages.dataset, ReadingOptions(types=types))
    assert job.state == "done", job.error


def pick(pages, column, action, *labels, **fields):
    field = "order" if action == "order" else "values"
    saved = pages.add_step(column, action, **{field: pages.codes(column, *labels)}, **fields)
    assert saved.status_code == 302


def faults(pages):
    return [str(line.fault or "") for line in pages.get().context["steps"]]


def test_a_value_that_comes_back_is_not_ranked_by_a_guess(shop):
    pick(shop, "size", "filter", "Small", mode="drop")
    pick(shop, "size", "order", "Medium", "Large", "XL")
    shop.post("remove_step", 0)
    assertContains(shop.get(), "The order has no place for: Small.")
    assert shop.post("train").status_code == 400 and not StoredTree.objects.exists()

    shop.post("edit_step", 0, order=shop.codes("size", *SIZES))
    assert shop.work.table["size"].labels == SIZES and faults(shop) == [""]


def test_blanks_that_come_back_pass_a_filter_that_leaves_out_something_else(shop):
    pick(shop, "size", "filter", "Small", mode="drop")
    pick(shop, "town", "filter", "A", mode="drop")
    shop.post("remove_step", 0)
    assert shop.work.table["town"].blanks == 15


def test_removing_a_merge_keeps_an_unrelated_filter(shop):
    pick(shop, "size", "merge", "Large", "XL", into="Big")
    pick(shop, "size", "filter", "Small", mode="drop")
    shop.post("remove_step", 0)
    assert set(shop.work.table["size"].labels) == {"Medium", "Large", "XL"}


@pytest.mark.parametrize("mode", ["keep", "drop"])
@pytest.mark.parametrize(
    ("into", "second_merge"),
    [("Big", ()), ("Large", ()), ("Medium", ()), ("Big", ("Big", "Small")), ("Big", ("Small",))],
)
def test_a_filter_on_a_merged_value_keeps_its_rows_without_it(shop, mode, into, second_merge):
    pick(shop, "size", "merge", "Large", "XL", into=into)
    if second_merge:
        pick(shop, "size", "merge", *second_merge, into=into)
    pick(shop, "size", "filter", into, mode=mode)
    rows = shop.work.table["fee"].texts()
    shop.post("remove_step", 0)
    assertContains(shop.get(), "now name the values that it stood for")
    assert shop.work.table["fee"].texts() == rows and not any(faults(shop))


def test_an_order_of_merged_values_asks_where_their_parts_go(shop):
    pick(shop, "size", "merge", "Large", "XL")
    pick(shop, "size", "order", "Large", "Medium", "Small")
    shop.post("remove_step", 0)
    assert faults(shop) == ["The order has no place for: XL."]


@pytest.mark.parametrize("action", ["merge", "order"])
def test_a_step_does_not_override_a_change_of_type(shop, action):
    read_as(shop, code="category")
    pick(shop, "code", action, *"01234"[: 2 if action == "merge" else 5])
    read_as(shop, code="number")
    assertContains(shop.get(), "“code” is no longer a category")
    shop.post("remove_step", 0)
    assert shop.rows()["code"].column.kind == "number"


def test_limits_that_were_numbers_are_not_taken_for_dates(pages_for):
    lines = [f"2024{month:02}15,{'yn'[month % 2]}" for month in range(1, 13)]
    pages = pages_for("\n".join(["day,buys", *lines])).predict("buys")
    read_as(pages, day="number")
    pages.add_step("day", "filter", low="20240601")
    pages.add_step("day", "band", limits="20240901")
    read_as(pages, day="date")
    assert faults(pages) == [
        "The filter on “day” was made for another type of column.",
        "These limits put every row in the same range.",
    ]


def test_a_filter_on_a_range_that_is_gone_is_marked(shop):
    shop.add_step("fee", "band", limits="10; 20")
    pick(shop, "fee", "filter", "under 10", mode="drop")
    shop.post("edit_step", 0, limits="15; 20")
    assert faults(shop) == ["", "“fee” no longer has: under 10."]


def test_a_value_that_an_earlier_filter_leaves_out_breaks_nothing(shop):
    pick(shop, "town", "filter", "A", mode="drop")
    pick(shop, "size", "merge", "Small", "Medium")
    shop.post("edit_step", 0, mode="keep", blank="on")
    assert shop.work.table["size"].labels == ("Small",) and faults(shop) == ["", ""]


def as_shown(form):
    """What a browser sends when the form is saved untouched."""
    fields = {field.name: field.value() for field in form if field.value()}
    if "values" in form.fields:
        fields["values"] = [row[0] for row in form.listed if row[-1]]
    if "order" in form.fields:
        fields["order"] = [code for code, _label in form.listed]
    return fields


@pytest.mark.parametrize("language", ["en", "vi"])
def test_every_kind_of_step_opens_as_it_was_saved(shop, language):
    shop.add_step("fee", "filter", low="1.25", high="4500")
    shop.add_step("day", "filter", low="2024-02-01")
    pick(shop, "town", "filter", "B", "A", mode="keep", blank="on")
    pick(shop, "town", "filter", mode="drop", blank="on")
    pick(shop, "size", "merge", "Large", "XL", into="Big")
    pick(shop, "size", "order", "Small", "Medium", "Big")
    shop.add_step("fee", "band", limits="10.5; 20")
    shop.add_step("day", "derive", part="weekday")
    steps = shop.work.choices.steps
    assert len(steps) == 8
    shop.client.cookies["django_language"] = language
    for place in range(len(steps)):
        form = shop.get("edit_step", place).context["form"]
        assert shop.post("edit_step", place, **as_shown(form)).status_code == 302
        assert shop.work.choices.steps == steps


def test_a_form_that_arrives_twice_changes_the_steps_once_and_is_not_refused(shop):
    pick(shop, "size", "filter", "Small", mode="drop")
    band = shop.url("step", shop.place("fee"), "band")
    for address, left in ((band, 2), (shop.url("remove_step", 0), 1)):
        form = {"key": shop.work.key, "limits": "20"}
        assert [shop.client.post(address, form).get("Location") for _ in "12"] == [shop.url()] * 2
        assert len(shop.work.choices.steps) == left


def test_another_form_from_an_outdated_page_is_still_refused(shop):
    for value in ("Small", "XL"):
        pick(shop, "size", "filter", value, mode="drop")
    outdated = shop.work.key
    shop.post("remove_step", 1)
    assert shop.post("remove_step", 0, key=outdated).status_code == 400
    assert len(shop.work.choices.steps) == 1
