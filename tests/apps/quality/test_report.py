import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from msgspec.structs import replace

from apps.accounts.access import Access
from apps.quality.sources import best_evaluation
from tests.quality import newest_tree, noisy_table, quality_url, score_upload
from tests.trees import stored_tree
from treeweb.engine.i18n import message


def test_set_aside_rows_come_first_and_are_named(owner, owner_client):
    stored = stored_tree(owner, noisy_table(800), "y", set_aside=0.25)
    page = owner_client.get(quality_url(stored))
    assert f"Tested on the set-aside rows ({sum(stored.tree.root.aside_sums)})" in page.text
    assert "Better than guessing" in page.text
    assert not page.context["validate_unasked"]

    training = owner_client.get(quality_url(stored), {"on": "training"}).text
    assert "Not a test" in training and "Better than guessing" not in training


def test_a_tree_of_rates_is_judged_by_what_it_finds(owner, owner_client):
    options = {"method": "cart", "max_depth": 1, "prune": False, "outcome": "yes"}
    stored = stored_tree(owner, noisy_table(2000, rare=True), "y", set_aside=0.25, **options)
    page = owner_client.get(quality_url(stored)).text
    assert page.index("found in the top 20%") < page.index("Right with the tree")
    assert "Better than guessing" in page and "never predicts" not in page
    charts = owner_client.get(quality_url(stored, "ranking"))
    assert "Promised against observed" in charts.text
    tenths = charts.context["ranking"].tenths()
    assert sum(tenth.found for tenth in tenths) == pytest.approx(stored.tree.root.aside_sums[1])

    scored = score_upload(owner_client, stored, noisy_table(2000, seed=1, rare=True))
    assert "Its AUC is 0.7" in owner_client.get(scored.result_url).text


def test_the_size_of_a_tree_of_rates_is_picked_by_auc(owner, owner_client):
    stored = stored_tree(owner, noisy_table(800), "y", set_aside=0.25)
    assert "AUC, estimated" in owner_client.get(quality_url(stored, "size_curve")).text
    owner_client.post(quality_url(stored, "resize"), {"rules": 3})
    resized = newest_tree().tree
    assert (len(resized.leaves), resized.target.outcome) == (3, stored.tree.target.outcome)


@pytest.mark.parametrize(
    ("rows", "set_aside", "aim"), [(200, 0, "classes"), (2000, 0.25, "classes"), (200, 0, "rates")]
)
def test_a_random_target_earns_no_claim(owner, owner_client, rows, set_aside, aim):
    stored = stored_tree(owner, noisy_table(rows, random=True), "y", set_aside=set_aside, aim=aim)
    if not set_aside:
        owner_client.post(quality_url(stored, "cross_validate"))
    page = owner_client.get(quality_url(stored)).text
    assert "Not shown to beat guessing" in page
    assert "Better than guessing" not in page and "That is better" not in page
    charts = owner_client.get(quality_url(stored, "ranking")).text
    assert "do not show that picking by the tree" in page + charts
    assert "do not show that the tree tells" in page + charts


def test_a_small_table_is_cross_validated_unasked(owner, owner_client):
    stored = stored_tree(owner, noisy_table(120), "y", method="c45")
    page = owner_client.get(quality_url(stored))
    assert page.context["validate_unasked"] and "That is no test" in page.text

    owner_client.post(quality_url(stored, "cross_validate"))
    page = owner_client.get(quality_url(stored))
    assert "each of the 120 rows" in page.text and not page.context["can_validate"]
    assert best_evaluation(stored).source == "cross-validation"


def test_a_report_of_a_small_table_gets_a_test_without_a_visit_to_the_page(owner, owner_client):
    stored = stored_tree(owner, noisy_table(120), "y", method="c45")
    evaluation = best_evaluation(stored)
    assert evaluation.source == "cross-validation"
    assert owner_client.get(quality_url(stored)).context["evaluation"] == evaluation


def test_an_edited_tree_loses_its_cross_validation_until_undone(owner, owner_client):
    stored = stored_tree(owner, noisy_table(120), "y", method="c45")
    owner_client.post(quality_url(stored, "cross_validate"))
    stored.save_tree(stored.revision, replace(stored.tree, hand_edited=True), message("Edited"))
    assert "cannot be cross-validated" in owner_client.get(quality_url(stored)).text
    assert owner_client.post(quality_url(stored, "cross_validate")).status_code == 400
    assert best_evaluation(stored).source == "training"
    stored.undo(stored.revision)
    assert best_evaluation(stored).source == "cross-validation"


def test_a_second_file_is_a_source_for_the_one_who_scored_it(
    owner, teammate, owner_client, teammate_client
):
    stored = stored_tree(owner, noisy_table(120), "y", method="c45")
    stored.share_with(teammate, Access.VIEW)
    score_upload(teammate_client, stored, noisy_table(300, seed=1), "march.csv")
    page = teammate_client.get(quality_url(stored))
    assert "rows of a second file (300)" in page.text
    key = page.context["source"].key
    assert "march.csv" not in owner_client.get(quality_url(stored), {"on": key}).text


def test_a_tree_without_its_dataset_still_has_a_report(owner, owner_client):
    stored = stored_tree(owner, noisy_table(800), "y", set_aside=0.25)
    stored.dataset_version.dataset.delete()
    page = owner_client.get(quality_url(stored)).text
    assert "Better than guessing" in page and quality_url(stored, "rows") not in page
    assert owner_client.get(quality_url(stored, "ranking")).text.count('role="img"') == 3
    assert "This tree" in owner_client.get(quality_url(stored, "size_curve")).text


def test_many_classes_get_a_list_of_mistakes(owner, owner_client):
    table = "x,y\n" + "".join(f"{i % 5},class {i % 50}\n" for i in range(200))
    page = owner_client.get(quality_url(stored_tree(owner, table, "y", ["x"], method="id3")))
    assert len(page.context["mistakes"]) == 20 and "matrix" not in page.context


@pytest.mark.parametrize("table", ["x,y\n1,a\n", "x,y\n1,a\n2,a\n3,a\n4,a\n5,a\n"])
def test_one_row_or_one_class(owner, owner_client, table):
    stored = stored_tree(owner, table, "y", ["x"])
    owner_client.post(quality_url(stored, "cross_validate"))
    assert "made no mistake" in owner_client.get(quality_url(stored)).text
    assert "need some rows" in owner_client.get(quality_url(stored, "ranking")).text


def test_queries_and_size_do_not_grow_with_the_rows(owner, owner_client):
    found = []
    for rows in (600, 6000):
        stored = stored_tree(
            owner, noisy_table(rows), "y", method="c45", max_depth=1, set_aside=0.25
        )
        with CaptureQueriesContext(connection) as queries:
            size = len(owner_client.get(quality_url(stored)).content)
        found.append((len(queries), size))
    assert found[1][0] <= found[0][0] and found[1][1] < 1.05 * found[0][1]
