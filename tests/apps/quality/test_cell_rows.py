import csv
import io

import numpy as np
import pytest

from apps.accounts.access import Access
from apps.scoring.models import ScoredFile
from tests.quality import noisy_table, quality_url, score_upload
from tests.trees import stored_tree


@pytest.fixture
def stored(owner):
    return stored_tree(owner, noisy_table(600), "y", method="c45", set_aside=0.25)


@pytest.mark.parametrize("on", ["set-aside", "training", "cross-validation", "file"])
def test_every_cell_opens_as_many_rows_as_it_counts(stored, owner_client, on):
    owner_client.post(quality_url(stored, "cross_validate"))
    score_upload(owner_client, stored, noisy_table(200, seed=1))
    on = f"file-{ScoredFile.objects.get().pk}" if on == "file" else on
    evaluation = owner_client.get(quality_url(stored), {"on": on}).context["evaluation"]
    assert on.startswith(evaluation.source)
    for (actual, predicted), count in np.ndenumerate(evaluation.confusion):
        cell = {"on": on, "actual": actual, "predicted": predicted}
        page = owner_client.get(quality_url(stored, "rows"), cell, follow=True)
        assert page.context["page"].paginator.count == count
        assert {cells[-1][0] for cells in page.context["row_cells"]} == {("no", "yes")[actual]}
        assert "<b>Vinh" not in page.text


def test_a_cells_rows_can_be_downloaded(stored, owner_client):
    cell = {"actual": 1, "predicted": 0, "download": "csv"}
    content = owner_client.get(quality_url(stored, "rows"), cell).getvalue().decode("utf-8-sig")
    missed = sum(leaf.aside_sums[1] for leaf in stored.tree.leaves if leaf.label == 0)
    assert [row["y"] for row in csv.DictReader(io.StringIO(content))] == ["yes"] * missed


def test_sharing_a_tree_does_not_share_its_rows(stored, teammate, teammate_client):
    stored.share_with(teammate, Access.EDIT)
    refused = teammate_client.get(quality_url(stored, "rows"), {"actual": 0, "predicted": 0})
    assert refused.status_code == 400 and "not shared with you" in refused.text


def test_a_cell_that_does_not_exist(stored, owner_client):
    cell = {"actual": 9, "predicted": "x"}
    assert owner_client.get(quality_url(stored, "rows"), cell).status_code == 404
