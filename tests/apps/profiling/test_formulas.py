import pytest

from tests.datasets import make_dataset
from tests.profiles import ProfilePages


@pytest.fixture
def pages(owner, owner_client):
    rows = (f"{n % 17},{n % 5},{n % 3},{'ny'[n % 17 > 2 * (n % 5)]}" for n in range(120))
    dataset = make_dataset(owner, "\n".join(["debt,net income,<b>,late", *rows]))
    return ProfilePages(owner_client, owner, dataset)


def add(pages, name, formula, *place):
    return pages.client.post(
        pages.url("formula", *place), {"key": pages.work.key, "name": name, "formula": formula}
    )


def test_the_preview_shows_rows_and_blanks_and_saves_nothing(pages):
    text = pages.post("formula", formula="debt/[net income]&[<b>]", preview="").text
    assert "Different values" in text and "&lt;b&gt;" in text and "<b>" not in text
    text = pages.post("formula", formula="=debt/[net income]", preview="").text
    assert "From 0 to 16." in text and "Blank in 24 of 120 rows." in text
    assert pages.work.choices.steps == ()


def test_a_fault_is_marked_and_what_was_typed_is_kept(pages):
    response = add(pages.predict("late"), "ratio", "=debt/income+[<b>]")
    assert response.status_code == 422
    assert "=debt/<mark>income</mark>+[&lt;b&gt;]" in response.text
    assert ">=debt/income+[&lt;b&gt;]</textarea>" in response.text
    assert 'value="ratio"' in response.text and "Did you mean [net income]?" in response.text
    assert "already a column" in add(pages, "DEBT", "debt*2").text
    assert "blank in every row" in add(pages, "ratio", "debt/0").text
    assert pages.work.choices.steps == ()


def test_a_form_that_is_sent_twice_adds_one_column(pages):
    form = {"key": pages.predict("late").work.key, "name": "ratio", "formula": "debt*2"}
    assert {pages.client.post(pages.url("formula"), form).status_code for _ in "12"} == {302}
    assert len(pages.work.choices.steps) == 1


def test_a_formula_on_the_target_is_left_out_as_a_leak(pages):
    add(pages.predict("late"), "flag", 'IF(late="y", debt, 1)')
    add(pages, "on top", "flag+[net income]")
    for name in ("flag", "on top"):
        column = pages.rows()[name].column
        assert not column.advised and "calculated from “late”" in str(column.advice.reason)


def test_a_formula_can_be_the_target_and_its_parts_are_then_left_out(pages):
    form = {"key": pages.work.key, "name": "ratio", "formula": "debt/[net income]"}
    assert pages.client.post(pages.url("formula") + "?predict", form).url == pages.url()
    advised = {name for name, row in pages.rows().items() if row.column.advised}
    assert pages.work.choices.target == "ratio"
    assert "<b>" in advised and not advised & {"debt", "net income"}


def test_a_column_in_use_keeps_its_name_and_takes_what_builds_on_it_along(pages):
    add(pages.predict("late"), "a", "debt*1.5")
    add(pages, "b", "a+1")
    add(pages, "c", "b+1")
    with pages.work.changing() as choices:
        choices.weight = "c"
    assert pages.get("edit_step", 0).url == pages.url("formula", 0)
    page = pages.client.get(pages.url("formula", 0), headers={"Accept-Language": "vi"})
    assert ">debt * 1,5</textarea>" in page.text
    add(pages, "other", "debt*2", 0)
    assert pages.work.table["c"].data.max() == 34
    pages.post("remove_step", 0)
    assert (pages.work.choices.steps, pages.work.choices.weight) == ((), "")
    assert pages.get("formula", 0).url == pages.url()
