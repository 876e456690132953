"""The regressor, and what it shares with the classifier."""

import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import estimator_checks_generator

from treeweb.engine import TreeClassifier, TreeRegressor
from treeweb.engine.errors import InputError
from treeweb.engine.tables.frames import table_of
from treeweb.engine.trees.document import dump_tree, load_tree
from treeweb.engine.trees.prediction import leaf_positions

ESTIMATORS = [TreeClassifier, TreeRegressor]
# The array API check needs an environment variable, and says nothing about trees.
CHECKS = [
    check
    for estimator in ESTIMATORS
    for method in ("auto", "cart")
    for check in estimator_checks_generator(estimator(method))
    if "array_api" not in repr(check[1])
]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("estimator", "check"), CHECKS)
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


def houses(rows=600):
    random = np.random.default_rng(0)
    area, town = random.uniform(30, 200, rows), random.choice(["Huế", "Hà Nội", None], rows)
    frame = pd.DataFrame({"area": area, "noise": random.random(rows), "town": town})
    price = 1e9 * (area > 100) + 3e9 * (town == "Hà Nội") + random.normal(2e9, 4e8, rows)
    return frame, pd.Series(price, name="price")


def target_for(estimator, price):
    return price if estimator is TreeRegressor else price > 3e9


@pytest.mark.parametrize("method", ["auto", "cart", "chaid"])
@pytest.mark.parametrize("weights", [None, [1, 2, 0], [0.5, 2, 1]])
def test_the_regressor_and_its_stored_tree_agree(method, weights):
    frame, price = houses()
    model = TreeRegressor(method).fit(frame, price, weights and np.resize(weights, len(frame)))
    tree = load_tree(dump_tree(model.tree_))
    stored = [tree.target.value(tree.nodes[at]) for at in leaf_positions(tree, table_of(frame))]
    assert model.predict(frame) == pytest.approx(stored, rel=1e-11)
    assert model.score(frame, price) > 0.85 and all(leaf.quantiles for leaf in tree.leaves)
    area, noise, town = model.feature_importances_
    assert town > area > 0.05 > noise and town + area + noise == pytest.approx(1)


def test_a_date_is_predicted_as_a_date():
    days = pd.to_datetime(["2024-01-01", "2024-01-03", "2025-06-01"])
    model = TreeRegressor("cart", prune=False).fit([["a"], ["a"], ["b"]], days)
    assert list(model.predict([["a"], ["b"]])) == list(pd.to_datetime(["2024-01-02", "2025-06-01"]))


def test_the_regressor_refuses_text_and_methods_that_need_classes():
    frame, price = houses()
    with pytest.raises(InputError, match="holds text"):
        TreeRegressor().fit(frame[["area"]], frame["town"])
    with pytest.raises(InputError, match="c45 needs classes"):
        TreeRegressor("c45").fit(frame, price)


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_whole_weights_count_cases_and_others_are_sampling_weights(estimator):
    frame, price = houses()

    def smallest_leaf(weight, **options):
        model = estimator("cart", prune=False, min_samples_leaf=30, **options)
        model.fit(frame, target_for(estimator, price), np.full(len(frame), weight))
        assert not model.left_out_
        return min(leaf.rows for leaf in model.tree_.leaves)

    assert smallest_leaf(10) == 3
    assert smallest_leaf(10.5) == smallest_leaf(10, weight_kind="sampling") == 30


@pytest.mark.parametrize("estimator", ESTIMATORS)
@pytest.mark.parametrize("weight", [-1, np.nan, "many"])
def test_a_bad_weight_names_its_row(estimator, weight):
    with pytest.raises(InputError, match=r"sample_weight.*row 2"):
        estimator().fit([[1], [2], [3]], [0, 1, 1], [1, weight, 1])


@pytest.mark.parametrize("method", ["auto", "cart"])
def test_groups_keep_the_regressor_from_learning_people_by_heart(method):
    random, person = np.random.default_rng(1), np.repeat(np.arange(80), 10)
    X, y = random.random((80, 3))[person], random.normal(size=80)[person] + random.random(800) / 2
    assert TreeRegressor(method).fit(X, y).get_n_leaves() > 20
    assert TreeRegressor(method).fit(X, y, groups=person).get_n_leaves() <= 2
