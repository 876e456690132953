import time
from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import call_command
from django.db.models import F

from apps.accounts.links import first_administrator, sign_in_link
from apps.accounts.models import SignInAttempt, User
from tests.conftest import PASSWORD, signed_in


def try_password(client, password, username="owner", address="127.0.0.1"):
    form = {"username": username, "password": password}
    return client.post("/account/sign-in/", form, REMOTE_ADDR=address)


def is_signed_in(client):
    return client.get("/jobs/").status_code == 200


@pytest.mark.parametrize("username", ["owner", "Owner", " OWNER "])
def test_right_password_signs_in(client, owner, username):
    try_password(client, PASSWORD, username)
    assert is_signed_in(client)


def test_wrong_password_keeps_the_name_and_does_not_say_whether_it_exists(client, owner):
    for username in ("owner", "nobody"):
        page = try_password(client, "wrong", username).text
        assert "do not match" in page and f'value="{username}"' in page
    assert not is_signed_in(client)


def test_five_wrong_passwords_close_the_door_for_a_while(client, owner):
    for _ in range(5):
        try_password(client, "wrong")
    assert "Too many wrong passwords" in try_password(client, PASSWORD, "OWNER").text
    assert not is_signed_in(client)

    SignInAttempt.objects.update(made=F("made") - timedelta(minutes=16))
    try_password(client, PASSWORD)
    assert is_signed_in(client)


def test_guesses_from_elsewhere_do_not_lock_the_person_out(client, owner):
    for _ in range(40):
        try_password(client, "wrong", address="127.0.0.66")
    try_password(client, PASSWORD)
    assert is_signed_in(client)


def test_guesses_spread_over_addresses_are_throttled_too(client, owner):
    for host in range(30):
        try_password(client, "wrong", address=f"127.0.1.{host}")
    assert "Too many wrong passwords" in try_password(client, PASSWORD).text


def test_right_passwords_are_never_throttled(client, owner):
    assert {try_password(client, PASSWORD).status_code for _ in range(8)} == {302}


def test_first_run_creates_one_owner_without_a_password(db):
    assert first_administrator() == first_administrator() == User.objects.get()
    assert not User.objects.get().has_usable_password()


def test_link_signs_in_until_it_expires(client, db, monkeypatch):
    link = sign_in_link(first_administrator(), "")
    over_an_hour_on = time.time() + 3700
    with monkeypatch.context() as later:
        later.setattr("time.time", lambda: over_an_hour_on)
        assert "no longer works" in client.get(link).text
    assert not is_signed_in(client)
    assert client.get(link).url == "/"
    assert is_signed_in(client)


@pytest.mark.parametrize("query", ["", "?sesame=", "?sesame=AAAA", "?sesame=Việt"])
def test_damaged_link_is_explained(client, db, query):
    assert client.get(f"/account/link/{query}").status_code == 403


def test_command_prints_a_link_for_a_named_user(client, teammate):
    call_command("signin_link", "teammate", url="", stdout=(printed := StringIO()))
    client.get(printed.getvalue().strip())
    assert client.get("/jobs/").context["user"] == teammate


def test_a_fragment_asked_for_after_sign_out_leads_back_to_its_page(client, db):
    headers = {"HX-Request": "true", "HX-Current-URL": "http://testserver/trees/4/"}
    assert client.get("/jobs/", headers=headers)["HX-Redirect"].endswith("?next=/trees/4/")


def test_changing_a_password_needs_the_old_one_and_signs_other_browsers_out(owner, owner_client):
    other_browser = signed_in(owner)
    new = {"new_password1": "a longer phrase", "new_password2": "a longer phrase"}
    assert owner_client.post("/account/password/", new).status_code == 200
    assert is_signed_in(other_browser)

    owner_client.post("/account/password/", new | {"old_password": PASSWORD})
    assert is_signed_in(owner_client)
    assert not is_signed_in(other_browser)
