"""What each release stored still opens, and predicts the same. See record.py."""

import json
import shutil
from importlib.metadata import version

import pytest

from tests.analyst import PASSWORD, Analyst
from tests.releases.record import RELEASES, predicted
from tests.servers import Server, query
from treeweb.cli import main

FOLDERS = sorted(path.parent for path in RELEASES.glob("*/expected.json"))


@pytest.fixture(params=FOLDERS, ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture
def expected(release):
    return json.loads((release / "expected.json").read_text(encoding="utf-8"))


def test_this_release_is_recorded():
    assert RELEASES / version("treeweb") in FOLDERS


def test_its_json_files_open(release, expected, tmp_path, capsys):
    for name, tree in expected["trees"].items():
        scored = tmp_path / f"{name}.csv"
        files = (release / f"{name}.json", release / tree["file"], "--out", scored)
        assert main(["predict", *map(str, files)]) == 0
        assert predicted(scored.read_bytes()) == tree["predicted"]
    assert main(["decide", str(release / "decision.json")]) == 0


def test_its_data_opens(release, expected, installation_from, tmp_path):
    with Server(tmp_path, **installation_from(release)) as server:
        analyst = Analyst(server.url, server.link)
        for page in expected["pages"]:
            assert analyst.get(page).url == server.url + page
        for tree in expected["trees"].values():
            cases = (release / tree["file"]).read_bytes()
            assert predicted(analyst.predictions(tree["id"], cases)) == tree["predicted"]

        tree = expected["trees"]["auto"]["id"]
        assert "Bản đầu" in analyst.get(f"/trees/{tree}/versions/").text
        analyst.edit(tree, analyst.revision(tree), "undo")
        assert not analyst.document(tree)["nodes"][0].get("name")
        assert analyst.train(expected["datasets"]["churn.csv"], max_depth=1) > tree

        teammate = Analyst(server.url)
        teammate.get("/account/sign-in/")
        teammate.post("/account/sign-in/", username="teammate", password=PASSWORD)
        assert teammate.revision(tree) == analyst.revision(tree)


def test_its_stored_tables_can_be_rebuilt(release, expected, tmp_path):
    shutil.unpack_archive(release / "data-folder.zip", tmp_path)
    with Server(tmp_path) as server:
        analyst = Analyst(server.url, server.link)
        for dataset in expected["datasets"].values():
            before = analyst.api("GET", f"datasets/{dataset}/profile").json()
            stored = f"SELECT parquet FROM datasets_datasetversion WHERE dataset_id = {dataset}"
            for name in query(tmp_path, stored):
                (tmp_path / "files" / name).unlink()
            assert "The table as it was read" in analyst.get(f"/datasets/{dataset}/").text
            assert analyst.api("GET", f"datasets/{dataset}/profile").json() == before
