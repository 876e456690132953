import pytest
from django.core.files.base import ContentFile

from apps.decisions.models import DecisionModel
from tests.decision_models import chain, decision, model_of


def test_results_follow_each_edit_and_undo(edit, stored):
    assert (
        "“Vàng”. Expected value: 220." in edit("set", target=5, field="payoff", value="1,000").text
    )
    assert "“Xe”. Expected value: 23.5." in edit("undo").text
    edit("redo")
    assert stored.summary["best"] == ["Vàng"]


def test_a_fault_is_kept_and_no_page_shows_a_result(edit, stored, owner_client):
    response = edit("set", target=2, field="payoff", value="forty")
    assert stored.model.nodes[2].payoff == "forty"
    assert 'class="node faulty" data-node="2"' in response.text
    for page in ("", "results/", "sensitivity/", "export/?table=options"):
        text = owner_client.get(f"/decisions/{stored.pk}/{page}", follow=True).text
        assert "“forty” is neither a number" in text
        assert "Expected value:" not in text
    assert b"forty" in owner_client.get(f"/decisions/{stored.pk}/export/").getvalue()


def test_criteria(edit, stored):
    edit("setting", field="criterion", value="utility")
    assert stored.evaluation is None
    assert (
        "Certainty equivalent: 109.38" in edit("setting", field="risk_tolerance", value="-100").text
    )
    assert "Worst case: −15" in edit("setting", field="criterion", value="worst_case").text
    assert "value: 10.9" in edit("setting", field="criterion", value="risk_adjusted").text


def test_a_named_value_is_shared_renamed_and_missed(edit, stored):
    edit("value", target=0, field="name", value="Bonus")
    edit("value", target=0, field="value", value="6,5")
    edit("set", target=1, field="payoff", value="bonus")
    edit("value", target=0, field="name", value="Thưởng")
    assert (stored.model.nodes[1].payoff, stored.evaluation.worth()) == ("Thưởng", 30)
    assert "neither a number nor a named value" in edit("delete-value", target=0).text


@pytest.mark.parametrize(
    ("action", "fields"),
    [
        ("set", {"target": 2, "field": "payoff", "value": "1", "revision": 0}),
        ("set", {"target": 2, "field": "label", "value": "x" * 1001}),
        ("set", {"target": 2, "field": "parent", "value": "2"}),
        ("set", {"target": 99, "field": "label", "value": "x"}),
        ("setting", {"field": "criterion", "value": "luck"}),
        ("kind", {"target": 0, "kind": "end"}),
        ("delete", {"target": 0}),
        ("paste", {"target": 1, "source": 2}),
        ("undo", {}),
    ],
)
def test_a_refused_edit_changes_nothing(edit, stored, action, fields):
    assert edit(action, **fields).status_code == 422
    assert stored.revision == 1


def test_a_viewer_reads_but_cannot_edit(edit, stored, teammate, teammate_client, outsider_client):
    stored.viewers.add(teammate)
    assert "readonly" in teammate_client.get(stored.get_absolute_url()).text
    assert edit("delete", teammate_client, target=1).status_code == 403
    assert edit("delete", outsider_client, target=1).status_code == 404
    assert stored.revision == 1


def test_returning_to_a_named_version(edit, stored, owner_client):
    url, before = f"/decisions/{stored.pk}/versions/", stored.model
    assert (
        "First" in owner_client.post(url, {"action": "name", "name": "First", "revision": 1}).text
    )
    edit("delete", target=1)
    owner_client.post(url, {"action": "restore", "version": stored.versions()[0].pk, "revision": 2})
    stored.refresh_from_db()
    assert stored.model == before


def test_users_text_stays_text(edit, stored, owner_client):
    for field in ("label", "name", "note"):
        edit("set", target=1, field=field, value='"><blink>\x00')
    for page in ("", "?node=1", "?node=2", "results/", "results/information/", "sensitivity/"):
        text = owner_client.get(f"/decisions/{stored.pk}/{page}").text
        assert "&lt;blink&gt;" in text
        assert "<blink>" not in text


@pytest.mark.parametrize(
    "model",
    [chain(1500), model_of(decision(*((f"o{i}", i) for i in range(6000))))],
    ids=["deep", "wide"],
)
def test_any_node_of_a_large_model_opens_on_a_small_page(owner, owner_client, model):
    url = DecisionModel.store(owner, "Large", model).get_absolute_url()
    for node in (0, 4321):
        text = owner_client.get(url, {"node": node}).text
        assert f'data-node="{node}"' in text
        assert len(text) < 250_000


def test_a_test_sent_twice_is_added_once(owner_client, stored):
    data = {
        "revision": 1,
        "name": "<b>",
        "result": ["Up", "Down"],
        "rate-5-0": "1",
        "rate-6-0": "0",
    }
    first, again = (owner_client.post(f"/decisions/{stored.pk}/nodes/4/test/", data) for _ in "12")
    stored.refresh_from_db()
    assert (first.status_code, again.status_code, stored.revision) == (302, 422, 2)
    assert 'value="&lt;b&gt;"' in again.text


def test_a_node_that_cannot_be_tested_leads_back_to_the_editor(owner_client, stored):
    page = owner_client.get(f"/decisions/{stored.pk}/nodes/2/test/", follow=True)
    assert "A test needs a chance" in page.text


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_an_exported_draft_opens_again(edit, stored, owner, owner_client, ending):
    edit("set", target=2, field="payoff", value="forty")
    query = {"table": "branches", "format": ending}
    sheet = owner_client.get(f"/decisions/{stored.pk}/export/", query).getvalue()
    owner_client.post("/decisions/upload/", {"file": ContentFile(sheet, f"Again.{ending}")})
    assert DecisionModel.objects.get(owner=owner, name="Again").model == stored.model
