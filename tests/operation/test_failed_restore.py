"""A restore that fails leaves the old data or the new, and can be run again."""

import hashlib
import json
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile
lazy import resource

import pytest

from tests.releases.record import RELEASES
from tests.servers import environment, treeweb

BACKUP = RELEASES / "0.1.0" / "backup.zip"
RENAME = "from apps.datasets.models import Dataset; Dataset.objects.update(name='Present')"
# While the tables are dropped, made and filled, and as the last thing before the commit.
MOMENTS = [
    '^DROP TABLE "trees_storedtree"',
    '^CREATE TABLE "trees_storedtree"',
    '^INSERT INTO "trees_storedtree"',
    '^INSERT INTO "auth_permission"',
]


class Installation:
    def __init__(self, folder, settings):
        self.folder, self.settings = folder, settings | {"TREEWEB_DATA_DIR": folder / "data"}
        assert treeweb("restore", BACKUP, **self.settings).stderr == ""
        self.restored = self.contents()
        assert treeweb("manage", "shell", "-c", RENAME, **self.settings).returncode == 0
        self.present = self.contents()
        assert self.present != self.restored

    def contents(self):
        """The datasets, the trees and the files that rows name, as a backup finds them."""
        path = self.folder / "contents.zip"
        path.unlink(missing_ok=True)
        assert treeweb("backup", path, **self.settings).stderr == ""
        with ZipFile(path) as bundle:
            tables = ("tables/datasets_dataset.jsonl", "tables/trees_storedtree.jsonl")
            rows = [json.loads(line) for name in tables for line in bundle.read(name).splitlines()]
            files = [bundle.read(name) for name in bundle.namelist() if name.startswith("files/")]
        digests = sorted(hashlib.sha256(file).hexdigest() for file in files)
        return [(row["name"], row.get("document")) for row in rows], digests

    def restore(self, how="kill", pattern="^never", backup=BACKUP, **options):
        command = [sys.executable, "-m", "tests.operation.interrupted", how, pattern]
        return subprocess.run(
            [*command, "restore", backup, "--replace"],
            env=environment(**self.settings),
            cwd=Path(__file__).parents[2],
            capture_output=True,
            text=True,
            **options,
        )

    def files(self):
        data = self.folder / "data"
        return sorted([*data.glob("files/*/*"), *data.glob("before-restore-*")])


@pytest.fixture(params=["laptop", pytest.param("team", marks=pytest.mark.services)])
def installation(request, tmp_path):
    team = request.param == "team"
    return Installation(tmp_path, request.getfixturevalue("new_installation")() if team else {})


@pytest.mark.linux
def test_a_kill_leaves_the_old_data_or_the_new(installation):
    for moment in MOMENTS:
        assert installation.restore("kill", moment).returncode == -9
        assert installation.contents() == installation.present
    # After the commit, when it asks which of the files are still needed.
    assert installation.restore("kill", 'WHERE "jobs_job"."upload" =').returncode == -9
    assert installation.contents() == installation.restored


def test_a_full_database_leaves_the_old_data_and_says_so(installation):
    files = installation.files()
    refused = installation.restore("full", MOMENTS[2])
    assert refused.returncode == 2 and "the data here is as it was" in refused.stderr
    assert (installation.contents(), installation.files()) == (installation.present, files)
    assert installation.restore().returncode == 0
    assert installation.contents() == installation.restored


@pytest.mark.linux
def test_a_file_that_does_not_fit_leaves_the_old_data_and_says_so(tmp_path):
    installation, limit = Installation(tmp_path, {}), 20 * 2**20
    with ZipFile(BACKUP) as small, ZipFile(tmp_path / "large.zip", "w") as large:
        last = [name for name in small.namelist() if name.startswith("files/")][-1]
        for name in small.namelist():
            large.writestr(name, bytes(limit + 1) if name == last else small.read(name))
    files = installation.files()
    refused = installation.restore(
        backup=large.filename,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )
    assert refused.returncode == 2 and "The disk is full" in refused.stderr
    assert (installation.contents(), installation.files()) == (installation.present, files)
