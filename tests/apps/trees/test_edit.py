import re

import pytest

from apps.jobs.models import Job
from apps.trees.views import editing
from tests.trees import stored_tree


def test_an_edit_is_saved_at_once_and_says_what_it_changed(five_rules, ask):
    page = ask("edit", five_rules, action="prune", node=1).text
    assert five_rules.summary["rules"] == 4
    assert all(words in page for words in ("Pruned a branch", "−1 rule", "−14.3 points"))


def test_a_stale_edit_is_refused_and_shows_the_latest_tree(five_rules, ask):
    ask("edit", five_rules, action="prune", node=1)
    latest = five_rules.document
    for action in ("prune", "undo"):
        response = ask("edit", five_rules, action=action, revision=1)
        assert response.status_code == 409
        assert "changed in another tab" in response.text
        assert 'name="revision" value="2"' in response.text
    assert five_rules.document == latest


def test_a_stale_note_stays_in_its_form(five_rules, ask):
    ask("edit", five_rules, action="prune", node=1)
    stale = {"action": "describe", "panel": "describe", "note": "Long thoughts", "revision": 1}
    assert "Long thoughts</textarea>" in ask("edit", five_rules, **stale).text
    assert five_rules.tree.root.note == ""


def test_an_edit_of_a_node_that_is_not_there_does_not_fall_on_the_root(five_rules, ask):
    assert ask("edit", five_rules, action="prune", node=99).status_code == 409
    assert five_rules.revision == 1


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"column": "ThuNhậpGĐ", "cuts": "fifty"}, "“fifty” is not a number."),
        ({"column": "ThuNhậpGĐ", "cuts": "500"}, "Branch 2 would have no rows."),
        ({"column": "ThuNhậpGĐ", "cuts": ""}, "Type at least one cut"),
        ({"column": "CôngViệc", "value-0": ["1", "2"]}, "“CNVC” is in two branches."),
        ({"column": "CôngViệc", "moves": "1:1 2:1"}, "at least two branches"),
    ],
)
@pytest.mark.parametrize("route", ["edit", "preview"])
def test_an_impossible_split_is_explained_beside_the_field(five_rules, ask, route, fields, reason):
    page = ask(route, five_rules, action="draft", panel="draft", **fields).text
    assert reason in re.search(r'id="draft-error"[^>]*>([^<]*)', page)[1]
    if route == "edit" and "cuts" in fields:
        assert f'name="cuts" value="{fields["cuts"]}"' in page
    assert five_rules.revision == 1


def test_a_long_list_of_values_is_searched_and_moved_together(owner, ask):
    rows = "".join(f"{['Bắc', 'Nam'][i % 2]} {i % 300},{'ab'[i % 3 == 0]}\n" for i in range(900))
    stored = stored_tree(owner, "town,y\n" + rows, "y", ["town"], by_hand=True)
    assert "260 rarer values are not listed" in ask("studio", stored, panel="draft").text
    moved = ask("preview", stored, action="draft", column="town", search="bac", move_all="3").text
    moves = re.search(r'name="moves" value="([^"]*)"', moved)[1]
    ask("edit", stored, action="draft", column="town", moves=moves)
    assert set(stored.tree.root.split.groups[2]) == {f"Bắc {i}" for i in range(0, 300, 2)}


@pytest.mark.parametrize(
    ("base", "groups"), [("two", [{"a", "c"}, {"b"}]), ("each", [{"a"}, {"b"}, {"c"}])]
)
def test_a_grouping_starts_over_as_the_best_two_or_one_for_each(owner, ask, base, groups):
    stored = stored_tree(owner, "x,y\n" + "a,no\nb,yes\nc,no\n" * 4, "y", ["x"], by_hand=True)
    form = ask("preview", stored, action="draft", column="x", rebase=base, moves="0:2").text
    kept = dict(re.findall(r'name="(base|moves)" value="([^"]*)"', form))
    ask("edit", stored, action="draft", column="x", **kept)
    assert sorted(map(set, stored.tree.root.split.groups), key=min) == groups


