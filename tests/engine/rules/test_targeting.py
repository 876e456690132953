import numpy as np
import pytest

from tests.engine.rules.small_trees import AGE, NO, age_cut, tree_of
from treeweb.engine.rules.extraction import tree_rules
from treeweb.engine.rules.targeting import targeting
from treeweb.engine.trees.quality.evaluation import evaluate, training_evaluation

# Rule 2 is pure by the luck of one row; rule 3 predicts "no" but holds many "yes" rows.
TREE = tree_of([age_cut(20, 30, 40, 50), (90, 0), (0, 1), (60, 40), (10, 30), (95, 5)], AGE)
YES = 1


def test_rules_are_ordered_by_the_class_sought_and_add_up():
    steps = targeting(tree_rules(TREE), training_evaluation(TREE), YES).steps
    assert [step.rule.number for step in steps] == [4, 3, 2, 5]
    assert [step.found for step in steps] == pytest.approx(np.array([30, 70, 71, 76]) / 76)
    assert steps[1].taken == pytest.approx(140 / 331)
    assert steps[1].figures.lift == pytest.approx(0.4 / (76 / 331))


def test_tested_rows_give_the_figures_but_never_the_order():
    tested = evaluate(TREE, "file", np.array([[0, 9], [0, 0], [1, 3], [5, 0], [1, 0]]))
    steps = targeting(tree_rules(TREE), tested, YES).steps
    assert [step.rule.number for step in steps] == [4, 3, 2, 5]
    assert [step.figures.confidence for step in steps] == [0, 0.75, None, 0]


def test_a_root_alone_has_no_order():
    root = tree_of(NO, AGE)
    assert targeting(tree_rules(root), training_evaluation(root), YES) is None
