import pytest
from pytest_django.asserts import assertContains


def column_page(pages, name):
    pages.get()
    return pages.get("column", pages.place(name))


def test_number_shows_every_cut_with_the_best_and_the_customary_one(purchases):
    page = column_page(purchases, "ThuNhậpGĐ")
    assert len(page.context["cuts"]) == 8
    assertContains(page, "below 50 from the rest, and gains 0.1022")
    assertContains(page, "The mean is 49.71; the customary cut at 45")


def test_category_shows_its_values_by_class(purchases):
    top = column_page(purchases, "CôngViệc").context["top"]
    assert [(value["name"], value["rows"]) for value in top][2] == ("SvCNTT", 4)
    assert (top[2]["class"], top[2]["share"]) == ("Có", 1)


@pytest.mark.parametrize("name", ["joined", "fee", "cancel_date"])
def test_many_values_make_a_short_page(leavers, name):
    page = column_page(leavers, name)
    assert len(page.context["cuts"]) <= 22
    assert sum(value["rows"] for value in page.context["top"]) == 120


@pytest.mark.parametrize("name", ["empty", "constant", "huge"])
def test_columns_with_little_to_draw(pages_for, name):
    lines = "".join(f",7,{row - 15}e300,{'ab'[row % 2]}\n" for row in range(30))
    assertContains(
        column_page(pages_for("empty,constant,huge,y\n" + lines).predict("y"), name),
        "Rows of each class",
    )


def test_target_and_missing_columns_have_no_page(purchases):
    assert column_page(purchases, "MuaMáy").status_code == 404
    assert purchases.get("column", 99).status_code == 404
