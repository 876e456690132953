import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from apps.jobs.models import Job
from apps.rules import forms
from apps.trees.models import StoredTree


def upload(client, content):
    return client.post(
        reverse("rules:import"), {"file": SimpleUploadedFile("Đi lại.json", content)}
    )


def test_an_exported_tree_comes_back_the_same(owner_client, teammate, teammate_client, churn, url):
    upload(teammate_client, owner_client.get(url("export", churn), {"format": "json"}).getvalue())
    imported = StoredTree.objects.get(owner=teammate)
    assert (imported.name, imported.tree, imported.dataset_version) == ("Đi lại", churn.tree, None)
    assert teammate_client.get(url("list", imported)).context["lines"]
    assert "has no dataset" in teammate_client.get(url("list", imported), {"set": "short"}).text


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[:-20], "not a tree saved by TreeWeb"),
        (lambda text: text.replace('"children":[1,', '"children":[0,'), "out of place"),
    ],
)
def test_a_bad_file_is_explained_and_leaves_nothing(teammate_client, transport, damage, cause):
    response = upload(teammate_client, damage(transport.document).encode())
    assert cause in teammate_client.get(response.url).text
    assert StoredTree.objects.count() == 1


def test_a_file_past_the_limit_is_refused_unread(owner_client, monkeypatch):
    monkeypatch.setattr(forms, "LARGEST_TREE_MB", 1)
    assert "at most 1 MB" in upload(owner_client, b" " * (2**20 + 1)).text


SHORT_JSON = {"format": "json", "set": "short"}


@pytest.mark.parametrize("filters", [{}, {"predicts": 0}])
def test_a_shortened_list_comes_back_whole_with_its_names(
    owner_client, teammate_client, churn, url, filters
):
    named = {"name": "New and unhappy", "revision": churn.revision}
    owner_client.post(url("name", churn, 1) + "?set=short", named)
    rules = owner_client.get(url("list", churn)).context["short"].rules
    upload(teammate_client, owner_client.get(url("export", churn), SHORT_JSON | filters).getvalue())
    page = teammate_client.get(Job.objects.latest("created").result_url)
    assert page.context["rule_set"].rules == rules
    assert "New and unhappy" in page.text


@pytest.mark.parametrize(
    "damage",
    [
        {"label": 9},
        {"number": 2},
        {"counts": [1, 1]},
        {"aside": []},
        {"nodes": [10**6]},
        {"conditions": []},
        {"conditions": [{"column": "Nowhere"}]},
        {"conditions": [{"column": "Contract", "low": 3}]},
        {"conditions": [{"column": "Contract", "values": [3]}]},
        {"conditions": 1},
    ],
)
def test_a_list_that_does_not_fit_its_tree_is_refused(owner_client, churn, url, damage):
    document = json.loads(owner_client.get(url("export", churn), SHORT_JSON).getvalue())
    document["shortened_list"][0] |= damage
    response = upload(owner_client, json.dumps(document).encode())
    assert "does not fit its tree" in owner_client.get(response.url).text
    assert StoredTree.objects.count() == 1


def test_a_file_without_the_lists_counts_says_that_only_the_tree_came(owner_client, churn, url):
    document = json.loads(owner_client.get(url("export", churn), SHORT_JSON).getvalue())
    del document["shortened_list"]
    upload(owner_client, json.dumps(document).encode())
    page = owner_client.get(Job.objects.latest("created").result_url)
    assert "imported, but not its shortened list" in page.text
