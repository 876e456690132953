import errno
import shutil
from contextlib import ExitStack, suppress
from pathlib import Path
from types import SimpleNamespace
lazy import resource

import pytest
from django.core.files.base import ContentFile
from django.core.files.temp import NamedTemporaryFile
from django.db import OperationalError, connection

from apps.datasets.models import Dataset
from tests.analyst import Analyst, churn_csv, send_half_an_upload
from tests.conftest import PASSWORD
from tests.datasets import make_dataset
from tests.servers import Server, wait_until


def open_scratch_files(server):
    targets = []
    for link in Path(f"/proc/{server.pid}/fd").iterdir():
        with suppress(FileNotFoundError):
            targets.append(str(link.readlink()))
    return [target for target in targets if "/scratch/" in target]


@pytest.mark.linux
def test_an_upload_that_does_not_fit_is_explained_and_frees_its_room(tmp_path):
    with Server(tmp_path, "--no-worker") as server:
        analyst = Analyst(server.url, server.link)
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (2**22, 2**22))
        upload = {"files": {"file": ("rows.csv", b"1,2\n" * 2**22)}}
        form = {"csrfmiddlewaretoken": analyst.session.cookies["treeweb_csrf"]}
        page = analyst.session.post(f"{server.url}/datasets/upload/", data=form, **upload)
        assert page.status_code == 507 and "disk is full" in page.text
        token = {"Authorization": f"Bearer {analyst.token}"}
        answer = analyst.session.post(f"{server.url}/api/v1/datasets", headers=token, **upload)
        assert "disk is full" in answer.json()["detail"]
        assert open_scratch_files(server) == []

        with send_half_an_upload(analyst):
            wait_until(lambda: open_scratch_files(server))
        wait_until(lambda: not open_scratch_files(server), seconds=20)
        assert "Traceback" not in server.log


def test_the_second_copy_of_an_upload_is_freed_too(owner_client, settings, monkeypatch):
    def without_room(**options):
        def write(_data):
            raise OSError(errno.ENOSPC, "No space left on device")

        file = NamedTemporaryFile(**options)
        file.write = write
        return file

    monkeypatch.setattr("django.core.files.temp.NamedTemporaryFile", without_room)
    owner_client.get("/datasets/")
    owner_client.handler.enforce_csrf_checks = True
    response = owner_client.post("/datasets/upload/", {"file": ContentFile(churn_csv(20), "a.csv")})
    assert response.status_code == 507
    assert list(settings.SCRATCH_DIR.glob("*.upload*")) == []


@pytest.fixture
def fill_disk(settings, monkeypatch):
    """From this call on, the disk has only the room that files in the data folder give up."""

    def used():
        files = [*settings.DATA_DIR.iterdir(), *settings.MEDIA_ROOT.rglob("*")]
        return sum(f.stat().st_size for f in files if f.is_file() and "sqlite" not in f.name)

    def fill():
        size = used()

        def refuse_writes(execute, statement, *rest):
            if statement.startswith(("INSERT", "UPDATE", "DELETE")) and used() >= size:
                raise OperationalError("database or disk is full")
            return execute(statement, *rest)

        monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=size - used()))
        stack.enter_context(connection.execute_wrapper(refuse_writes))

    with ExitStack() as stack:
        yield fill


def test_signing_in_and_deleting_work_on_a_full_disk(owner, client, fill_disk):
    dataset = make_dataset(owner)
    fill_disk()
    signed_in = client.post("/account/sign-in/", {"username": "owner", "password": PASSWORD})
    assert signed_in.status_code == 302
    assert client.post(f"/datasets/{dataset.pk}/delete/").status_code == 302
    assert not Dataset.objects.exists()
