from apps.accounts.access import Access
from apps.trees.models import StoredTree
from tests.datasets import make_dataset
from tests.quality import newest_tree, noisy_table, quality_url
from tests.trees import stored_tree


def test_all_methods_are_tried_and_only_a_kept_one_is_stored(owner, owner_client):
    stored = stored_tree(owner, noisy_table(600), "y", set_aside=0.25)
    owner_client.post(quality_url(stored, "start_comparison"), {"kind": "methods"})
    lines = owner_client.get(quality_url(stored, "compare")).context["methods"]["lines"]
    assert len(lines) == 6 and StoredTree.objects.count() == 1

    owner_client.post(quality_url(stored, "keep_method"), {"method": "c45"})
    (shown,) = (line["entry"] for line in lines if line["entry"].method == "c45")
    kept = newest_tree().summary
    assert (kept["rules"], kept["accuracy"]) == (shown.rules, shown.accuracy)


def test_trees_of_one_dataset_stand_side_by_side(owner, teammate, owner_client):
    dataset = make_dataset(owner, noisy_table(600))
    dataset.share_with(teammate, Access.VIEW)
    good, poor = (stored_tree(owner, dataset, "y", [c], set_aside=0.25) for c in ("x", "noise"))
    private = stored_tree(teammate, dataset, "y", ["x"], set_aside=0.25)
    other_target = stored_tree(owner, dataset, "town", ["x"])

    ticked = {"tree": [good.pk, private.pk, other_target.pk]}
    owner_client.post(quality_url(poor, "start_comparison"), ticked)
    result = owner_client.get(quality_url(poor, "compare")).context["trees"]
    standings = [(line["tree"].pk, line["entry"].standing) for line in result["lines"]]
    assert standings == [(poor.pk, "behind"), (good.pk, "best")]
    assert result["pick"]["tree"].pk == good.pk


def test_nothing_ticked(owner, owner_client):
    dataset = make_dataset(owner, noisy_table(50))
    stored, _ = (stored_tree(owner, dataset, "y", method="c45") for _ in range(2))
    page = owner_client.post(quality_url(stored, "start_comparison"))
    assert page.status_code == 422 and "Tick at least one" in page.text
