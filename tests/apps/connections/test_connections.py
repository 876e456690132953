import io
import logging
from zipfile import ZipFile

import pytest
from django.core.files.base import ContentFile
from django.test import Client

from apps.accounts.access import Access
from apps.api.models import Token
from apps.connections.models import Connection
from apps.datasets.models import Dataset
from apps.jobs.models import Job
from tests.connections import customers, fetched, make_connection, shop
from tests.sources import PASSWORD, SERVERS
from tests.trees import stored_tree
from treeweb.backups.saving import save_backup
from treeweb.engine.sources.address import Address

SECRET = "hunter2-Zq"


@pytest.fixture
def administrator(owner, owner_client):
    owner.is_superuser = True
    owner.save()
    return owner_client


def form(url, *people, **more):
    return {"name": "Shop", "url": url, "seconds": 60, "people": [p.pk for p in people]} | more


def latest_job():
    return Job.objects.latest("created")


@pytest.mark.parametrize("engine", ["sqlite", "duckdb", *SERVERS])
def test_a_small_table_is_copied_and_fetched_again(
    engine, administrator, teammate, teammate_client
):
    place = shop(engine, 300)
    password = place.address.password
    administrator.post("/connections/new/", form(place.address.url(), teammate, password=password))
    connection = Connection.objects.get()
    assert connection.tables == ["customers"], latest_job().error
    assert PASSWORD not in connection.address + connection.sealed

    page = teammate_client.post(
        f"/datasets/from/{connection.pk}/", {"table": "customers"}, follow=True
    )
    dataset = Dataset.objects.get(owner=teammate)
    assert page.status_code == 200
    assert (dataset.current.rows, dataset.current.shape) == (300, None)
    tree = stored_tree(teammate, dataset, "Left")

    place.run("INSERT INTO customers VALUES (20, 20, 'Hue', 'No')")
    assert "Fetch again" in teammate_client.get(dataset.get_absolute_url()).text
    teammate_client.post(f"/datasets/{dataset.pk}/reread/")
    assert Dataset.objects.get().current.rows == 301
    assert len(tree.sample().table) == 300

    query = "SELECT * FROM customers LIMIT 7"
    teammate_client.post(f"/datasets/from/{connection.pk}/", {"query": query, "name": "Few"})
    assert Dataset.objects.get(name="Few").current.rows == 7
    teammate_client.post(f"/datasets/from/{connection.pk}/", {"query": "DELETE FROM customers"})
    assert "only reads" in latest_job().error
    assert place.run("SELECT COUNT(*) FROM customers") == [(301,)]


def test_a_shared_dataset_does_not_share_its_connection(owner, teammate, teammate_client):
    connection = make_connection(shop(), owner)
    dataset = fetched(owner, connection, sample_rows=500)
    stored = stored_tree(owner, dataset, "Left")
    for each in (dataset, stored):
        each.share_with(teammate, Access.EDIT)
    api = Client(headers={"Authorization": f"Bearer {Token.issue(teammate, 'script')}"})
    jobs = Job.objects.count()

    assert api.get("/api/v1/connections").json() == []
    assert connection.name not in teammate_client.get("/datasets/").text
    for page in (dataset.get_absolute_url(), f"/trees/{stored.pk}/predict/"):
        assert connection.address not in teammate_client.get(page).text
    asks = [
        teammate_client.post(f"/datasets/from/{connection.pk}/", {"table": "customers"}),
        teammate_client.post(f"/datasets/{dataset.pk}/reread/"),
        teammate_client.post(
            f"/trees/{stored.pk}/predict/source/", {"dataset": dataset.pk, "form": "csv"}
        ),
        api.post(
            f"/api/v1/trees/{stored.pk}/predict-source", {"dataset": dataset.pk}, "application/json"
        ),
    ]
    assert [each.status_code for each in asks] == [404, 400, 400, 400]
    assert Job.objects.count() == jobs
    # These are refused by their jobs, which also covers access that is withdrawn while they wait.
    api.post(f"/api/v1/trees/{stored.pk}/count")
    assert "Ask an administrator" in latest_job().error
    with pytest.raises(AssertionError, match="Ask an administrator"):
        stored_tree(teammate, dataset, "Left")


def test_a_connection_cannot_name_files_outside_the_folders(administrator, settings, tmp_path):
    settings.SOURCE_FOLDERS = [settings.DATA_DIR.parent / "elsewhere", settings.DATA_DIR]
    for url in (f"sqlite://{settings.DATA_DIR}/treeweb.sqlite3", f"file://{tmp_path}"):
        page = administrator.post("/connections/new/", form(url))
        assert "outside the folders" in page.text
    assert not Connection.objects.exists()


@pytest.mark.django_db(transaction=True)
def test_a_password_is_in_no_page_log_or_backup(
    administrator, owner, caplog, tmp_path, monkeypatch
):
    def refuse(**given):
        raise OSError(f"no way in with {given['password']}")

    monkeypatch.setattr("psycopg.connect", refuse)
    caplog.set_level(logging.DEBUG)
    url = f"postgresql://ann:{SECRET}@127.0.0.1/shop"
    pages = [administrator.post("/connections/new/", form(url, owner, seconds=0))]
    pages.append(administrator.post("/connections/new/", form(url, owner), follow=True))
    connection = Connection.objects.get()
    assert connection.whole_address().password == SECRET
    assert latest_job().error == "The database cannot be reached: no way in with ***"
    change = f"/connections/{connection.pk}/"
    pages += map(administrator.get, ("/connections/", change, f"/datasets/from/{connection.pk}/"))

    pages.append(administrator.post(change, form("postgresql://ann@127.0.0.1:5/shop", owner)))
    assert "enter the password again" in pages[-1].text
    administrator.post(change, form(connection.address, owner, name="Renamed"))
    assert Connection.objects.get(name="Renamed").whole_address().password == SECRET

    save_backup(tmp_path / "backup.zip")
    backup = ZipFile(io.BytesIO((tmp_path / "backup.zip").read_bytes()))
    saved = b"".join(map(backup.read, backup.namelist())).decode()
    assert connection.address in saved
    for text in (saved, caplog.text, *(page.text for page in pages)):
        assert SECRET not in text and connection.sealed not in text


def test_a_new_secret_key_asks_for_the_password_again(administrator, owner, settings):
    connection = Connection(name="Shop")
    connection.point_at(Address("postgresql", "shop", "127.0.0.1", password=SECRET))
    connection.save()
    connection.people.add(owner)
    settings.SECRET_KEY = "another key"
    administrator.force_login(owner)
    assert "Needs its password again" in administrator.get("/connections/").text
    administrator.post(f"/datasets/from/{connection.pk}/tables/")
    assert "enter the password of the connection “Shop” again" in latest_job().error


def test_an_uploaded_sqlite_file_offers_its_tables(owner_client, stored_files):
    place = shop(rows=50)
    place.create("branches", customers(5))
    place.run("PRAGMA journal_mode = WAL")
    upload = ContentFile(place.path.read_bytes(), "shop.db")
    page = owner_client.post("/datasets/upload/", {"file": upload}, follow=True)
    dataset = Dataset.objects.get()
    assert (dataset.current.rows, dataset.current.report.sheets) == (50, ("branches", "customers"))
    assert '<option value="branches">' in page.text
    owner_client.post(f"/datasets/{dataset.pk}/reread/", {"sheet": "branches"})
    assert Dataset.objects.get().current.rows == 5
    assert len(stored_files()) == 3
