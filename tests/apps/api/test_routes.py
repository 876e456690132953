import csv
import io
import json
from datetime import date

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from apps.jobs.models import Job
from apps.trees.models import StoredTree
from tests.datasets import make_dataset
from tests.trees import stored_tree
from treeweb import samples
from treeweb.engine.trees.document import load_tree

PURCHASES = (samples.FOLDER / "computer-purchase.csv").read_bytes()
SIZES = "Size,Buys\n" + "".join(f"{n},{'Yes' if n > 20 else 'No'}\n" for n in list(range(40)) * 2)


def upload(api, content, url="/api/v1/datasets", **fields):
    return api.post(url, {"file": SimpleUploadedFile("rows.csv", content), **fields})


def send(api, url, **body):
    return api.post(f"/api/v1/{url}", body, content_type="application/json")


@pytest.fixture
def sizes(owner):
    return stored_tree(owner, SIZES, "Buys", ["Size"])


def test_upload_profile_train_and_fetch_rules(api):
    started = upload(api, PURCHASES, name="Purchases")
    assert started.status_code == 202
    dataset = api.get(f"/api/v1/jobs/{started.json()['id']}").json()["result"]["dataset"]
    described = api.get(f"/api/v1/datasets/{dataset}").json()
    assert (described["name"], described["rows"], described["access"]) == ("Purchases", 14, "own")

    profile = api.get(f"/api/v1/datasets/{dataset}/profile", {"target": "MuaMáy"}).json()
    assert profile["entropy"] == 0.9403

    tree = send(api, "trees", dataset=dataset, target="muamáy", method="id3").json()["result"][
        "tree"
    ]
    summary = api.get(f"/api/v1/trees/{tree}").json()
    assert "SốCMND" in summary["left_out"] and summary["accuracy"] == 1
    assert [each["id"] for each in api.get("/api/v1/trees").json()["items"]] == [tree]
    rules = api.get(f"/api/v1/trees/{tree}/rules", {"format": "csv"}).getvalue().decode()
    assert len(rules.splitlines()) == 1 + summary["rules"]
    document = api.get(f"/api/v1/trees/{tree}/document").getvalue()
    assert load_tree(document) == StoredTree.objects.get().tree


def test_cases_and_a_file_get_the_same_predictions(api, sizes):
    cases = [{"Size": 3}, {"size": "33"}, {"Size": None}]
    answers = send(api, f"trees/{sizes.pk}/predict", cases=cases).json()
    assert [answer["prediction"] for answer in answers[:2]] == ["No", "Yes"]

    job = upload(api, b"Who,Size\na,3\nb,33\nc,\n", f"/api/v1/trees/{sizes.pk}/predict-file").json()
    rows = csv.DictReader(io.StringIO(api.get(job["download"]).getvalue().decode("utf-8-sig")))
    assert [(row["prediction"], int(row["rule"])) for row in rows] == [
        (answer["prediction"], answer["rule"]) for answer in answers
    ]


def test_a_bad_case_is_named(api, sizes):
    refused = send(api, f"trees/{sizes.pk}/predict", cases=[{"Size": 3}, {"Weight": 3}])
    assert refused.status_code == 400
    assert refused.json()["detail"].startswith("Case 2:") and "Size" in refused.json()["detail"]


@pytest.mark.parametrize(
    ("fields", "status", "words"),
    [
        ({"max_dept": 2}, 422, "max_dept"),
        ({"method": "magic"}, 422, "method"),
        ({"max_depth": -1}, 400, "max_depth"),
        ({"set_aside": 1}, 400, "set_aside"),
        ({"target": "Bought"}, 400, "Bought"),
        ({"columns": ["Weight"]}, 400, "Weight"),
        ({"steps": [{"type": "nonsense"}]}, 400, "steps"),
    ],
)
def test_a_bad_order_names_its_fault_and_starts_nothing(api, owner, fields, status, words):
    order = {"dataset": make_dataset(owner, SIZES).pk, "target": "Buys"} | fields
    jobs = Job.objects.count()
    refused = send(api, "trees", **order)
    assert refused.status_code == status and words in refused.json()["detail"]
    assert Job.objects.count() == jobs


def test_an_ambiguous_file_asks_and_takes_the_answer(api):
    dataset = upload(api, b"Price\tBuys\n1,250\tYes\n2,500\tNo\n").json()["result"]["dataset"]
    url = f"/api/v1/datasets/{dataset}"
    [question] = api.get(url).json()["questions"]
    assert api.get(f"{url}/profile").status_code == 400

    api.post(
        f"{url}/reading", {"options": json.dumps({question["option"]: question["answers"][0]})}
    )
    assert api.get(f"{url}/profile").json()["columns"][0]["type"] == "number"


@pytest.mark.parametrize(
    ("content", "counts"),
    [
        (b"region,sales\nNorth,10\nSouth,20\nEast,30\nWest,40\nOnline,100", [4]),
        (b"Ann,34\nBob,51\nCy,27\nDi,40", [3, 4]),
        (b"gene,n\nRr,1\nrr,5\nWW,2", [3]),
        (f"day,n\n25/12/{(date.today().year + 18) % 100},1".encode(), [1, 1]),
    ],
)
def test_a_question_takes_each_answer_that_it_offers(api, content, counts):
    url = f"/api/v1/datasets/{upload(api, content).json()['result']['dataset']}"
    [question] = api.get(url).json()["questions"]
    for answer, count in zip(question["answers"], counts, strict=True):
        api.post(f"{url}/reading", {"options": json.dumps({question["option"]: answer})})
        dataset = api.get(url).json()
        assert (dataset["rows"], dataset["questions"]) == (count, [])


def test_a_misspelt_reading_option_is_refused(api):
    assert "shet" in upload(api, PURCHASES, options='{"shet": "a"}').json()["detail"]


def test_an_unreadable_file_fails_its_job_and_keeps_nothing(api, stored_files):
    job = upload(api, b"").json()
    assert job["state"] == "failed" and "empty" in job["error"]
    assert stored_files() == []


def test_deleting_removes_every_file(api, sizes, stored_files, django_capture_on_commit_callbacks):
    upload(api, b"Size\n3\n", f"/api/v1/trees/{sizes.pk}/predict-file")
    with django_capture_on_commit_callbacks(execute=True):
        api.delete(f"/api/v1/datasets/{sizes.dataset_version.dataset_id}")
        assert send(api, f"trees/{sizes.pk}/predict", cases=[{"Size": 3}]).status_code == 200
        api.delete(f"/api/v1/trees/{sizes.pk}")
    assert stored_files() == []


@pytest.mark.parametrize(
    ("method", "path", "status"),
    [
        ("GET", "/api/v1/tree", 404),
        ("GET", "/api/v1/trees/seven", 404),
        ("POST", "/api/v1/datasets/", 404),
        ("GET", "/api/v2/trees", 404),
        ("PUT", "/api/v1/trees", 405),
    ],
)
def test_an_unknown_address_or_method_is_answered_in_json(api, method, path, status):
    response = api.generic(method, path)
    assert response.status_code == status and "address" in response.json()["detail"]
