import pytest
from django.test import Client

from apps.accounts.links import first_administrator
from apps.accounts.models import User
from tests.conftest import signed_in


@pytest.fixture
def administrator(db):
    return signed_in(first_administrator())


def choose_password(link, password):
    browser = Client()
    form_url = browser.get(link).url
    answer = browser.post(form_url, {"new_password1": password, "new_password2": password})
    return browser, answer


def invite(administrator, username):
    return administrator.post("/account/people/", {"username": username}, follow=True)


def test_invitation_link_works_once(administrator):
    link = invite(administrator, "Lan").context["link"]
    browser, _ = choose_password(link, "a longer phrase")
    invited = browser.get("/jobs/").context["user"]
    assert (invited.username, invited.is_superuser) == ("lan", False)
    assert "no longer works" in Client().get(link).text
    assert "link" not in administrator.get("/account/people/").context


def test_weak_password_is_refused(administrator):
    _, answer = choose_password(invite(administrator, "lan").context["link"], "password")
    assert "too common" in answer.text
    assert not User.objects.get(username="lan").has_usable_password()


def test_a_name_is_taken_whatever_its_case(administrator, teammate):
    assert "already exists" in invite(administrator, "TeamMate").text


def test_reset_shuts_the_old_password_and_sessions_out(administrator, teammate, teammate_client):
    page = administrator.post(f"/account/people/{teammate.pk}/reset/", follow=True)
    assert teammate_client.get("/jobs/").status_code == 302
    browser, _ = choose_password(page.context["link"], "a longer phrase")
    assert browser.get("/jobs/").context["user"] == teammate


def test_switching_an_account_off_ends_its_sessions(administrator, teammate, teammate_client):
    administrator.post(f"/account/people/{teammate.pk}/deactivate/")
    assert teammate_client.get("/jobs/").status_code == 302


def test_a_promoted_person_can_invite(administrator, teammate, teammate_client):
    assert invite(teammate_client, "lan").status_code == 403
    administrator.post(f"/account/people/{teammate.pk}/promote/")
    assert invite(teammate_client, "lan").context["linked"].username == "lan"


def test_the_last_administrator_cannot_be_lost(administrator):
    own_key = first_administrator().pk
    for change in ("demote", "deactivate", "reset"):
        assert administrator.post(f"/account/people/{own_key}/{change}/").status_code == 404


def test_a_link_is_shown_only_to_who_made_it_and_ends_with_the_account(administrator):
    address = administrator.post("/account/people/", {"username": "lan"}).url
    assert "link" in administrator.get(address).context
    assert "link" not in signed_in(User.objects.create_superuser("other")).get(address).context
    for change in ("deactivate", "activate"):
        administrator.post(f"/account/people/{User.objects.get(username='lan').pk}/{change}/")
        assert "link" not in administrator.get(address).context
