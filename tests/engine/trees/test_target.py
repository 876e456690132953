"""Real rows are kept apart from the sums, and only the target reads the sums."""

import pytest
from msgspec.structs import replace

from tests.engine.rules.small_trees import AGE, age_cut, tree_of
from treeweb.engine.exports.tree_cards import Card
from treeweb.engine.rules.extraction import tree_rules
from treeweb.engine.splits.totals import Totals
from treeweb.engine.trees.editing.merging import merge_leaves


@pytest.fixture
def tree():
    """Its sums are a hundred times its rows."""
    tree = tree_of([age_cut(30, 50), (300, 100), (500, 100), (100, 900)], AGE)
    return replace(tree, nodes=tuple(replace(node, rows=node.rows // 100) for node in tree.nodes))


def test_a_rule_counts_rows_and_takes_its_figures_from_the_sums(tree):
    rule_set = tree_rules(tree)
    merged = rule_set.rules[0]
    assert merged.train == Totals(10, (800, 200))
    assert tree.target.evidence(merged) == "10 rows, 80.0% right"
    figures = rule_set.figures(merged)
    assert (figures.rows, figures.share, figures.confidence) == (10, 0.5, 0.8)


def test_a_card_counts_rows_and_draws_the_sums(tree):
    card = Card.of(tree, tree.leaves[0], None)
    assert (card.size, card.figure) == ("4 rows (20%)", "75.0%")
    assert [stretch.end for stretch in card.bar] == [0.75, 1]


def test_merged_leaves_add_rows_and_sums_apart(tree):
    leaves = merge_leaves(tree, tree.root.id).leaves
    assert [leaf.train for leaf in leaves] == [Totals(10, (800, 200)), Totals(10, (100, 900))]
