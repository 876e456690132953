import pytest
from django.urls import reverse

from tests.trees import stored_tree


@pytest.fixture
def transport(owner):
    return stored_tree(owner, "transport.csv", "Đi xe", method="id3")


@pytest.fixture
def churn(owner):
    return stored_tree(owner, "churn.csv", "Left", method="c45", set_aside=0.25)


@pytest.fixture
def url():
    return lambda name, stored, *more: reverse(f"rules:{name}", args=[stored.pk, *more])
