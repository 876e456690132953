import pickle
from datetime import timedelta
from importlib.resources import files

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV

from tests.engine.splits.random_tables import random_sample
from treeweb.engine import TreeClassifier, read_table
from treeweb.engine.errors import InputError
from treeweb.engine.trees.document import dump_tree, load_tree
from treeweb.engine.trees.prediction import predict_classes


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    plan, age = rng.choice(["Basic", "Full", None], 400), rng.integers(18, 80, 400)
    left = np.where((plan == "Basic") & (age < 40), "Yes", "No")
    return pd.DataFrame({"customer_id": range(1, 401), "plan": plan, "age": age, "left": left})


def fitted(frame, **options):
    return TreeClassifier(**options).fit(frame.drop(columns="left"), frame["left"])


def test_text_and_blanks_are_taken_as_they_are_and_advice_applies(frame):
    model = fitted(frame)
    assert (model.predict(frame) == frame["left"]).all()
    assert (model.get_n_leaves(), list(model.left_out_)) == (3, ["customer_id"])


def test_a_column_that_is_used_against_advice_is_doubted_as_on_the_pages(frame):
    assert fitted(frame).doubts_ == {}
    model = fitted(frame, columns=["customer_id", "age"])
    assert list(model.doubts_) == list(model.tree_.doubts) == ["customer_id"]
    assert model.doubts_["customer_id"] == fitted(frame).left_out_["customer_id"]


def test_new_rows_match_by_name_and_spelling_and_a_missing_column_is_named(frame):
    model = fitted(frame)
    rows = pd.DataFrame({"AGE": [20, 20, 70], "Plan": ["basic ", "Gold", "Basic"]})
    assert model.predict(rows).tolist() == ["Yes", "No", "No"]
    with pytest.raises(InputError, match="“age”"):
        model.predict(rows[["Plan"]])


@pytest.mark.parametrize("method", ["id3", "threshold-id3", "c45", "cart", "auto"])
def test_the_model_and_its_stored_tree_agree_on_new_rows(method):
    old, new = random_sample(0, 60, 3, blanks=0.1), random_sample(1, 500, 3, blanks=0.2)
    frame = old.table.to_pandas()
    model = TreeClassifier(method, prune=False, columns=list(old.columns))
    model = pickle.loads(pickle.dumps(model.fit(frame.drop(columns="class"), frame["class"])))
    tree, predicted = load_tree(dump_tree(model.tree_)), model.predict(new.table.to_pandas())
    assert predicted.tolist() == [tree.classes[i] for i in predict_classes(tree, new.table)]
    assert (
        model.classes_[model.predict_proba(new.table.to_pandas()).argmax(axis=1)] == predicted
    ).all()


def test_classes_keep_their_type_and_order():
    model = TreeClassifier("id3").fit([["a"], ["b"], ["c"]], [10, 2, 1])
    assert model.classes_.tolist() == [1, 2, 10]
    assert model.predict_proba([["a"]]).tolist() == [[0, 0, 1]]


def test_durations_given_as_objects_are_classes_too():
    x, y = [[0], [1]] * 10, pd.Series([timedelta(1), timedelta(2)] * 10, dtype=object)
    assert TreeClassifier("cart").fit(x, y).predict(x).tolist() == y.tolist()


def test_it_works_in_a_grid_search(frame):
    search = GridSearchCV(TreeClassifier("cart"), {"max_depth": np.arange(1, 3)}, cv=3)
    assert search.fit(frame.drop(columns="left"), frame["left"]).best_params_ == {"max_depth": 2}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"method": "c50"}, "method"),
        ({"min_samples_leaf": 0}, "min_samples_leaf"),
        ({"class_weight": {"Maybe": 2}}, "Maybe"),
    ],
)
def test_a_bad_parameter_is_named(frame, options, cause):
    with pytest.raises(InputError, match=cause):
        fitted(frame, **options)


DAYS = pd.Series(np.arange(120) % 30)
MOMENTS = pd.to_datetime(DAYS, unit="D")
DTYPES = {
    "nullable": DAYS.astype("Int64"),
    "arrow": DAYS.astype("int64[pyarrow]"),
    "boolean": (DAYS > 14).astype("boolean"),
    "categorical": DAYS.astype("category"),
    "bands": pd.cut(DAYS, 6),
    "datetime": MOMENTS.dt.tz_localize("Asia/Ho_Chi_Minh"),
    "zones": pd.Series([m.tz_localize(f"Etc/GMT-{m.day % 2}") for m in MOMENTS]),
    "date": MOMENTS.dt.date,
    "period": MOMENTS.dt.to_period("D"),
    "timedelta": pd.to_timedelta(DAYS, unit="D"),
    "mixed": pd.Series([day if day % 2 else f"{day}.0" for day in DAYS]),
}


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_dtype_learns_and_survives_cloning_and_pickling(dtype):
    frame = pd.DataFrame({"x": DTYPES[dtype].mask(DAYS == 29)})
    y = np.where(DAYS > 14, "late", "early")
    model = pickle.loads(pickle.dumps(clone(TreeClassifier("cart")).fit(frame, y)))
    assert (model.get_n_leaves(), model.score(frame, y)) == (2, 1)
    assert model.predict(frame[20:21]).tolist() == ["late"]


@pytest.mark.parametrize("values", [[False, True], [3, 7], pd.to_datetime(["2024", "2025"])])
def test_classes_given_as_objects_come_back_in_their_own_type(values):
    y = pd.Series([values[0], values[1]], dtype=object)
    predicted = TreeClassifier("id3").fit([["a"], ["b"]], y).predict([["a"], ["b"]])
    np.testing.assert_array_equal(predicted, np.asarray(values), strict=True)


def test_a_row_counts_as_often_as_its_weight():
    X, y = [["a"], ["a"], ["b"]], ["no", "yes", "no"]
    model = TreeClassifier("id3").fit(X, y, sample_weight=[1, 3, 2])
    assert model.predict_proba([["a"]])[0] == pytest.approx([0.25, 0.75])


@pytest.mark.parametrize("costs", [{"yse": {"no": 3}}, {"yes": {"noo": 3}}])
def test_a_misspelt_class_in_the_costs_is_refused(costs):
    with pytest.raises(InputError, match="Its classes are: no, yes"):
        TreeClassifier(costs=costs).fit([["a"], ["b"]], ["no", "yes"])


@pytest.mark.parametrize(
    ("options", "outcome"), [({}, 1), ({"outcome": 0}, 0), ({"aim": "classes"}, None)]
)
def test_the_outcome_is_a_value_of_the_target(frame, options, outcome):
    model = TreeClassifier(**options).fit(frame[["plan", "age"]], (frame["left"] == "Yes") * 1)
    assert model.outcome_ == outcome
    assert model.tree_.target.outcome == (None if outcome is None else str(outcome))


@pytest.mark.parametrize("aim", ["rates", "classes"])
@pytest.mark.parametrize("options", [{"costs": {"Yes": {"No": 4}}}, {"class_weight": "balanced"}])
def test_costs_move_predictions_but_not_shares(aim, options):
    churn = read_table(files("treeweb") / "samples" / "churn.csv").to_pandas()
    model = TreeClassifier(aim=aim, **options).fit(churn.drop(columns="Left"), churn["Left"])
    assert model.predict_proba(churn)[:, 1].mean() == pytest.approx(0.235, abs=0.0005)
    assert (model.predict(churn) == "Yes").mean() > 0.25
