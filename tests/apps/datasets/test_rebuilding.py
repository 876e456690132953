from pathlib import Path

import pytest
from msgspec.structs import replace

from apps.datasets import rebuilding
from apps.datasets.models import DatasetVersion
from apps.jobs.models import Job
from apps.jobs.running import claim, execute
from apps.trees.training import start_training
from tests.datasets import make_dataset
from tests.site.routes import ROUTES, Work, client_for, table_csv, undone
from tests.trees import stored_tree
from treeweb.engine.tables.reading import read_file


def flip_a_value(content):
    place = content.index(b"hush-")
    return content[:place] + b"m" + content[place + 1 :]


DAMAGE = {
    "cut short": lambda content: content[: len(content) // 2],
    "emptied": lambda content: b"",
    "one letter": flip_a_value,
    "missing": None,
}


def damage(version, how="cut short"):
    """Under another name, so that no cache still holds the table."""
    path = Path(version.parquet.path)
    if DAMAGE[how]:
        path.with_suffix(".damaged").write_bytes(DAMAGE[how](path.read_bytes()))
    path.unlink()
    version.parquet = f"{version.parquet.name}.damaged"
    version.save()


def cells(version):
    return [column.texts() for column in DatasetVersion.objects.get(pk=version.pk).table().columns]


@pytest.fixture
def dataset(owner):
    return make_dataset(owner, table_csv(240))


@pytest.mark.parametrize("how", DAMAGE)
def test_the_data_page_comes_back_with_the_same_values(dataset, owner_client, stored_files, how):
    before = cells(dataset.current)
    damage(dataset.current, how)
    page = owner_client.get(dataset.get_absolute_url()).text
    assert "hush-000000" in page and "mush" not in page
    assert (cells(dataset.current), len(stored_files())) == (before, 2)


def test_a_tree_keeps_the_reading_that_it_was_trained_on(dataset, owner, owner_client):
    tree, first = stored_tree(owner, dataset, "Buys"), dataset.current
    before = cells(first)
    owner_client.post(f"/datasets/{dataset.pk}/adjust/", {"version": first.pk, "as_category": 0})
    damage(first)
    assert owner_client.get(f"/trees/{tree.pk}/rules/?set=short").status_code == 200
    assert cells(first) == before and first.table()["Age"].kind == "number"


def test_a_page_waits_for_one_job_and_a_job_for_none(dataset, owner, owner_client, settings):
    tree = stored_tree(owner, dataset, "Buys")
    settings.JOBS_INLINE = False
    damage(dataset.current)
    for _ in range(2):
        waiting = owner_client.get(dataset.get_absolute_url())
        assert waiting.status_code == 503 and "being rebuilt" in waiting.text
    assert Job.objects.unfinished().count() == 1

    training = start_training(owner, dataset.current, tree.tree.settings, {})
    execute(claim(training.pk, "worker"))
    assert Job.objects.get(pk=training.pk).state == "done"
    assert owner_client.get(dataset.get_absolute_url()).status_code == 200


def test_a_reader_that_guesses_otherwise_is_given_the_earlier_guesses(dataset, monkeypatch):
    def read_age_as_category(path, options, *rest, **more):
        return read_file(path, replace(options, types={"Age": "category"} | options.types))

    before = cells(dataset.current)
    monkeypatch.setattr(rebuilding, "read_upload_file", read_age_as_category)
    damage(dataset.current)
    assert cells(dataset.current) == before and dataset.current.table()["Age"].kind == "number"


def lose(dataset):
    """One number is now read as another, while every count stays the same."""
    original = Path(dataset.original.path)
    original.write_text(original.read_text().replace("\n39,", "\n390,", 1))
    damage(dataset.current)


def test_other_values_never_take_the_place_of_the_stored_ones(dataset, owner, owner_client):
    tree = stored_tree(owner, dataset, "Buys")
    lose(dataset)
    for _ in range(2):
        page = owner_client.get(dataset.get_absolute_url())
        assert (
            "the same values as before" in page.text and "The table as it was read" not in page.text
        )
    assert Job.objects.filter(state="failed").count() == 1
    for address in ("", "rules/", "quality/", "predict/"):
        assert owner_client.get(f"/trees/{tree.pk}/{address}").status_code == 200

    owner_client.post(f"/datasets/{dataset.pk}/reread/")
    assert "damaged" not in owner_client.get(dataset.get_absolute_url()).text


def test_a_missing_original_is_named(dataset, owner_client):
    Path(dataset.original.path).unlink()
    damage(dataset.current)
    assert "the uploaded file is missing too" in owner_client.get(dataset.get_absolute_url()).text
    refused = owner_client.get(f"/datasets/{dataset.pk}/original/")
    assert refused.status_code == 400 and "missing" in refused.text


def test_no_page_breaks_on_a_table_that_is_lost(owner):
    work = Work(owner)
    lose(work.dataset)
    for route in ROUTES:
        if route.method == "GET" and route.needs.keys() & {"dataset", "tree"}:
            with undone():
                client = client_for(owner, route)
                assert client.get(work.fill(route.path), follow=True).status_code < 500, route
