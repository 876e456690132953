import pytest
from pytest_django.asserts import assertContains

from treeweb.engine.tables.conditions import Condition
from treeweb.engine.tables.steps import FilterRows


def test_filter_gives_the_gains_inside_one_branch(purchases):
    cnvc = purchases.codes("CôngViệc", "CNVC")
    purchases.add_step("CôngViệc", "filter", mode="keep", values=cnvc)
    assertContains(purchases.get(), "Only rows where CôngViệc is CNVC are used.")
    assertContains(purchases.get(), "0.5710")
    purchases.post("remove_step", 0)
    assert purchases.get().context["profile"].rows == 14


def test_leaving_a_value_out_keeps_the_blanks(pages_for):
    pages = pages_for("x,y\na,p\nb,q\n,p\nb,p\n").predict("y")
    pages.add_step("x", "filter", mode="drop", values=pages.codes("x", "a"))
    assert pages.work.table["x"].texts() == ["b", "", "b"]


def test_range_takes_a_decimal_comma(purchases):
    purchases.add_step("ThuNhậpGĐ", "filter", low="49,5", high="60")
    assert sorted(purchases.work.table["ThuNhậpGĐ"].data) == [50, 50, 50, 52, 55]


def test_merge_order_and_weekday(leavers):
    leavers.add_step("size", "merge", values=leavers.codes("size", "S", "M"), into="Small")
    leavers.add_step("size", "order", order=leavers.codes("size", "Small", "L"))
    leavers.add_step("joined", "derive", part="weekday")
    table = leavers.work.table
    assert (table["size"].labels, table["size"].ordered) == (("Small", "L"), True)
    assert table["joined (weekday)"].texts()[0] == "Monday"
    assert leavers.rows()["joined (weekday)"].used


@pytest.mark.parametrize(
    ("action", "typed", "cause"),
    [
        ("filter", {"low": "1000"}, "No row passes"),
        ("filter", {"low": "sixty"}, "not a number"),
        ("filter", {"low": "60", "high": "50"}, "must be below"),
        ("band", {"limits": "40; abc"}, "not a number"),
        ("band", {"limits": "1000"}, "the same range"),
    ],
)
def test_impossible_step_is_explained_and_keeps_what_was_typed(purchases, action, typed, cause):
    page = purchases.add_step("ThuNhậpGĐ", action, **typed)
    for text in (cause, *(f'value="{value}"' for value in typed.values())):
        assertContains(page, text, status_code=422)
    assert purchases.work.choices.steps == ()


def test_preview_of_bands_saves_nothing(purchases):
    page = purchases.add_step("ThuNhậpGĐ", "band", limits="50", preview="")
    assert page.context["form"].preview() == [("under 50", 5, 5 / 14), ("50 and over", 9, 9 / 14)]
    assert purchases.work.choices.steps == ()


def test_removing_bands_removes_the_filter_on_them(purchases):
    purchases.add_step("ThuNhậpGĐ", "band", limits="40, 50")
    purchases.add_step("ThuNhậpGĐ", "filter", mode="drop", values=[0])
    purchases.add_step("NơiSống", "order", order=[1, 0])
    purchases.post("remove_step", 0)
    assertContains(purchases.get(), "Also removed, because it built on that step: Only rows")
    assert [step.column for step in purchases.work.choices.steps] == ["NơiSống"]


def test_step_that_no_longer_fits_is_named_and_can_be_removed(purchases):
    with purchases.work.changing() as choices:
        choices.steps = (FilterRows(Condition("gone", low=1)),)
    assertContains(purchases.get(), "There is no column “gone”")
    purchases.post("remove_step", 0)
    assertContains(purchases.get(), "0.2467")
