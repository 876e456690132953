from pathlib import Path

import pytest
from pytest_django.asserts import assertContains, assertNotContains

from apps.trees.models import StoredTree
from treeweb.engine.trees.quality.evaluation import stored_evaluation


def trained(pages, **form):
    assert pages.post("train", **form).status_code == 302
    return StoredTree.objects.latest("pk").tree


def test_no_choice_trains_on_the_advised_columns(purchases):
    tree = trained(purchases)
    assert (tree.settings.method, tree.settings.set_aside) == ("auto", 0)
    assert list(tree.left_out) == ["SốPhiếuĐT", "HọVàTên", "SốCMND"]
    assert len(trained(purchases, method="threshold-id3").leaves) == 5


def test_ticks_sent_with_the_click_count(purchases):
    tree = trained(purchases, method="threshold-id3", shown=[2, 6], use=[2])
    assert "SốCMND" in tree.used_columns
    assert "by choice" in str(tree.left_out["ThuNhậpGĐ"])


def test_building_by_hand_starts_from_a_bare_root(purchases):
    assert len(trained(purchases, by_hand="").nodes) == 1


def test_options_reach_the_tree_and_are_offered_again(purchases):
    options = {"max_depth": "3", "min_samples_leaf": "2", "max_rules": "4", "pruning": "off"}
    options |= {"method": "cart", "set_aside": "0.2", "mistakes": "costs", "cost-0-1": "2,5"}
    tree = trained(purchases, **options)
    chosen = tree.settings
    assert (chosen.max_depth, chosen.min_samples_leaf, chosen.max_rules) == (3, 2, 4)
    assert (chosen.method, chosen.prune, chosen.set_aside) == ("cart", False, 0.2)
    assert chosen.costs == {tree.classes[0]: {tree.classes[1]: 2.5}}
    form = purchases.get().context["form"]
    assert {name: form[name].value() for name in options} == options


def test_hidden_costs_are_ignored_when_balancing(purchases):
    chosen = trained(purchases, mistakes="balanced", **{"cost-0-1": "x"}).settings
    assert (chosen.class_weight, chosen.costs) == ("balanced", None)


@pytest.mark.parametrize(
    ("form", "cause"),
    [
        ({"max_rules": "0"}, "greater than or equal to 1"),
        ({"mistakes": "costs", "cost-0-1": "-1"}, "between 0 and a billion"),
        ({"mistakes": "costs", "cost-0-1": "0", "cost-1-0": "0"}, "more than 0"),
        ({"shown": [3, 4, 5, 6]}, "at least one column"),
    ],
)
def test_bad_options_are_explained_and_train_nothing(purchases, form, cause):
    assertContains(purchases.post("train", **form), cause, status_code=422)
    assert not StoredTree.objects.exists()


@pytest.mark.parametrize("answer", ["leave", "use"])
def test_likely_leak_is_asked_about_once_before_training(leavers, answer):
    question = "Is “cancel_date” known before the outcome?"
    assertContains(leavers.post("train"), question, status_code=422)
    assert not StoredTree.objects.exists()
    tree = trained(leavers, **{"leak-3": answer})
    assert ("cancel_date" in tree.settings.columns) == (answer == "use")
    assertNotContains(leavers.get(), question)


def test_answer_about_a_leak_outweighs_its_tick_when_the_page_is_sent_again(leavers):
    form = {"shown": [3], "use": [3], "leak-3": "leave"}
    assert all("cancel_date" in trained(leavers, **form).left_out for _ in range(2))


def test_rare_class_gets_its_recall_and_real_counts_when_balanced(pages_for):
    lines = "a,no\n" * 950 + "b,no\n" * 40 + "b,yes\n" * 10
    pages = pages_for("x,y\n" + lines).predict("y")
    assertContains(pages.get("reports"), "Rare outcomes")
    tree = trained(pages, mistakes="balanced", set_aside="0")
    scores = stored_evaluation(tree)
    assert (tree.root.sums, scores.baseline) == ((990, 10), 0.99)
    assert scores.class_scores[1].recall == 1


def test_steps_are_saved_with_the_tree(purchases):
    purchases.add_step("ThuNhậpGĐ", "band", limits="60")
    assert trained(purchases).settings.steps == purchases.work.choices.steps != ()


def test_a_repeating_identifier_keeps_rows_together_unless_cleared(pages_for, owner_client):
    pages = pages_for(Path(__file__).parents[2] / "faults" / "patients.csv").predict("outcome")
    assertContains(pages.get(), "“Patient ID” repeats")
    tree = trained(pages)
    assert (tree.settings.group, len(tree.leaves)) == ("Patient ID", 1)
    stored = StoredTree.objects.get()
    assert stored.sample().sums(stored.sample().aside_rows).tolist() == [*tree.root.aside_sums]
    assertContains(owner_client.get(f"/trees/{stored.pk}/quality/"), "were kept together")

    assert trained(pages, method="c45", group="column:age").settings.group == "age"
    assert not trained(pages, method="c45", group="off").settings.group
    assert pages.get().context["form"]["group"].value() == "off"


def test_the_form_looks_for_the_rarer_class_and_offers_the_rest(leavers):
    def offered():
        form = leavers.get().context["form"]
        assert not form.has_options
        return form["looking_for"].value()

    answer = {"leak-3": "leave"}
    assert offered() == "class:yes"
    assert trained(leavers, by_hand="", method="", **answer).target.outcome == "yes"
    assert trained(leavers, looking_for="class:no").target.outcome == "no"
    assert offered() == "class:no"
    assert trained(leavers, looking_for="naming").target.outcome is None


def test_a_small_table_is_offered_to_name_the_class(purchases):
    assert purchases.get().context["form"]["looking_for"].value() == "naming"
