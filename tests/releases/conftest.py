import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.servers import environment, treeweb

ON_POSTGRESQL = ("team-database", "backup-to-team")


@pytest.fixture(
    params=[
        "data-folder",
        "backup",
        *(pytest.param(way, marks=pytest.mark.services) for way in ON_POSTGRESQL),
    ]
)
def installation_from(request, tmp_path):
    """Brings a release's data into `tmp_path`, or PostgreSQL and S3, and gives the settings."""
    way = request.param
    settings = request.getfixturevalue("new_installation")() if way in ON_POSTGRESQL else {}

    def install(release):
        backup = release / "backup.zip"
        if way == "data-folder":
            shutil.unpack_archive(release / "data-folder.zip", tmp_path)
        elif way == "team-database":
            subprocess.run(
                [sys.executable, "-m", "tests.releases.unmigrated", backup],
                env=environment(TREEWEB_DATA_DIR=tmp_path, **settings),
                cwd=Path(__file__).parents[2],
                check=True,
            )
        else:
            assert treeweb("restore", backup, "--data-dir", tmp_path, **settings).stderr == ""
        return settings

    return install
