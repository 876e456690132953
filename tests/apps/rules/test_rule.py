import csv
import io
from pathlib import Path

import pytest

from apps.accounts.access import Access
from tests.trees import stored_tree


@pytest.mark.parametrize("kind", ["tree", "short"])
@pytest.mark.parametrize("aside", [{}, {"aside": 1}])
def test_a_rules_rows_are_those_that_it_counts(owner_client, churn, url, kind, aside):
    query = {"set": kind, **aside}
    rule = owner_client.get(url("rule", churn, 3), query).context["rule"]
    download = owner_client.get(url("rule", churn, 3), query | {"format": "csv"})
    rows = csv.DictReader(io.StringIO(download.getvalue().decode("utf-8-sig")))
    found = [row["Left"] for row in rows]
    assert tuple(map(found.count, churn.tree.classes)) == (rule.aside_sums if aside else rule.sums)


def test_sharing_a_tree_does_not_show_its_rows(owner_client, teammate, teammate_client, churn, url):
    churn.share_with(teammate, Access.EDIT)
    assert owner_client.get(url("rule", churn, 1)).context["row_cells"]
    assert "row_cells" not in teammate_client.get(url("rule", churn, 1)).context
    assert teammate_client.get(url("rule", churn, 1), {"format": "csv"}).status_code == 400


@pytest.mark.parametrize("number", [0, 7])
def test_a_rule_that_is_not_there(owner_client, transport, url, number):
    assert owner_client.get(url("rule", transport, number)).status_code == 404


def test_the_worked_lower_bound_counts_grouped_rows_as_one(owner, owner_client, url):
    source = Path(__file__).parents[2] / "faults" / "patients.csv"
    stored = stored_tree(
        owner, source, "outcome", ["age"], group="Patient ID", max_depth=0, aim="classes"
    )
    page = owner_client.get(url("rule", stored, 1)).text
    assert "rows count as" in page and f"n = {stored.tree.root.rows / 20:.2f};" in page
