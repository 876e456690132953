import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from tests.analyst import Analyst, churn_csv
from tests.servers import Server, query, treeweb


def keep_changing(analyst, enough):
    while not enough.is_set():
        analyst.api("DELETE", f"datasets/{analyst.upload(churn_csv())}")


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """A backup made while datasets came and went."""
    folder = tmp_path_factory.mktemp("backup")
    data, archive = folder / "data", folder / "backup.zip"
    with ThreadPoolExecutor() as pool, Server(data) as server:
        analyst = Analyst(server.url, server.link)
        tree = analyst.train(analyst.upload(churn_csv()))
        analyst.edit(tree, analyst.revision(tree), "describe", name="Tất cả")
        expected = analyst.document(tree), analyst.predictions(tree, churn_csv())
        changing = pool.submit(keep_changing, analyst, enough := threading.Event())
        made = treeweb("backup", archive, "--data-dir", data)
        enough.set()
        changing.result()
        assert (made.returncode, made.stderr) == (0, "")
        while_running = treeweb("restore", archive, "--data-dir", data, "--replace")
        server.stop()
    return SimpleNamespace(
        data=data, archive=archive, tree=tree, expected=expected, while_running=while_running
    )


def test_a_restore_gives_the_same_trees_and_predictions(saved, tmp_path):
    # An installation that has been through other releases numbers its content types otherwise.
    assert treeweb("manage", "--data-dir", tmp_path, "migrate").returncode == 0
    query(tmp_path, "DELETE FROM auth_permission")
    query(tmp_path, "UPDATE django_content_type SET id = 1000 - id")
    assert treeweb("restore", saved.archive, "--data-dir", tmp_path).returncode == 0
    with Server(tmp_path) as server:
        analyst, tree = Analyst(server.url, server.link), saved.tree
        assert (analyst.document(tree), analyst.predictions(tree, churn_csv())) == saved.expected
        analyst.edit(tree, analyst.revision(tree), "undo")
        assert analyst.document(tree) != saved.expected[0]
        for dataset in analyst.api("GET", "datasets").json()["items"]:
            assert analyst.get(f"/datasets/{dataset['id']}/original/").content == churn_csv()
            assert analyst.train(dataset["id"], max_depth=1) > tree


def test_a_restore_does_not_pull_data_from_under_a_running_server(saved):
    assert saved.while_running.returncode == 2 and "is running" in saved.while_running.stderr


def test_present_data_is_replaced_only_on_request_and_then_kept(saved, tmp_path):
    data = shutil.copytree(saved.data, tmp_path / "data")
    assert "--replace" in treeweb("restore", saved.archive, "--data-dir", data).stderr
    replaced = treeweb("restore", saved.archive, "--data-dir", data, "--replace")
    [kept] = data.glob("before-restore-*.zip")
    assert replaced.returncode == 0 and str(kept) in replaced.stdout
    named = (
        "SELECT original FROM datasets_dataset UNION SELECT parquet FROM datasets_datasetversion"
    )
    named += " UNION SELECT upload FROM jobs_job UNION SELECT result_file FROM jobs_job"
    stored = {path.relative_to(data / "files").as_posix() for path in data.glob("files/*/*")}
    assert stored == set(query(data, named)) - {""}


def test_a_damaged_backup_changes_nothing(saved, tmp_path):
    content = bytearray(saved.archive.read_bytes())
    content[len(content) // 2] ^= 0xFF
    (damaged := tmp_path / "damaged.zip").write_bytes(content)
    before = sorted(saved.data.glob("files/*/*"))
    refused = treeweb("restore", damaged, "--data-dir", saved.data, "--replace")
    assert refused.returncode == 2 and "damaged" in refused.stderr
    assert sorted(saved.data.glob("files/*/*")) == before


def test_a_backup_overwrites_nothing(saved):
    assert "exists already" in treeweb("backup", saved.archive, "--data-dir", saved.data).stderr


def test_a_mistyped_data_folder_gives_no_empty_backup(tmp_path):
    refused = treeweb("backup", tmp_path / "b.zip", "--data-dir", tmp_path / "typo")
    assert "no TreeWeb data" in refused.stderr and not list(tmp_path.glob("b.zip*"))
