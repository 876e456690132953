import numpy as np
import pytest

from tests.engine.rules.random_trees import random_case
from tests.nodes import matching_rows
from treeweb.engine.errors import InputError
from treeweb.engine.exports.rule_tables import rules_json
from treeweb.engine.rules.document import load_exported_rules
from treeweb.engine.rules.extraction import tree_rules
from treeweb.engine.rules.shortening import shorten
from treeweb.engine.tables.table import Column, Table
from treeweb.engine.trees.document import load_tree
from treeweb.engine.trees.editing.edits import set_label
from treeweb.engine.trees.sampling import make_sample
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.training import train


def trained(flags, y, **settings):
    columns = [
        Column(name, "number", 1.0 * flag) for name, flag in zip("abcdef", flags, strict=False)
    ]
    table = Table((*columns, Column.from_codes("y", y.astype(int), ("no", "yes"))))
    settings = Settings("y", tuple(table.names[:-1]), **{"method": "c45", **settings})
    sample = make_sample(table, settings)
    return train(sample, settings), sample


def flags(rows=3000):
    return np.random.default_rng(1).random((6, rows)) < 0.5


def test_it_finds_the_two_rules_that_a_tree_must_repeat():
    a, b, c, d, *_ = inputs = flags()
    short = shorten(*trained(inputs, (a & b) | (c & d)))
    found = {(frozenset(c.column for c in rule.conditions), rule.label) for rule in short.rules}
    assert found == {(frozenset("ab"), 1), (frozenset("cd"), 1), (frozenset(), 0)}
    assert short.accuracy == 1
    assert short.sentence(short.rules[-1]) == "Otherwise, y is no"


def test_one_exception_is_one_rule_not_a_rule_for_each_way_around_it():
    a, b, c, *_ = inputs = flags()
    short = shorten(*trained(inputs, a & b & c & (np.random.default_rng(2).random(3000) < 0.7)))
    assert [(len(rule.conditions), rule.label) for rule in short.rules] == [(3, 1), (0, 0)]


def test_rules_that_only_fit_noise_go():
    inputs = flags()
    noise = np.random.default_rng(2).random(3000) < 0.3
    tree, sample = trained(inputs, inputs[0] ^ noise, method="cart", prune=False)
    assert shorten(tree, sample).condition_count == 1


def test_a_balanced_tree_keeps_its_rare_class():
    inputs = flags()
    rare = inputs[0] & inputs[1] & (np.random.default_rng(2).random(3000) < 0.2)
    short = shorten(*trained(inputs, rare, method="cart", class_weight="balanced"))
    assert sum(rule.sums[1] for rule in short.rules if rule.label == 1) > 0.9 * rare.sum()


def test_a_class_chosen_by_hand_is_honoured():
    a, b, *_ = inputs = flags()
    tree, sample = trained(inputs, a & b)
    leaf = min((leaf for leaf in tree.leaves if leaf.label == 0), key=lambda leaf: leaf.rows)
    short = shorten(set_label(tree, leaf.id, 1), sample)
    assert sum(r.rows for r in short.rules if r.label == 1) == (a & b).sum() + leaf.rows


@pytest.mark.parametrize("seed", [0, 4, 7, 8])
def test_each_rule_counts_the_rows_that_it_is_first_to_match(seed):
    case = random_case(seed)
    short, sample = shorten(case.tree, case.sample), case.sample
    assert short.condition_count <= tree_rules(case.tree).condition_count
    left = np.ones(len(sample.table), dtype=bool)
    for rule in short.rules:
        decided = left & matching_rows(sample.table, rule.conditions)
        left &= ~decided
        for counts, rows in ((rule.sums, sample.train_rows), (rule.aside_sums, sample.aside_rows)):
            assert sum(counts) == decided[rows].sum()
    assert not left.any()


def test_set_aside_rows_do_not_shape_the_list():
    inputs = flags()
    y = (inputs[0] & inputs[1]) ^ (np.random.default_rng(2).random(3000) < 0.2)
    tree, sample = trained(inputs, y, method="cart", prune=False, set_aside=0.25)
    before = shorten(tree, sample)
    sample.y[sample.aside_rows] ^= 1
    after = shorten(tree, sample)
    assert [r.conditions for r in after.rules] == [r.conditions for r in before.rules]
    assert after.aside_accuracy == pytest.approx(1 - before.aside_accuracy)


def test_other_rows_are_refused():
    tree, _sample = trained(flags(), flags()[0])
    with pytest.raises(InputError, match="not the rows"):
        shorten(tree, trained(flags(500), flags(500)[0])[1])


@pytest.mark.parametrize("seed", range(30))
def test_any_list_is_read_back_from_its_json(seed):
    case = random_case(seed)
    short = shorten(case.tree, case.sample)
    document = rules_json(short)
    assert load_exported_rules(document).short_rules(load_tree(document)).rules == short.rules
