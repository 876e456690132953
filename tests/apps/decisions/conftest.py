import pytest

from apps.decisions.models import DecisionModel
from treeweb.engine.decisions.examples import investment


@pytest.fixture
def stored(owner):
    return DecisionModel.store(owner, "Money", investment())


@pytest.fixture
def edit(owner_client, stored):
    """Post an edit from the latest revision, and reload the model."""

    def post(action, client=owner_client, **fields):
        data = {"action": action, "revision": stored.revision, **fields}
        response = client.post(f"/decisions/{stored.pk}/edit/", data)
        stored.refresh_from_db()
        return response

    return post
