"""Tree, rule list, Python and SQL give every row the same answer."""

from datetime import datetime

import numpy as np
import pytest

from tests.engine.rules.random_trees import NUMBERS, WEIGHTS, random_case
from tests.engine.rules.runners import (
    expected_labels,
    number_sets,
    python_module,
    rate_sets,
    rule_sets,
    run_sqlite,
    sqlite_results,
    typed_rows,
)
from tests.nodes import matching_rows
from treeweb.engine.rules.extraction import tree_rules
from treeweb.engine.tables.values import date_text, to_seconds
from treeweb.engine.trees.document import dump_tree, load_tree
from treeweb.engine.trees.prediction import leaf_positions


@pytest.mark.parametrize("seed", range(30))
def test_every_form_of_a_random_tree_agrees_on_hard_rows(seed, tmp_path):
    case = random_case(seed)
    scores, own = case.scores(tmp_path), tree_rules(case.tree)
    assert load_tree(dump_tree(case.tree)) == case.tree
    assert leaf_positions(case.tree, scores.table).tolist() == scores.positions.tolist()

    matches = np.array([matching_rows(scores.table, rule.conditions) for rule in own.rules])
    assert (matches.sum(axis=0) == 1).all()
    assert (matches.argmax(axis=0) + 1).tolist() == scores.rule_numbers.tolist()
    assert expected_labels(own, scores.table) == [case.tree.classes[i] for i in scores.predicted]
    explain = python_module(own)["explain"]
    assert [explain(row)[2] for row in case.rows] == scores.rule_numbers.tolist()

    typed = typed_rows(case.rows, case.kinds)
    for rule_set in rule_sets(case):
        expected = expected_labels(rule_set, scores.table)
        predict = python_module(rule_set)["predict"]
        assert [predict(row) for row in case.rows] == expected
        assert [predict(row) for row in typed] == expected
        assert run_sqlite(rule_set, case.rows, "TEXT COLLATE NOCASE") == expected
        assert run_sqlite(rule_set, typed) == expected


@pytest.mark.parametrize("seed", range(15))
def test_programs_of_a_tree_of_rates_give_the_columns_of_a_scored_file(seed, tmp_path):
    case = random_case(seed, weight=WEIGHTS[seed % 3])
    for rule_set, expected in rate_sets(case, tmp_path):
        module = python_module(rule_set)
        assert [module["score"](row) for row in case.rows] == expected
        assert len(module["explain"](case.rows[0])) == 3
        assert sqlite_results(rule_set, case.rows) == expected


@pytest.mark.parametrize("weight", WEIGHTS[1:])
def test_programs_of_a_weighted_tree_of_classes_agree(weight, tmp_path):
    case = random_case(5, weight=weight)
    for rule_set in rule_sets(case):
        expected = expected_labels(rule_set, case.scores(tmp_path).table)
        assert list(map(python_module(rule_set)["predict"], case.rows)) == expected
        assert run_sqlite(rule_set, case.rows) == expected


@pytest.mark.parametrize(("seed", "name"), list(enumerate([*NUMBERS] * 2)))
def test_programs_for_a_number_give_the_columns_of_a_scored_file(seed, name, tmp_path):
    def written(value):
        return date_text(to_seconds(value)) if isinstance(value, datetime) else value

    case = random_case(seed, NUMBERS[name], WEIGHTS[seed % 3])
    for rule_set, expected in number_sets(case, tmp_path):
        module = python_module(rule_set)
        scores = list(map(module["score"], case.rows))
        assert [{k: written(v) for k, v in each.items()} for each in scores] == expected
        assert list(map(module["predict"], case.rows)) == [each["prediction"] for each in scores]
        assert sqlite_results(rule_set, case.rows) == expected
