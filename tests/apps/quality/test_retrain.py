import pytest

from apps.accounts.access import Access
from apps.trees.models import StoredTree
from tests.quality import newest_tree, noisy_table, quality_url
from tests.trees import stored_tree
from treeweb.engine.trees.quality.evaluation import never_predicted


@pytest.fixture
def rare(owner):
    return stored_tree(owner, noisy_table(1200, rare=True), "y", set_aside=0.25, aim="classes")


def test_a_class_without_a_rule_is_pointed_out_and_balancing_finds_it(rare, owner_client):
    page = owner_client.get(quality_url(rare)).text
    assert "never predicts “yes”" in page and "Train with balanced classes" in page

    owner_client.post(quality_url(rare, "balance"))
    balanced = newest_tree()
    assert balanced != rare and never_predicted(balanced.tree) == {}
    assert balanced.tree.root.sums == rare.tree.root.sums
    page = owner_client.get(quality_url(balanced)).text
    assert "never predicts" not in page and "to find rare classes" in page


def test_costs_take_a_decimal_comma_and_reach_the_tree(rare, owner_client):
    owner_client.post(quality_url(rare, "costs"), {"cost-0-1": "0,5", "cost-1-0": "7"})
    tree = newest_tree().tree
    assert tree.settings.costs == {"no": {"yes": 0.5}, "yes": {"no": 7}}
    assert never_predicted(tree) == {}


@pytest.mark.parametrize(
    ("first", "second", "error"),
    [
        ("much", "12", "is not a number"),
        ("-1", "12", "between 0"),
        ("1e308", "12", "between 0"),
        ("0", "0", "more than 0"),
    ],
)
def test_bad_costs_are_explained_and_kept(rare, owner_client, first, second, error):
    page = owner_client.post(quality_url(rare, "costs"), {"cost-0-1": first, "cost-1-0": second})
    assert page.status_code == 422 and error in page.text and f'value="{first}"' in page.text
    assert StoredTree.objects.count() == 1


def test_many_classes_have_one_cost_each(owner, owner_client):
    table = "x,y\n" + "".join(f"{i % 2},class {i % 10}\n" for i in range(100))
    stored = stored_tree(owner, table, "y", ["x"])
    owner_client.post(quality_url(stored, "costs"), {f"cost-{i}": i + 1 for i in range(10)})
    tree = newest_tree().tree
    assert {tree.classes[leaf.label] for leaf in tree.leaves} == {"class 8", "class 9"}


def test_a_point_of_the_curve_can_be_larger_than_the_tuned_tree(owner, owner_client):
    stored = stored_tree(owner, noisy_table(600), "y")
    point = next(p for p in stored.tree.size_curve if p.rules > len(stored.tree.leaves) + 3)
    owner_client.post(quality_url(stored, "resize"), {"rules": point.rules})
    larger = newest_tree()
    assert len(stored.tree.leaves) < larger.summary["rules"] <= point.rules
    assert larger.tree.size_curve

    owner_client.post(quality_url(larger, "resize"), {"rules": stored.summary["rules"]})
    assert newest_tree().tree.nodes == stored.tree.nodes


def test_a_balanced_tree_has_a_balanced_curve_and_says_so_at_another_size(rare, owner_client):
    owner_client.post(quality_url(rare, "balance"))
    root_alone = newest_tree().tree.size_curve[0]
    assert (root_alone.rules, root_alone.accuracy) == (1, pytest.approx(0.5, abs=0.02))
    owner_client.post(quality_url(newest_tree(), "resize"), {"rules": 3})
    assert newest_tree().name == f"{rare.name} · balanced, at most 3 rules"


def test_at_most_so_many_rules(owner, owner_client):
    stored = stored_tree(owner, noisy_table(300), "y", method="threshold-id3")
    owner_client.post(quality_url(stored, "resize"), {"rules": 4})
    assert stored.summary["rules"] > 4 >= newest_tree().summary["rules"] > 1
    assert owner_client.post(quality_url(stored, "resize"), {"rules": 0}).status_code == 422


@pytest.mark.parametrize("action", ["balance", "resize", "keep_method", "start_comparison"])
def test_training_needs_the_dataset(rare, teammate, teammate_client, action):
    rare.share_with(teammate, Access.EDIT)
    data = {"rules": 2, "method": "c45", "kind": "methods"}
    assert teammate_client.post(quality_url(rare, action), data).status_code == 400
    assert not teammate.jobs.exists()


def test_the_studio_offers_balancing_until_it_is_done(rare, owner_client):
    action = f'action="{quality_url(rare, "balance")}"'
    assert action in owner_client.get(rare.get_absolute_url()).text
    owner_client.post(quality_url(rare, "balance"))
    assert "balanced classes" not in owner_client.get(newest_tree().get_absolute_url()).text


def test_balancing_is_not_offered_for_classes_of_one_size(owner, owner_client):
    stored = stored_tree(owner, "x,y\n" + "a,no\na,yes\nb,no\nb,yes\n" * 10, "y", ["x"])
    page = owner_client.get(quality_url(stored)).text
    assert "never predicts" in page and "balanced classes" not in page


def test_a_balanced_tree_is_first_judged_by_what_it_finds(owner, owner_client):
    stored = stored_tree(owner, "churn.csv", "Left", class_weight="balanced", max_rules=6)
    assert stored.name == "Tree for Left · balanced, at most 6 rules"
    page = owner_client.get(quality_url(stored)).text
    assert page.index("“Yes” rows found") < page.index("Always guessing")


def test_a_tree_of_one_split_points_to_the_size_control(owner, owner_client):
    stored = stored_tree(owner, noisy_table(600), "y", aim="classes")
    assert stored.summary["rules"] == 2
    assert f"{quality_url(stored)}#size" in owner_client.get(stored.get_absolute_url()).text
