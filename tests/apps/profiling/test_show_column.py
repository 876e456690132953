import pytest
from pytest_django.asserts import assertContains, assertNotContains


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


def rates(page):
    points = page.context["finding_chart"].spec["data"]["values"]
    return [(point["value"], point["rate"]) for point in points]


def test_a_natural_order_is_offered_and_taken_in_one_click(pages_for):
    leaving = {"high": 20, "low": 2, "medium": 10}
    lines = [f"{risk},{'yes' if i < n else 'no'}" for risk, n in leaving.items() for i in range(40)]
    pages = pages_for("\n".join(["risk,left", *lines])).predict("left")
    for page in (pages.get(), column_page(pages, "risk")):
        assertContains(page, "have an order: low, medium, high.")
    pages.add_step("risk", "order", natural="1")
    page = column_page(pages, "risk")
    assertNotContains(page, "have an order")
    assert rates(page) == [("low", 0.05), ("medium", 0.25), ("high", 0.5)]
    assert rates(pages.get("column", pages.place("risk"), outcome=0))[0] == ("low", 0.95)


def test_the_rate_of_a_value_that_most_rows_have_is_charted_apart(pages_for):
    lines = ["0,no"] * 570 + [f"{amount},yes" for amount in range(1, 31)]
    pages = pages_for("\n".join(["gain,rich", *lines])).predict("rich")
    assert rates(column_page(pages, "gain")) == [("from 0", 0), ("from 1", 1)]
