import pytest
from django.urls import reverse

from apps.accounts.access import Access
from apps.trees.models import StoredTree
from tests.trees import stored_tree

A_PERSON = "Nguyễn Văn An"


@pytest.mark.parametrize("access", [Access.VIEW, Access.EDIT])
def test_a_shared_tree_does_not_hand_over_its_rows(
    five_rules, ask, teammate, teammate_client, access
):
    five_rules.share_with(teammate, access)
    for panel in ("node", "draft", "working"):
        page = ask("studio", five_rules, teammate_client, panel=panel, column="ThuNhậpGĐ").text
        assert "not shared with you" in page
        assert not any(text in page for text in ("hx-post", "data-axis", "0.1022", "/profile/"))
    refused = [
        ask("rows", five_rules, teammate_client),
        ask("rows", five_rules, teammate_client, format="csv"),
        ask("suggestions", five_rules, teammate_client),
        ask("preview", five_rules, teammate_client, action="draft", column="ThuNhậpGĐ"),
        ask("edit", five_rules, teammate_client, action="grow-level"),
    ]
    assert all(response.status_code in (400, 403) for response in refused)

    five_rules.dataset_version.dataset.share_with(teammate, Access.VIEW)
    assert A_PERSON in ask("rows", five_rules, teammate_client).text
    pruned = ask("edit", five_rules, teammate_client, action="prune")
    assert pruned.status_code == (200 if access == Access.EDIT else 403)


def test_a_copy_is_independent_and_gives_no_rows(five_rules, ask, teammate, teammate_client):
    five_rules.share_with(teammate, Access.VIEW)
    ask("duplicate", five_rules, teammate_client, action="")
    copy = StoredTree.objects.get(owner=teammate)
    assert (copy.name, copy.document) == ("Copy of Tree for MuaMáy", five_rules.document)
    assert ask("rows", copy, teammate_client).status_code == 400


def test_a_tree_outlives_its_dataset(five_rules, ask):
    five_rules.dataset_version.dataset.delete()
    page = ask("studio", five_rules, panel="working").text
    assert "This tree has no dataset" in page
    assert "0.2467" in page
    assert ask("picture", five_rules).status_code == 200
    assert "has no rows" in ask("rows", five_rules).text


def test_the_list_shows_own_and_shared_trees_only(five_rules, teammate, teammate_client):
    url = reverse("trees:list")
    assert "No trees yet" in teammate_client.get(url).text
    five_rules.share_with(teammate, Access.VIEW)
    page = teammate_client.get(url).text
    assert "Shared by owner" in page
    assert five_rules.dataset_version.dataset.name not in page


def test_the_list_can_be_narrowed_to_a_dataset(owner, owner_client, five_rules):
    other = stored_tree(owner, "transport.csv", "Đi xe", method="id3")
    page = owner_client.get(
        reverse("trees:list"), {"dataset": other.dataset_version.dataset_id}
    ).text
    assert other.name in page
    assert five_rules.name not in page


def test_rename_and_delete(five_rules, ask, owner_client):
    assert ask("rename", five_rules, action="", name=" ").status_code == 400
    ask("rename", five_rules, action="", name="Buyers")
    assert five_rules.name == "Buyers"
    owner_client.post(reverse("trees:delete", args=[five_rules.pk]))
    assert not StoredTree.objects.exists()
