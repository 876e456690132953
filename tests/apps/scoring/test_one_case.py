import pytest
from django.urls import reverse

from tests.trees import stored_tree


@pytest.fixture
def ask(owner, owner_client):
    url = reverse("scoring:predict", args=[stored_tree(owner, method="threshold-id3").pk])
    fields = {field.label: field.name for field in owner_client.get(url).context["form"]}
    assert next(iter(fields)) == "CôngViệc"
    assert set(fields) == {"CôngViệc", "NơiSống", "ThuNhậpGĐ"}
    return lambda **typed: owner_client.get(
        url, {"case": ""} | {fields[k]: typed[k] for k in typed}
    )


@pytest.mark.parametrize(("income", "expected"), [("49", "Không"), ("59,9", "Không"), ("60", "Có")])
def test_a_case_gets_its_class_and_its_path_lit(ask, income, expected):
    page = ask(CôngViệc="CNVC", ThuNhậpGĐ=income, NơiSống="NôngThôn")
    assert (page.context["answer"].prediction, page.context["answer"].notes) == (expected, [])
    assert page.text.count('class="edge lit"') == 2


def test_a_blank_on_the_path_is_pointed_out(ask):
    assert "“ThuNhậpGĐ” is blank." in ask(CôngViệc="CNVC").text
    assert "is blank." not in ask(CôngViệc="SvCNTT").text


def test_what_is_no_number_is_marked_and_kept(ask):
    page = ask(CôngViệc="CNVC", ThuNhậpGĐ="<lots>")
    assert "answer" not in page.context
    assert "is not a number" in page.text and 'value="&lt;lots&gt;"' in page.text


def test_a_bare_root_answers_at_once(owner, owner_client):
    url = reverse("scoring:predict", args=[stored_tree(owner, by_hand=True).pk])
    assert owner_client.get(url).context["answer"].prediction == "Có"
