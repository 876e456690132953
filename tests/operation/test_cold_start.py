"""The first start after an install, when no kernel is compiled yet."""

import json
import shutil
from importlib.metadata import version

import pytest
from requests.adapters import HTTPAdapter

from tests.analyst import Analyst
from tests.releases.record import RELEASES
from tests.servers import Server, wait_until

TOLD = "Preparing the engine"


@pytest.mark.parametrize("options", [(), ("--no-worker",)], ids=["with a worker", "without"])
def test_nobody_waits_for_the_compiler_without_being_told(options, tmp_path):
    # As after an upgrade, so that there are trees to open at once.
    release = RELEASES / version("treeweb")
    shutil.unpack_archive(release / "data-folder.zip", tmp_path / "data")
    stored = json.loads((release / "expected.json").read_bytes())
    dataset, tree = stored["datasets"]["churn.csv"], stored["trees"]["auto"]["id"]
    with Server(tmp_path / "data", *options, NUMBA_CACHE_DIR=tmp_path / "kernels") as server:
        analyst = Analyst(server.url, server.link)
        # One that does not ask again.
        analyst.session.mount("http://", HTTPAdapter())
        wait_until(lambda: server.printed(TOLD))
        token = {"Authorization": f"Bearer {analyst.token}"}
        profile = f"/api/v1/datasets/{dataset}/profile?target=Left"
        for path in (f"/trees/{tree}/suggestions/", profile):
            answer = analyst.session.get(server.url + path, headers=token)
            assert (answer.status_code, answer.headers.get("Retry-After")) == (503, "2")
            assert TOLD in answer.text
        assert TOLD in analyst.get("/datasets/").text
        note = analyst.job(analyst.start_training(dataset))["note"]
        assert ("no worker" if options else TOLD) in note
        assert " ERROR " not in server.log
