from apps.accounts.access import Access
from tests.datasets import make_dataset
from tests.trees import stored_tree


def test_the_owner_of_a_tree_cannot_pass_on_anothers_dataset(
    owner, owner_client, teammate, outsider
):
    dataset = make_dataset(teammate, name="Payroll")
    dataset.share_with(owner, Access.EDIT)
    stored = stored_tree(owner, dataset)
    form = {"person": outsider.pk, "role": "edit"}
    page = owner_client.post(stored.share_url, form, follow=True).text
    assert "Ask teammate to share “Payroll”." in page and "with_source" not in page
    assert owner_client.post(stored.share_url, form | {"with_source": "on"}).status_code == 403
    assert not stored.rows_visible_to(outsider)

    dataset.share_with(owner, None)
    assert "Payroll”." not in owner_client.get(stored.share_url).text


def test_sharing_the_dataset_too_takes_no_access_away(owner, owner_client, teammate):
    stored = stored_tree(owner)
    stored.source.share_with(teammate, Access.EDIT)
    owner_client.post(stored.share_url, {"person": teammate.pk, "role": "edit", "with_source": 1})
    assert stored.dataset_for(teammate).access == Access.EDIT
