import pytest
from django.test import Client

from apps.accounts.forms import ChoosePasswordForm
from apps.accounts.links import first_administrator, password_link, sign_in_link
from apps.accounts.models import User
from apps.api.models import Token
from tests.conftest import PASSWORD, signed_in

NEW_PASSWORD = {"new_password1": "a longer phrase", "new_password2": "a longer phrase"}


@pytest.fixture
def switch(teammate):
    administrator = signed_in(first_administrator())

    def switch(change):
        administrator.post(f"/account/people/{teammate.pk}/{change}/")
        teammate.refresh_from_db()

    return switch


def ways_in(user):
    """Makes one of each. Call the result for the names of those that still work."""
    browser, secret = signed_in(user), Token.issue(user, "script")
    invitation, link = password_link(user, ""), sign_in_link(user, "")
    half_way = Client()
    open_form = half_way.get(invitation).url

    def working():
        token = Client(headers={"Authorization": f"Bearer {secret}"})
        works = {
            "session": browser.get("/jobs/").status_code == 200,
            "token": token.get("/api/v1/trees").status_code == 200,
            "invitation": Client().get(invitation, follow=True).context["validlink"],
            "opened invitation": half_way.get(open_form).context["validlink"],
            "link": Client().get(link).status_code == 302,
        }
        return {name for name in works if works[name]}

    return working


def test_switching_off_ends_every_way_in(teammate, switch):
    working = ways_in(teammate)
    switch("deactivate")
    assert working() == set()


@pytest.mark.parametrize("times", [1, 2])
def test_switching_on_brings_none_back(teammate, switch, times):
    for _ in range(times):
        working = ways_in(teammate)
        switch("deactivate")
        switch("activate")
    assert working() == set()


def test_nor_for_an_account_that_an_earlier_release_switched_off(teammate, switch):
    working = ways_in(teammate)
    User.objects.filter(pk=teammate.pk).update(is_active=False)
    assert not Client().get(password_link(teammate, ""), follow=True).context["validlink"]
    switch("activate")
    assert working() == set()


def test_the_password_and_new_ways_in_work_after_switching_on(client, teammate, switch):
    switch("deactivate")
    switch("activate")
    client.post("/account/sign-in/", {"username": "teammate", "password": PASSWORD})
    working = ways_in(teammate)
    # As from a second tab that still shows the account as off.
    switch("activate")
    assert client.get("/jobs/").status_code == 200
    assert working() == {"session", "token", "invitation", "opened invitation", "link"}


def test_a_password_that_is_being_saved_does_not_undo_switching_off(teammate, switch):
    form = ChoosePasswordForm(User.objects.get(pk=teammate.pk), NEW_PASSWORD)
    assert form.is_valid()
    switch("deactivate")
    form.save()
    teammate.refresh_from_db()
    assert not teammate.is_active and teammate.check_password(PASSWORD)
