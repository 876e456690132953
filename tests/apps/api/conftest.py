import pytest
from django.test import Client

from apps.api.models import Token


@pytest.fixture
def api(owner):
    """A script with the owner's token and no cookies."""
    headers = {"Authorization": f"Bearer {Token.issue(owner, 'tests')}"}
    return Client(headers=headers, enforce_csrf_checks=True)
