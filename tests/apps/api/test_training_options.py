from pathlib import Path

import pytest

from apps.trees.models import StoredTree
from tests.datasets import make_dataset

PATIENTS = Path(__file__).parents[2] / "faults" / "patients.csv"


@pytest.fixture
def order(api, owner):
    fields = {"dataset": make_dataset(owner, PATIENTS).pk, "target": "outcome", "method": "c45"}
    return lambda **more: api.post("/api/v1/trees", fields | more, content_type="application/json")


@pytest.mark.parametrize(
    ("options", "group"),
    [
        ({}, "Patient ID"),
        ({"columns": ["age", "weight"]}, "Patient ID"),
        ({"group": "Height"}, "height"),
        ({"group": ""}, None),
    ],
)
def test_the_group_is_found_named_or_cleared(api, order, options, group):
    tree = api.get(f"/api/v1/trees/{order(**options).json()['result']['tree']}").json()
    assert tree["group"] == group
    assert (tree["accuracy"] > 0.9) == (group is None)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"costs": {"Ill": {"well": 3}}}, "no class “Ill”"),
        ({"costs": {"ill": {"wel": 3}}}, "no class “wel”"),
        ({"class_weight": {"ill": 1, "well": 1, "dead": 5}}, "no class “dead”"),
        ({"group": "Doctor"}, "no column “Doctor”"),
    ],
)
def test_a_name_that_the_table_lacks_is_refused(order, options, cause):
    response = order(**options)
    assert response.status_code == 400
    assert cause in str(response.json())
    assert not StoredTree.objects.exists()


def test_formulas_add_columns_that_the_order_can_name(order):
    assert "no column “hight”" in str(order(formulas=["bmi = weight / hight^2"]).json())
    order(formulas=["BMI = weight / (height / 100)^2"], columns=["bmi"])
    assert StoredTree.objects.get().tree.settings.columns == ("BMI",)


def test_labels_are_given_at_training_and_changed_afterwards(api, order):
    labels = {"outcome": {"label": "Health", "values": {"ill": "Unwell"}}}
    url = f"/api/v1/trees/{order(labels=labels).json()['result']['tree']}"
    more = {"age": {"label": "Years", "values": {}}}
    assert api.patch(f"{url}/labels", more, content_type="application/json").json() == labels | more
    assert "ill" in api.get(url).json()["classes"]
    twin = {"age": {"label": "health"}}
    assert api.patch(f"{url}/labels", twin, content_type="application/json").status_code == 400
