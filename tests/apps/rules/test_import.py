import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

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
