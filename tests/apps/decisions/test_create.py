from django.core.files.uploadedfile import SimpleUploadedFile

from apps.decisions.models import DecisionModel
from treeweb.engine.decisions.examples import wildcatter


def upload(client, content, name="plans.csv", **options):
    data = {"file": SimpleUploadedFile(name, content), **options}
    return client.post("/decisions/upload/", data, follow=True)


def test_an_example_is_listed_with_its_result_for_its_owner_alone(owner_client, outsider_client):
    owner_client.post("/decisions/new/", {"example": "wildcatter"})
    assert DecisionModel.objects.get().model == wildcatter()
    assert "22.5" in owner_client.get("/decisions/").text
    assert "No decisions yet" in outsider_client.get("/decisions/").text


def test_the_example_sheet_and_an_export_can_be_opened_again(owner_client, stored):
    upload(owner_client, owner_client.get("/decisions/example.csv").getvalue())
    upload(owner_client, owner_client.get(f"/decisions/{stored.pk}/export/").getvalue(), "a.json")
    assert [found.model for found in DecisionModel.objects.all()] == [stored.model] * 3


def test_an_unused_column_is_pointed_out(owner_client, owner):
    upload(owner_client, b"option,probability,payoff,fee\nA,1,5,2\nB,1,4,0\n")
    assert "no part in the result: fee" in owner_client.get(owner.jobs.get().result_url).text


def test_ambiguous_numbers_are_refused_until_their_form_is_given(owner_client, owner):
    sheet = b'option,probability,payoff\nA,1,"1,500"\nB,1,"2,500"\n'
    upload(owner_client, sheet)
    assert "1,500" in owner.jobs.get().error
    assert not DecisionModel.objects.exists()
    upload(owner_client, sheet, decimal=".")
    assert DecisionModel.objects.get().evaluation.worth() == 2500


def test_a_copy_is_the_copiers_own(teammate_client, teammate, stored):
    stored.viewers.add(teammate)
    teammate_client.post(f"/decisions/{stored.pk}/duplicate/")
    assert DecisionModel.objects.get(owner=teammate).model == stored.model
