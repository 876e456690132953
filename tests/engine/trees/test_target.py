"""Real rows are kept apart from the sums, and only the target reads the sums."""

import numpy as np
import pytest
from msgspec.structs import replace

from tests.engine.rules.small_trees import AGE, age_cut, tree_of
from treeweb.engine.exports.tree_cards import Card
from treeweb.engine.rules.extraction import tree_rules
from treeweb.engine.splits.totals import Totals
from treeweb.engine.tables.table import Column, Table
from treeweb.engine.tables.units import Unit
from treeweb.engine.trees.advised import Request, train_tree
from treeweb.engine.trees.editing.merging import merge_leaves
from treeweb.engine.trees.settings import Settings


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


def priced(prices, **amounts):
    columns = {"size": np.arange(len(prices), dtype=float), "price": prices, **amounts}
    table = Table(tuple(Column(name, "number", data) for name, data in columns.items()))
    settings = Settings("price", ("size",), method="cart", max_depth=2, amounts=tuple(amounts))
    return train_tree(table, Request(settings, advise_columns=False)).tree()


def test_a_total_is_the_sum_that_a_spreadsheet_gives():
    prices = 1000.0 * (np.arange(301) * 17 + np.random.default_rng(0).integers(0, 99, 301))
    tree = priced(prices)
    assert sum(map(tree.target.total, tree.leaves)) == prices.sum()


def test_gains_and_losses_have_no_shares_but_a_few_refunds_do_no_harm():
    sizes = np.arange(300.0)
    tree = priced(sizes, profit=sizes - 120, sales=sizes - 1, costs=-sizes)
    profit, sales, costs = zip(*map(tree.target.amounts, tree.leaves), strict=True)
    assert priced(sizes - 2).number.is_amount and not priced(sizes - 120).number.is_amount
    assert {each.share for each in profit} == {None}
    assert [sum(each.share for each in own) for own in (sales, costs)] == pytest.approx([1, 1])


def test_money_has_no_single_decimal():
    assert [Unit(before="$").text(74.31), Unit(after=" kg").text(74.31)] == ["$74.31", "74.3 kg"]
