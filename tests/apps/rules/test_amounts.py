"""The rule pages of a tree for a number, and with weights and amounts."""

import pytest

from tests.apps.trees.test_rates import words
from tests.trees import stored_tree

# The young are 4% of the loans and hold 19% of the money.
LOANS = "age,status,loan,n\nyoung,bad,$950,3\nyoung,good,$950,1\nold,bad,$150,6\nold,good,$170,90"
GROWN = {"method": "cart", "prune": False}


@pytest.mark.parametrize("aim", ["rates", "classes"])
def test_a_rule_says_its_share_of_the_cases_and_of_the_money(owner, owner_client, url, aim):
    stored = stored_tree(
        owner, LOANS, "status", ["age"], aim=aim, weight="n", amounts=("loan",), **GROWN
    )
    sentence = "4.0% of the rows hold 19.0% of “loan” ($3,800). "
    sentence += "Of all “loan” in “bad” rows, they hold 76.0% ($2,850)."
    page = owner_client.get(url("list", stored), {"sort": "-outcome_amount_0"})
    assert sentence in words(page) and "2 rows" in words(page)
    assert [cell.text for cell in page.context["lines"][0].amounts] == ["$3,800", "$2,850"]
    by_loan = owner_client.get(url("list", stored), {"sort": "-amount_0"}).context["lines"]
    assert [line.amounts[0].text for line in by_loan] == ["$16,200", "$3,800"]
    one = words(owner_client.get(url("rule", stored, by_loan[1].rule.number)))
    assert sentence in one and "loan in “bad” rows $2,850 76.0% $950" in one


def test_a_numbers_rules_are_ranked_and_filtered_in_its_own_notation(owner, owner_client, url):
    lines = [f"{i};{1 + 2 * (i >= 50)}.{i % 5}00.000 ₫" for i in range(100)]
    table = "\n".join(["area;price", *lines])
    stored = stored_tree(owner, table, "price", ["area"], aim="number", max_depth=1, **GROWN)
    page = words(owner_client.get(url("list", stored)))
    assert "area ≥ 50 3.200.000 ₫ 3.000.000 ₫ – 3.400.000 ₫ 1.45 50 50.0% 72.7%" in page
    assert "hortened" not in page and "Confidence" not in page
    dear = owner_client.get(url("list", stored), {"rate": "1.250.000 ₫"}).context["lines"]
    assert [line.rule.number for line in dear] == [2]
    one = words(owner_client.get(url("rule", stored, 1)))
    assert "price averages 1.200.000 ₫ in these rows, against 2.200.000 ₫ in all" in one
