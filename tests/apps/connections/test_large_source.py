"""A source that stays where it is."""

import csv
import io

import pytest
from django.test import Client

from apps.api.models import Token
from apps.jobs.models import Job
from apps.trees.models import StoredTree
from tests.connections import fetched, make_connection, shop
from tests.trees import stored_tree
from treeweb.engine.trees.document import load_tree


@pytest.fixture
def place():
    return shop(rows=12_000)


@pytest.fixture
def dataset(owner, place):
    return fetched(owner, make_connection(place, owner), sample_rows=1500)


def edit(client, stored, **data):
    stored = StoredTree.objects.get(pk=stored.pk)
    page = client.post(f"/trees/{stored.pk}/edit/", {"revision": stored.revision, "node": 0} | data)
    assert page.status_code == 200
    return load_tree(StoredTree.objects.get(pk=stored.pk).document), page.text


def test_every_page_opens_and_says_what_comes_from_the_sample(owner, owner_client, dataset, place):
    assert dataset.current.source_rows == 12_000 > 1700 > dataset.current.rows
    assert "12,000" in owner_client.get("/datasets/").text
    assert (
        "of the 12,000 rows"
        in owner_client.get(f"/datasets/{dataset.pk}/profile/", follow=True).text
    )
    stored = stored_tree(owner, dataset, "Left", set_aside=0.25)
    root = stored.tree.root
    [(left,)] = place.run("SELECT COUNT(*) FROM customers WHERE Left = 'Yes'")
    assert (root.rows + root.aside_rows, root.sums[1] + root.aside_sums[1]) == (12_000, left)
    assert "Counted on all 12,000 rows" in owner_client.get(stored.get_absolute_url()).text
    for page in ("rules/", "rules/1/", "quality/", "rows/", "changes/", "predict/"):
        assert "come from a sample" in owner_client.get(f"/trees/{stored.pk}/{page}").text, page


def test_an_edit_is_counted_and_a_small_node_draws_its_own_sample(
    owner, owner_client, dataset, place
):
    stored = stored_tree(owner, dataset, "Left", by_hand=True)
    tree, _page = edit(owner_client, stored, action="suggested", column="Town", style="multiway")
    [(in_hue,)] = place.run("SELECT COUNT(*) FROM customers WHERE Town = 'Hue'")
    hue = min(tree.leaves, key=lambda node: node.rows)
    assert (hue.rows, tree.estimated) == (in_hue, False)

    stored = StoredTree.objects.get()
    assert len(stored.sample(hue.id).train_rows) < 1700
    owner_client.get(f"/trees/{stored.pk}/?node={hue.id}")
    assert stored.sample(hue.id).table["Town"].texts().count("Hue") == in_hue
    tree, _page = edit(owner_client, stored, action="suggested", column="Bill", node=hue.id)
    assert tree.by_id[hue.id].split.cuts[0] == pytest.approx(50.5, abs=3)

    tree, _page = edit(owner_client, stored, action="amounts", amounts="Bill")
    assert sum(tree.root.amounts[:2]) == place.run("SELECT SUM(Bill) FROM customers")[0][0]
    # A count is no step of its own.
    assert not edit(owner_client, stored, action="undo")[0].settings.amounts


def test_without_its_table_the_tree_stays_whole_and_is_counted_later(
    owner, owner_client, dataset, place
):
    stored = stored_tree(owner, dataset, "Left", by_hand=True)
    place.run("ALTER TABLE customers RENAME TO away")
    guessed, _page = edit(owner_client, stored, action="suggested", column="Age")
    assert guessed.estimated and sum(leaf.rows for leaf in guessed.leaves) == 12_000
    page = owner_client.get(stored.get_absolute_url()).text
    assert "There is no table “customers”" in page and "Count all rows" in page

    place.run("ALTER TABLE away RENAME TO customers")
    tree, _page = edit(owner_client, stored, action="count")
    below = place.run(f"SELECT COUNT(*) FROM customers WHERE Age < {tree.root.split.cuts[0]}")
    assert [(tree.leaves[0].rows,)] == below and not tree.estimated


def test_the_api_trains_refreshes_and_scores_on_all_rows(owner, place, dataset):
    api = Client(headers={"Authorization": f"Bearer {Token.issue(owner, 'script')}"})

    def post(path, **order):
        answer = api.post(f"/api/v1/{path}", order, "application/json")
        assert answer.status_code == 202, answer.text
        job = Job.objects.latest("created")
        assert job.state == "done", job.error
        return job

    assert api.get(f"/api/v1/datasets/{dataset.pk}").json()["rows"] == 12_000
    tree = post("trees", dataset=dataset.pk, target="Left").result["tree"]
    place.run("DELETE FROM customers WHERE rowid > 9000")
    again = post(f"trees/{tree}/refresh", dataset=dataset.pk).result["tree"]
    root = StoredTree.objects.get(pk=again).tree.root
    assert root.rows + root.aside_rows == 9000

    scored = post(f"trees/{tree}/predict-source", dataset=dataset.pk, format="csv").result_file
    rows = list(csv.DictReader(io.StringIO(scored.read().decode("utf-8-sig"))))
    query = post(f"trees/{tree}/predict-source", dataset=dataset.pk, format="sql").result_file
    in_sql = place.run(f"SELECT rule FROM ({query.read().decode()})")
    assert len(rows) == 9000 and [(int(row["rule"]),) for row in rows] == in_sql
