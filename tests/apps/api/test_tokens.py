import pytest
from django.core import serializers
from django.test import Client

from apps.accounts.models import User
from apps.api.models import Token
from tests.conftest import signed_in


def status_with(secret):
    return Client().get("/api/v1/trees", headers={"Authorization": f"Bearer {secret}"}).status_code


def test_a_token_is_shown_once_stored_hashed_and_can_be_revoked(owner_client):
    secret = owner_client.post("/account/tokens/", {"name": "nightly"}).context["secret"]
    assert status_with(secret) == 200
    assert secret not in owner_client.get("/account/tokens/").text
    assert secret[3:] not in serializers.serialize("json", Token.objects.all())
    assert status_with(Token.objects.get().digest) == 401

    owner_client.post(f"/account/tokens/{Token.objects.get().pk}/revoke/")
    assert status_with(secret) == 401


def test_a_session_is_no_token(owner_client):
    assert owner_client.get("/api/v1/trees").status_code == 401


def test_a_token_opens_no_page(api):
    assert api.get("/account/tokens/").status_code == 302


@pytest.mark.parametrize("changes", [["reset"], ["deactivate", "activate"]])
def test_tokens_end_for_good_with_the_account_and_with_a_password_reset(owner, changes):
    secret = Token.issue(owner, "nightly")
    administrator = signed_in(User.objects.create_superuser("administrator"))
    for change in changes:
        administrator.post(f"/account/people/{owner.pk}/{change}/")
        assert status_with(secret) == 401
