import json

from django.test import Client

from apps.api.models import Token
from apps.trees.models import StoredTree
from tests.quality import newest_tree, quality_url


def words(stored):
    tree = StoredTree.objects.get(pk=stored.pk).tree
    return tree.title, tree.conclusion


def test_the_dialog_saves_the_words_and_then_names_the_download(owner_client, transport, url):
    typed = {"title": " Ai đi  xe buýt ", "conclusion": "Add\r\nbuses.", "format": "pdf", "q": "a"}
    response = owner_client.post(url("words", transport), typed)
    assert words(transport) == ("Ai đi xe buýt", "Add\nbuses.")
    event = json.loads(response["HX-Trigger"])["export-ready"]
    assert event["url"] == url("export", transport) + "?format=pdf&q=a"
    assert 'name="was_title" value="Ai đi xe buýt"' in response.text


def test_saving_is_one_step_that_can_be_undone(owner_client, transport, url):
    for _twice in range(2):
        response = owner_client.post(url("words", transport), {"title": "Buses", "save": ""})
        assert "HX-Trigger" not in response
    stored = StoredTree.objects.get(pk=transport.pk)
    stored.undo(stored.revision)
    assert words(transport) == ("", "")
    assert not stored.hand_edited


def test_a_second_tab_loses_nothing(owner_client, transport, url):
    owner_client.post(url("words", transport), {"title": "First", "conclusion": "Call."})
    assert owner_client.post(url("words", transport), {"format": "csv"}).status_code == 200
    clash = owner_client.post(url("words", transport), {"title": "Second"})
    assert clash.status_code == 422 and 'value="First / Second"' in clash.text
    assert words(transport) == ("First", "Call.")


def test_too_long_a_text_is_refused_and_kept_in_the_form(owner_client, transport, url):
    response = owner_client.post(url("words", transport), {"conclusion": "x" * 601})
    assert response.status_code == 422
    assert "at most 600 characters" in response.text and "x" * 601 in response.text


def test_the_api_changes_only_what_it_names_and_retraining_keeps_it(owner, owner_client, churn):
    api = Client(headers={"Authorization": f"Bearer {Token.issue(owner, 'tests')}"})
    for change in ({"title": "Who leaves"}, {"conclusion": "Call them."}):
        answer = api.patch(f"/api/v1/trees/{churn.pk}/words", change, "application/json")
    assert answer.json() == {"title": "Who leaves", "conclusion": "Call them."}
    owner_client.post(quality_url(churn, "resize"), {"rules": 2})
    assert newest_tree() != churn
    assert words(newest_tree()) == ("Who leaves", "Call them.")
