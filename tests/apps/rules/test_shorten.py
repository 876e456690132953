from apps.accounts.access import Access
from apps.rules import rule_sets
from apps.rules.models import ShortList
from treeweb.engine.i18n import message
from treeweb.engine.trees.editing.edits import prune

SHORT = {"set": "short"}


def test_both_sets_are_compared_and_the_one_on_view_is_named(owner_client, churn, url):
    response = owner_client.get(url("list", churn), SHORT)
    own, short = response.context["own"], response.context["short"]
    assert short.condition_count < own.condition_count / 2
    assert response.text.count("right on set-aside rows") == 2
    assert "This is the shortened list" in response.text
    assert "Otherwise, if" in response.text


def test_a_large_tree_is_shortened_by_a_job(owner_client, churn, url, monkeypatch):
    monkeypatch.setattr(rule_sets, "QUICK_RULES", 1)
    assert "Make the shortened list" in owner_client.get(url("list", churn), SHORT).text
    assert owner_client.get(url("export", churn), SHORT | {"format": "csv"}).status_code == 400
    owner_client.post(url("shorten", churn))
    assert owner_client.get(url("list", churn), SHORT).context["rule_set"].kind == "short"


def test_an_edit_outdates_the_list(owner_client, churn, url):
    owner_client.get(url("list", churn))
    churn.save_tree(churn.revision, prune(churn.tree, churn.tree.root.id), message("Pruned"))
    assert len(owner_client.get(url("list", churn), SHORT).context["lines"]) == 1


def test_a_reader_without_the_rows_sees_the_list_only_once_it_is_made(
    owner_client, teammate, teammate_client, churn, url
):
    churn.share_with(teammate, Access.VIEW)
    assert "not shared with you" in teammate_client.get(url("list", churn), SHORT).text
    teammate_client.post(url("shorten", churn))
    assert not ShortList.objects.exists()
    owner_client.get(url("list", churn))
    assert teammate_client.get(url("list", churn), SHORT).context["lines"]


def test_the_list_outlives_the_dataset(owner_client, churn, url):
    owner_client.get(url("list", churn))
    churn.dataset_version.dataset.delete()
    assert owner_client.get(url("list", churn), SHORT).context["lines"]
