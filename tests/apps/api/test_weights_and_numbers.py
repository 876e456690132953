import pytest

from apps.trees.models import StoredTree
from tests.datasets import make_dataset
from tests.tables import COUNTS, flats


@pytest.fixture
def train(api, owner):
    def run(source, target, **more):
        order = {"dataset": make_dataset(owner, source).pk, "target": target, **more}
        answer = api.post("/api/v1/trees", order, content_type="application/json").json()
        if "detail" in answer:
            return answer["detail"]
        return api.get(f"/api/v1/trees/{answer['result']['tree']}").json()

    return run


def test_a_price_is_predicted_as_a_number(api, train):
    tree = train(flats(), "Price", amounts=["fee"], averages=["Area"])
    assert (tree["aim"], tree["accuracy"], tree["amounts"]) == ("number", None, ["Fee"])
    assert tree["r2"] > 0.85 and tree["error"] < tree["baseline_error"] / 2
    changed = api.patch(f"/api/v1/trees/{tree['id']}", {}, content_type="application/json")
    assert "train a new tree" in changed.json()["detail"]


def test_a_textbook_method_needs_bands(train):
    assert "needs classes" in train(flats(), "Price", method="c45")
    assert len(train(flats(), "Price", method="c45", band=True)["classes"]) == 3
    assert train(flats(), "Price", method="c45", band=[1e5])["classes"][0] == "under 100000"


def test_a_table_of_counts_is_refused_until_its_weight_is_settled(api, owner, train):
    assert "“Freq” says how many cases" in train(COUNTS, "Left")
    assert "Freq" in train(COUNTS, "Left", weight="")["columns"]
    tree = train(COUNTS, "Left", weight="freq", method="chaid", alpha_split=0.01)
    assert (tree["weight"], tree["measured_on"]) == ("Freq", "set-aside")
    assert tree["left_out"] == {"Freq": "It says how many cases each row stands for."}

    url = f"/api/v1/datasets/{make_dataset(owner, COUNTS).pk}/profile?target=Left"
    assert api.get(url).status_code == 400
    assert api.get(f"{url}&weight=").json()["entropy"] == 1
    assert api.get(f"{url}&weight=Freq").json()["cases"] == 1000


@pytest.mark.parametrize(
    ("test_rows", "rows"),
    [
        ({"column": "Sold", "values": ["2025-03"]}, 50),
        ({"column": "Sold", "from": "2025-Q3"}, 300),
        ({"column": "district", "values": ["edge", "Centre"]}, 400),
    ],
)
def test_test_rows_are_chosen_by_a_column(train, test_rows, rows):
    train(flats(), "Price", method="cart", test_rows=test_rows)
    assert StoredTree.objects.get().tree.root.aside_rows == rows


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"test_rows": {"column": "Sold"}}, "either values or from"),
        (
            {"test_rows": {"column": "Sold", "from": "2025-03"}, "set_aside": 0.2},
            "either set_aside",
        ),
        ({"test_rows": {"column": "District", "values": ["Egde"]}}, "no value “Egde”"),
        ({"test_rows": {"column": "Price", "from": 1e5}}, "by the column to predict"),
        ({"amounts": ["District"]}, "has no total"),
        ({"true_rate": 0.1}, "no outcome, true rate"),
        ({"weight": "District"}, "is “Edge” in row 2"),
    ],
)
def test_what_cannot_work_is_refused_before_a_job_starts(train, options, cause):
    assert cause in train(flats(), "Price", **options)


def test_a_case_gets_the_mean_and_its_range(api, train):
    tree = train(flats(), "Price", columns=["District"], method="cart")
    order = {"cases": [{"District": "Centre"}]}
    address = f"/api/v1/trees/{tree['id']}/predict"
    (answer,) = api.post(address, order, content_type="application/json").json()
    assert set(answer) == {"prediction", "low", "high", "rule", "segment", "sentence", "notes"}
    assert answer["low"] < answer["prediction"] < answer["high"]
    assert f"averages ${answer['prediction']:,.0f} where" in answer["sentence"]