def test_number_codes_can_be_grouped(owner, ask):
    rows = "".join(f"{i % 3 + 1},{'yes' if i % 3 == 1 else 'no'}\n" for i in range(30))
    stored = stored_tree(owner, "region,buys\n" + rows, "buys", ["region"], by_hand=True)
    ticks = {"value-0": 1, "value-1": 2, "value-2": 1}
    ask("edit", stored, action="draft", column="region", mode="groups", **ticks)
    assert stored.tree.root.split.groups == ((1, 3), (2,))


def test_applying_an_untouched_form_changes_nothing(churn_root, ask):
    ask("edit", churn_root, action="grow", method="cart")
    nodes = churn_root.tree.nodes
    for node in nodes[:15]:
        if node.split:
            same = {"node": node.id, "column": node.split.column, "keep": "on"}
            assert ask("edit", churn_root, action="draft", **same).status_code == 200
    assert churn_root.tree.nodes == nodes


def test_slow_growth_becomes_a_job(churn_root, ask, monkeypatch):
    monkeypatch.setattr(editing, "QUICK_SECONDS", -1)
    page = ask("edit", churn_root, action="grow", method="cart", levels=2).text
    assert str(Job.objects.latest("created").pk) in page
    assert max(churn_root.tree.depths.values()) == 2


def test_bad_limits_for_growth_keep_the_form(churn_root, ask):
    response = ask("edit", churn_root, action="grow", panel="grow", method="c45", levels="0")
    assert response.status_code == 422
    assert '<option value="c45" selected>' in response.text


def test_a_named_version_can_be_returned_to(five_rules, ask):
    first = five_rules.document
    assert "5 rules" in ask("versions", five_rules, action="name", name="Paper").text
    assert ask("versions", five_rules, action="name", name="Paper").status_code == 422
    ask("edit", five_rules, action="prune")
    assert five_rules.hand_edited
    ask("versions", five_rules, action="restore", version=five_rules.versions().get().pk)
    assert (five_rules.document, five_rules.hand_edited) == (first, False)


def test_a_stale_tab_cannot_return_to_a_version(five_rules, ask):
    ask("versions", five_rules, action="name", name="Paper")
    ask("edit", five_rules, action="prune")
    version = five_rules.versions().get().pk
    answer = ask("versions", five_rules, action="restore", version=version, revision=1)
    assert answer.url == five_rules.get_absolute_url()
    assert "changed in another tab" in ask("studio", five_rules).text
    assert len(five_rules.tree.nodes) == 1


def test_undoing_the_selected_node_away_selects_its_parent(churn_root, ask):
    ask("edit", churn_root, action="grow-level")
    ask("edit", churn_root, action="grow-level", node=1)
    assert 'data-selected="1"' in ask("edit", churn_root, action="undo", node=3).text


def test_a_suggestion_with_values_that_are_absent_here_is_taken(owner, ask):
    rows = "n,white,p\nn,brown,e\nn,brown,e\nf,green,p\n"
    stored = stored_tree(owner, "odor,print,y\n" + rows, "y", ["odor", "print"], by_hand=True)
    ask("edit", stored, action="suggested", column="odor", style="each-value")
    none = max(stored.tree.leaves, key=lambda leaf: leaf.rows)
    ask("edit", stored, action="suggested", column="print", style="each-value", node=none.id)
    [empty] = [leaf for leaf in stored.tree.leaves if not leaf.rows]
    assert (len(stored.tree.leaves), empty.label) == (4, none.label)


def test_a_column_with_too_many_values_for_a_branch_each_is_offered_in_two(owner, ask):
    rows = "".join(f"town {i},{'ab'[i % 2]}\n" for i in range(1_001))
    stored = stored_tree(owner, "town,y\n" + rows, "y", ["town"], by_hand=True)
    ask("edit", stored, action="suggested", column="town", style="each-value")
    assert sorted(leaf.sums for leaf in stored.tree.leaves) == [(0, 500), (501, 0)]
