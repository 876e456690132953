import sys

import pytest
from django.db import connection
from django.test import Client, override_settings

pytest_plugins = ["tests.services"]

PASSWORD = "correct horse battery"


@pytest.fixture(scope="session")
def django_db_modify_db_settings(request):
    """Each parallel run has its own data folder, where job processes look for SQLite's file."""
    if connection.vendor != "sqlite":
        request.getfixturevalue("django_db_modify_db_settings_parallel_suffix")


@pytest.fixture(autouse=True)
def stored_files(tmp_path_factory):
    """Each test has its own storage. Call the fixture to list what is in it."""
    folder = tmp_path_factory.mktemp("files")
    with override_settings(MEDIA_ROOT=folder):
        yield lambda: sorted(path for path in folder.rglob("*") if path.is_file())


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


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Lets `-m database` pick the tests that are worth running again on PostgreSQL."""
    for item in items:
        uses_database = {"db", "transactional_db"} & set(item.fixturenames)
        if uses_database or item.get_closest_marker("django_db"):
            item.add_marker("database")


def pytest_runtest_setup(item):
    if item.get_closest_marker("linux") and sys.platform != "linux":
        pytest.skip("needs Linux")
