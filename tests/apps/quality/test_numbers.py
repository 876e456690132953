"""The quality and scoring pages of a tree for a number, and of one with weights."""

import re

import pytest
from django.urls import reverse

from apps.scoring.models import ScoredFile
from tests.apps.trees.test_rates import words
from tests.quality import quality_url, score_upload
from tests.trees import stored_tree
from tests.weighted import as_csv, loans

SMALL = {"method": "cart", "max_depth": 2, "prune": False}


@pytest.fixture
def spend(owner):
    return stored_tree(owner, as_csv(loans(rows=900)), "spend", ["age"], set_aside=0.3, **SMALL)


def test_a_number_has_its_error_on_every_source(spend, owner_client):
    owner_client.post(quality_url(spend, "cross_validate"))
    score_upload(owner_client, spend, as_csv(loans(1)))
    rows = {}
    for source in owner_client.get(quality_url(spend)).context["sources"]:
        page = owner_client.get(quality_url(spend), {"on": source.key})
        evaluation = page.context["evaluation"]
        rows[evaluation.source] = evaluation.rows
        assert f"off by {evaluation.typical_error:.1f}" in page.text
        assert "Accuracy" not in page.text and "costs" not in page.text
        charts = owner_client.get(quality_url(spend, "ranking"), {"on": source.key})
        assert "Predicted against actual “spend”" in charts.text
    assert rows == {"set-aside": 269, "cross-validation": 900, "file": 400, "training": 631}


def test_what_needs_classes_is_refused(spend, owner_client):
    refusals = [
        owner_client.get(quality_url(spend, "costs")),
        owner_client.post(quality_url(spend, "balance")),
        owner_client.post(quality_url(spend, "keep_method"), {"method": "id3"}),
        owner_client.post(reverse("rules:shorten", args=[spend.pk])),
    ]
    assert [response.status_code for response in refusals] == [400] * 4


def test_methods_for_a_number_are_compared(spend, owner_client):
    owner_client.post(quality_url(spend, "start_comparison"), {"kind": "methods"})
    page = owner_client.get(quality_url(spend, "compare"))
    assert len(page.context["methods"]["lines"]) == 3 and "Typical error" in page.text


def test_a_scored_file_opens_by_segment(spend, owner_client):
    score_upload(owner_client, spend, "age\n20\n21\n40\n")
    scored = ScoredFile.objects.get()
    assert "The predictions average" in owner_client.get(scored.get_absolute_url()).text
    pages = (owner_client.get(scored.get_absolute_url(), {"segment": i}) for i in (0, 1))
    assert [page.context["page"].paginator.count for page in pages] == [1, 2]


def test_the_cells_of_a_cross_validated_table_of_counts_open_their_rows(owner, owner_client):
    table = "plan,buys,n\na,yes,50\na,no,50\nb,yes,30\nb,no,270"
    stored = stored_tree(owner, table, "buys", ["plan"], weight="n", aim="classes", **SMALL)
    owner_client.post(quality_url(stored, "cross_validate"))
    page = owner_client.get(quality_url(stored))
    assert "each of the 400 cases was predicted" in words(page)
    links = re.findall(r'href="([^"]+actual=[^"]+)"', page.text)
    cells = [owner_client.get(link.replace("&amp;", "&")) for link in links]
    assert len(cells) > 1 and all(cell.context["page"].paginator.count for cell in cells)
