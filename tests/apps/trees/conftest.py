import pytest
from django.urls import reverse

from tests.trees import stored_tree


@pytest.fixture
def five_rules(owner):
    return stored_tree(owner, method="threshold-id3")


@pytest.fixture
def churn_root(owner):
    return stored_tree(owner, "churn.csv", "Left", by_hand=True, set_aside=0.25)


@pytest.fixture
def ask(owner_client):
    """ask("rows", stored, node=3) gets a page of the tree; with `action` it posts."""

    def request(route, stored, client=owner_client, htmx=False, **data):
        url, headers = (
            reverse(f"trees:{route}", args=[stored.pk]),
            {"HX-Request": "true"} if htmx else {},
        )
        if "action" not in data:
            return client.get(url, data, headers=headers)
        response = client.post(
            url, {"revision": stored.revision, "node": 0, **data}, headers=headers
        )
        stored.refresh_from_db()
        return response

    return request
