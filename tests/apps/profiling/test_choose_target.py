from pytest_django.asserts import assertContains

PRICES = "rooms,price\n" + "".join(f"{row % 7},{1000 + row * 13}.5\n" for row in range(5000))


def test_profile_first_asks_for_the_target_and_suggests_one(pages_for):
    pages = pages_for("computer-purchase.csv")
    assert pages.get().url == pages.url("target")
    assert pages.get("target").context["cards"][0][1].name == "MuaMáy"


def test_target_with_5000_numbers_is_a_number_with_bands_a_click_away(pages_for):
    pages = pages_for(PRICES)
    page = pages.predict("price").get()
    assert dict(page.context["number"])["Median"] == "33,494"
    assertContains(page, pages.url("band_target", 1))
    offer = pages.get("band_target", 1)
    assertContains(offer, "5,000 different values")
    assert pages.post("band_target", 1, limits=offer.context["form"]["limits"].value()).url
    profile = pages.get().context["profile"]
    assert len(profile.classes) == 3
    assert min(profile.class_counts) > 1400


def test_target_with_too_many_classes_is_refused_and_not_kept(pages_for):
    pages = pages_for(PRICES)
    assertContains(pages.post("target", column=1, aim="classes"), "too many", status_code=422)
    assert pages.work.choices.target is None


def test_table_with_no_variety_says_so(pages_for):
    assertContains(pages_for("a,b\n1,x\n1,x\n").get("target"), "nothing to predict")


def test_unknown_column_is_refused(purchases):
    assert purchases.post("target", column="99").status_code == 422
    assert purchases.work.choices.target == "MuaMáy"


def test_a_header_that_is_often_an_input_loses_to_the_last_column(pages_for):
    pages = pages_for("default,ticket class,took it\nno,a,yes\nyes,b,yes\nno,b,no\n")
    assert pages.get("target").context["cards"][0][1].name == "took it"


def test_an_outcome_that_never_varies_is_named_rather_than_missing(pages_for):
    page = pages_for("size,colour,result\n1,red,ok\n2,blue,ok\n2,red,ok\n").get("target").text
    assert '<span class="tag">result</span>' in page.split("nothing to predict:")[1]
