import numpy as np
import pytest
from scipy import stats
from sklearn import metrics
from sklearn.tree import DecisionTreeClassifier

from tests.nodes import make_node
from treeweb.engine.splits.split import CutSplit
from treeweb.engine.trees.quality import wording
from treeweb.engine.trees.quality.evaluation import (
    Evaluation,
    column_importance,
    never_predicted,
    stored_evaluation,
)
from treeweb.engine.trees.quality.intervals import wilson_interval
from treeweb.engine.trees.quality.ranking import rank
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.tree import Tree


def random_case(seed):
    """An evaluation from counts, and the same rows one by one."""
    rng = np.random.default_rng(seed)
    classes, leaves, rows = rng.integers(2, 6), rng.integers(1, 12), rng.integers(30, 400)
    trained = rng.integers(1, 5, (leaves, classes))
    leaf, actual = rng.integers(leaves, size=rows), rng.integers(classes, size=rows)
    actual = np.where(rng.random(rows) < rng.random() / 2, trained.argmax(1)[leaf], actual)
    tested = np.zeros_like(trained)
    np.add.at(tested, (leaf, actual), 1)
    labels = trained.argmax(1)
    evaluation = Evaluation(
        tuple("abcde"[:classes]), labels.tolist(), trained.tolist(), tested.tolist(), source="file"
    )
    return evaluation, actual, labels[leaf], (trained / trained.sum(1, keepdims=True))[leaf]


@pytest.mark.parametrize("seed", range(25))
def test_metrics_equal_scikit_learns(seed):
    evaluation, actual, predicted, chances = random_case(seed)
    every = list(range(len(evaluation.classes)))
    assert evaluation.accuracy == pytest.approx(metrics.accuracy_score(actual, predicted))
    assert evaluation.balanced_accuracy == pytest.approx(
        metrics.balanced_accuracy_score(actual, predicted)
    )
    assert (evaluation.confusion == metrics.confusion_matrix(actual, predicted, labels=every)).all()
    ours = [(s.precision, s.recall, s.f1, s.rows) for s in evaluation.class_scores]
    theirs = metrics.precision_recall_fscore_support(
        actual, predicted, labels=every, zero_division=np.nan
    )
    np.testing.assert_allclose(np.array(ours, dtype=float).T, theirs)
    for index in np.unique(actual):
        ranking, is_class, chance = rank(evaluation, index), actual == index, chances[:, index]
        assert ranking.auc == pytest.approx(metrics.roc_auc_score(is_class, chance))
        curve = metrics.roc_curve(is_class, chance, drop_intermediate=False)
        np.testing.assert_allclose([ranking.false_alarms, ranking.recall], curve[:2])
        test = stats.mannwhitneyu(
            chance[is_class], chance[~is_class], False, "greater", method="asymptotic"
        )
        assert ranking.beats_chance == (test.pvalue < 0.025)


@pytest.mark.parametrize(("hits", "rows"), [(0, 5), (5, 5), (7, 10), (1398, 1761)])
def test_the_interval_is_wilsons(hits, rows):
    expected = stats.binomtest(hits, rows).proportion_ci(method="wilson")
    assert wilson_interval(hits, rows) == pytest.approx(tuple(expected))


def test_importance_equals_scikit_learns_on_its_own_tree():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(500, 4))
    y = (x @ [3, 2, 1, 0] + rng.normal(size=500) > 0).astype(int)
    model = DecisionTreeClassifier(criterion="entropy", max_depth=5, random_state=0).fit(x, y)
    theirs, nodes = model.tree_, []
    for i in range(theirs.node_count):
        counts = tuple((theirs.value[i, 0] * theirs.n_node_samples[i]).round().astype(int))
        children = (theirs.children_left[i], theirs.children_right[i])
        split = CutSplit(str(theirs.feature[i]), (theirs.threshold[i],), 0)
        nodes.append(make_node(i, counts, 0, *((split, children) if children[0] > 0 else ())))
    importance = column_importance(tree_of(*nodes))
    assert [importance.get(name, 0) for name in "0123"] == pytest.approx(model.feature_importances_)


def tree_of(*nodes, **settings):
    settings = Settings("y", ("x",), **settings)
    return Tree(settings=settings, classes=("no", "yes"), columns=(), nodes=nodes)


def stump(left_aside=(), right_aside=(), **settings):
    aside = tuple(a + b for a, b in zip(left_aside, right_aside, strict=True))
    root = make_node(0, (60, 40), 0, CutSplit("x", (1.0,), 0), (1, 2), aside)
    left, right = (
        make_node(1, (55, 5), 0, aside=left_aside),
        make_node(2, (5, 35), 1, aside=right_aside),
    )
    return tree_of(root, left, right, **settings)


@pytest.mark.parametrize(
    ("left", "right", "words", "beats"),
    [
        ((), (), "of its training rows", False),
        ((5, 1), (1, 3), "do not show that it beats", False),
        ((50, 10), (10, 30), "better than always guessing “no” (60.0%)", True),
        ((30, 20), (60, 5), "is right more often", False),
    ],
)
def test_a_gain_is_claimed_only_where_a_test_supports_it(left, right, words, beats):
    evaluation = stored_evaluation(stump(left, right))
    assert evaluation.beats_baseline == beats
    assert words in wording.accuracy_sentence(evaluation)


def test_gains_take_a_share_of_a_leaf_at_random():
    ranking = rank(stored_evaluation(stump((50, 10), (10, 30))), 1)
    assert ranking.gain_at(0.2) == pytest.approx(15 / 40)


def test_costs_are_set_beside_the_cheapest_guess():
    costs = {"yes": {"no": 5.0}}
    tree = stump((50, 10), (10, 30), costs=costs)
    assert stored_evaluation(tree).mean_costs(costs) == (0.6, 0.6)
    assert "0.600 a row" in wording.weighting_sentence(tree, stored_evaluation(tree))


def test_a_class_without_a_rule_is_named():
    tree = tree_of(make_node(0, (990, 10), 0))
    assert never_predicted(tree) == {"yes": 0.01}
    assert "never predicts “yes” (1.0%" in wording.rare_class_sentence(
        tree, stored_evaluation(tree)
    )
    assert [score.recall for score in stored_evaluation(tree).class_scores] == [1, 0]
    assert wording.rare_class_sentence(stump(), stored_evaluation(stump())) == ""


@pytest.mark.parametrize(
    ("left", "sentence"),
    [((900, 70), "“yes” is rare, and this tree finds only 30% of its rows."), ((900, 20), "")],
)
def test_a_rare_class_that_is_mostly_missed_is_named(left, sentence):
    tree = stump(left, (10, 30))
    assert wording.rare_class_sentence(tree, stored_evaluation(tree)) == sentence
