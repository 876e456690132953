import pytest
from django.test import Client

PASSWORD = "correct horse battery"


@pytest.fixture(autouse=True)
def stored_files(settings, tmp_path_factory):
    """Each test has its own storage. Call the fixture to list what is in it."""
    settings.MEDIA_ROOT = folder = tmp_path_factory.mktemp("files")
    return lambda: sorted(path for path in folder.rglob("*") if path.is_file())


@pytest.fixture
def owner(django_user_model):
    return django_user_model.objects.create_user("owner", password=PASSWORD)


@pytest.fixture
def teammate(django_user_model):
    return django_user_model.objects.create_user("teammate", password=PASSWORD)


@pytest.fixture
def outsider(django_user_model):
    return django_user_model.objects.create_user("outsider", password=PASSWORD)


def signed_in(user):
    client = Client()
    client.force_login(user)
    return client


@pytest.fixture
def owner_client(owner):
    return signed_in(owner)


@pytest.fixture
def teammate_client(teammate):
    return signed_in(teammate)


@pytest.fixture
def outsider_client(outsider):
    return signed_in(outsider)
