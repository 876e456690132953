import pytest
from msgspec.structs import replace

from tests.engine.rules.small_trees import (
    AGE,
    NO,
    YES,
    age_cut,
    chain_tree,
    transport_tree,
    tree_of,
)
from tests.nodes import totals
from treeweb.engine.rules.extraction import rule_count, rule_numbers, tree_rules
from treeweb.engine.rules.fallback_routes import also_taken, fallback_sentences
from treeweb.engine.rules.selection import Selection, select_rules
from treeweb.engine.splits.split import GroupSplit
from treeweb.engine.trees.tree import ColumnInfo


def sentences(tree):
    rule_set = tree_rules(tree)
    return [rule_set.sentence(rule) for rule in rule_set.rules]


def test_the_seven_leaves_of_transport_give_six_rules():
    tree = transport_tree()
    assert len(tree.leaves) == 7
    assert sorted(sentences(tree)) == [
        "If Thu nhập is [0,10) and Giá xăng is Cao, then Đi xe is Bus",
        "If Thu nhập is [0,10) and Giá xăng is Thấp and Giới tính is Nam, then Đi xe is Bus",
        "If Thu nhập is [0,10) and Giá xăng is Thấp and Giới tính is Nữ, then Đi xe is Cup",
        "If Thu nhập is [0,10) and Giá xăng is Vừa, then Đi xe is Cup",
        "If Thu nhập is [10,) and Giá xăng is Cao or Vừa, then Đi xe is Taxi",
        "If Thu nhập is [10,) and Giá xăng is Thấp, then Đi xe is Cup",
    ]
    assert rule_count(tree) == len(set(rule_numbers(tree).values())) == 6


def test_conditions_on_one_column_become_one():
    tree = tree_of([age_cut(20), NO, [age_cut(30), NO, [age_cut(50), YES, NO]]], AGE)
    assert "If 30 ≤ age < 50, then buys is yes" in sentences(tree)


def test_a_root_alone_is_one_rule_that_always_holds():
    assert sentences(tree_of(NO, AGE)) == ["buys is always no"]


def test_only_neighbouring_ranges_of_one_class_merge():
    tree = tree_of([age_cut(10, 20, 30, blank=4), NO, YES, YES, NO, YES], replace(AGE, blanks=5))
    assert sentences(tree) == [
        "If age < 10, then buys is no",
        "If 10 ≤ age < 30 (or blank), then buys is yes",
        "If age ≥ 30, then buys is no",
    ]
    assert rule_numbers(tree) == {1: 1, 2: 2, 3: 2, 4: 3, 5: 2}
    assert tree_rules(tree).rules[1].sums == (3, 12)


def test_a_subtree_of_one_class_is_one_rule():
    tree = tree_of([age_cut(50), [age_cut(20), NO, [age_cut(30), NO, NO]], YES], AGE)
    assert sentences(tree) == ["If age < 50, then buys is no", "If age ≥ 50, then buys is yes"]
    assert sorted(rule_numbers(tree).values()) == [1, 1, 1, 2]


def test_a_deep_tree_needs_no_recursion():
    assert sentences(chain_tree(5000))[-2] == "If 4999 ≤ age < 5000, then buys is yes"


def test_figures_of_a_rule():
    target = tree_of((700, 300)).target
    found = target.figures(totals((19, 81)), 1, target.whole)
    assert (found.rows, found.share, found.confidence) == (100, 0.1, 0.81)
    assert found.lift == pytest.approx(2.7)
    assert found.lower_bound == pytest.approx(0.7222, abs=1e-4)
    assert target.figures(totals((0, 0)), 1, target.whole).confidence is None


def test_the_ways_of_blanks_and_new_values_are_stated_apart():
    town = ColumnInfo("town", "category", ("Hue", "Vinh"))
    by_town = GroupSplit("town", (("Hue",), ("Vinh",)), blank_branch=0, unseen_branch=1)
    rule_set = tree_rules(tree_of([age_cut(30, blank=1), NO, [by_town, YES, NO]], AGE, town))
    assert fallback_sentences(rule_set) == [
        "A blank in “age” passes the test of that column only in rules 2–3.",
        "A blank in “town” passes the test of that column only in rule 2.",
        "A new value in “town” passes the test of that column only in rule 3.",
    ]
    assert list(also_taken(rule_set)) == [
        "",
        "blank age; blank town",
        "blank age; new values of town",
    ]


@pytest.mark.parametrize(
    ("selection", "rows"),
    [
        (Selection(label="Cup", sort="rows"), [1, 1, 2]),
        (Selection(column="Giới tính"), [1, 1]),
        (Selection(min_rows=2, sort="lower_bound", descending=True), [4, 3, 2]),
        (Selection(search="VUA di xe taxi"), [4]),
        (Selection(min_confidence=1.01), []),
    ],
)
def test_filtering_searching_and_sorting(selection, rows):
    chosen = select_rules(tree_rules(transport_tree()), selection)
    assert [rule.rows for rule in chosen.shown] == rows
    assert chosen.is_partial
