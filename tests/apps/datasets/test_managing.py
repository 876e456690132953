import pytest
from django.urls import reverse

from apps.accounts.access import Access
from apps.datasets.models import Dataset
from tests.datasets import make_dataset
from tests.trees import stored_tree

pytestmark = pytest.mark.django_db


def test_rename(owner, owner_client):
    url = reverse("datasets:rename", args=[make_dataset(owner).pk])
    owner_client.post(url, {"name": " <i>Quý 1</i> "})
    assert owner_client.post(url, {"name": " "}).status_code == 400
    assert Dataset.objects.get().name == "<i>Quý 1</i>"
    assert "<i>Quý" not in owner_client.get(reverse("datasets:list")).text


def test_deleting_removes_the_files_and_spares_the_trees(
    owner, owner_client, stored_files, django_capture_on_commit_callbacks
):
    dataset = make_dataset(owner)
    tree = stored_tree(owner, dataset, "MuaMáy")
    with django_capture_on_commit_callbacks(execute=True):
        owner_client.post(reverse("datasets:delete", args=[dataset.pk]))
    tree.refresh_from_db()
    assert (Dataset.objects.count(), stored_files(), tree.dataset_version) == (0, [], None)
    assert owner_client.get(tree.get_absolute_url()).status_code == 200


def test_only_the_owner_deletes(owner, teammate, teammate_client, outsider_client, owner_client):
    dataset = make_dataset(owner)
    dataset.share_with(teammate, Access.EDIT)
    url = reverse("datasets:delete", args=[dataset.pk])
    assert teammate_client.post(url).status_code == 403
    assert outsider_client.post(url).status_code == 404
    assert owner_client.get(url).status_code == 405
    assert Dataset.objects.exists()
