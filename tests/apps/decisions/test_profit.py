import pytest

from apps.decisions.models import DecisionModel
from tests.trees import stored_tree

PAYOFFS = "action=Call&payoff-0-0=14&payoff-0-1=-7&action=Skip&payoff-1-0=0&payoff-1-1=0"
BUYERS_INCOME = 466


@pytest.fixture
def url(owner):
    tree = stored_tree(owner, "computer-purchase.csv", "MuaMáy", method="threshold-id3")
    assert tree.tree.classes == ("Có", "Không")
    return f"/decisions/from-tree/{tree.pk}/"


def test_each_rule_gets_its_action_on_the_page_in_csv_and_as_a_model(owner_client, url):
    text = owner_client.get(f"{url}?{PAYOFFS}").text
    assert (text.count(">Call</span>"), text.count(">Skip</span>")) == (3, 2)
    assert owner_client.get(f"{url}?{PAYOFFS}&csv=1").getvalue().count(b",Call,14,0") == 3
    owner_client.post(f"{url}?{PAYOFFS}")
    options = DecisionModel.objects.get().evaluation.options
    assert [option.expected_value for option in options] == pytest.approx([9, 6.5, 0])


def test_the_payoffs_are_there_on_coming_back(owner_client, url):
    owner_client.get(f"{url}?{PAYOFFS}&page=1")
    assert owner_client.get(url, follow=True).text.count(">Call</span>") == 3


def test_a_payoff_that_is_no_number_is_kept_and_marked(owner_client, url):
    response = owner_client.post(f"{url}?{PAYOFFS.replace('14', 'lots')}")
    assert response.status_code == 422
    assert 'value="lots"' in response.text
    assert not DecisionModel.objects.exists()


def test_an_outsider_cannot_read_the_rules(outsider_client, url):
    assert outsider_client.get(f"{url}?{PAYOFFS}").status_code == 404


def test_a_payoff_can_use_a_column_that_the_tree_does_not_total(owner_client, url):
    page = owner_client.get(f"{url}?{PAYOFFS.replace('14', '10%25*[ThuNhậpGĐ]')}")
    assert page.context["profit"].by_rule == pytest.approx(0.1 * BUYERS_INCOME / 14)
