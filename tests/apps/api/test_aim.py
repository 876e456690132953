import pytest
from django.urls import reverse
from msgspec.structs import replace

from apps.quality.tasks import start_retraining
from apps.scoring.models import fingerprint
from apps.trees.models import StoredTree
from tests.datasets import make_dataset

CASE = {"plan": "b"}


@pytest.fixture
def send(api):
    return lambda verb, path, **fields: getattr(api, verb)(
        f"/api/v1/{path}", fields, content_type="application/json"
    )


@pytest.fixture
def tree(send, owner):
    """Of plan a 10% left, and of plan b 40%."""
    rows = ["a,yes"] * 10 + ["a,no"] * 90 + ["b,yes"] * 40 + ["b,no"] * 60
    dataset = make_dataset(owner, "\n".join(["plan,left", *rows])).pk
    job = send("post", "trees", dataset=dataset, target="left", method="id3", aim="rates").json()
    return job["result"]["tree"]


def test_the_outcome_is_changed_without_training(send, tree):
    def answer():
        [found] = send("post", f"trees/{tree}/predict", cases=[CASE]).json()
        return found["prediction"], found.get("chance", "absent"), found.get("segment", "absent")

    before = StoredTree.objects.get().tree
    assert answer() == ("no", 0.4, "Segment 2")
    changed = send("patch", f"trees/{tree}", outcome="no").json()
    assert (changed["aim"], changed["outcome"]) == ("rates", "no")
    assert answer() == ("no", 0.6, "Segment 2")
    assert fingerprint(StoredTree.objects.get().tree) != fingerprint(before)
    changed = send("patch", f"trees/{tree}", aim="classes").json()
    assert (changed["aim"], changed["outcome"], changed["rules"]) == ("classes", None, 1)
    assert answer() == ("no", "absent", "absent")
    assert send("patch", f"trees/{tree}", aim="rates").json()["outcome"] == "yes"
    assert StoredTree.objects.get().tree == before


def test_a_misspelt_outcome_is_refused(send, tree):
    dataset = StoredTree.objects.get().source.pk
    for response in (
        send("patch", f"trees/{tree}", outcome="yse"),
        send("post", "trees", dataset=dataset, target="left", outcome="yse"),
    ):
        assert response.status_code == 400
        assert "no class “yse”" in response.json()["detail"]


def test_the_page_for_one_case_gives_the_chance(owner_client, tree):
    url = reverse("scoring:predict", args=[tree])
    [field] = owner_client.get(url).context["form"]
    page = owner_client.get(url, {"case": "", field.name: "b"}).text
    assert "Chance of “yes”" in page and "40 of 100 training rows are “yes”" in page


@pytest.mark.parametrize(("change", "outcome"), [("classes", None), ("rates", "yes")])
def test_training_again_keeps_the_aim(send, tree, owner, change, outcome):
    send("patch", f"trees/{tree}", aim=change)
    stored = StoredTree.objects.get()
    start_retraining(owner, stored, replace(stored.tree.settings, method="auto"), "Again")
    assert StoredTree.objects.get(name="Again").tree.target.outcome == outcome
