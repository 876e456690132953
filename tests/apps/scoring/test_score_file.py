import csv
import io
import re

import openpyxl
import pytest
from django.core.files.base import ContentFile

from apps.accounts.access import Access
from apps.datasets.models import TableLost
from apps.scoring import models, tasks
from apps.scoring.models import ScoredFile
from apps.scoring.tasks import start_scoring
from apps.scoring.views import files
from apps.trees.models import StoredTree
from tests.quality import noisy_table, score_upload
from tests.trees import stored_tree
from treeweb.engine.scoring.files import score_file

NEW = "Id,X\n001,0.10\n002,0.90\n003,\n"


@pytest.fixture
def stored(owner):
    return stored_tree(owner, noisy_table(300), "y", ["x"], method="c45", max_depth=1)


def parsed(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"))))


def test_the_download_keeps_the_files_cells(stored, owner_client):
    url = score_upload(owner_client, stored, NEW).result_url
    assert "“x” is blank." in owner_client.get(url).text
    assert [c[4][0] for c in owner_client.get(url, {"note": 0}).context["row_cells"]] == ["003"]
    header, *rows = parsed(owner_client.post(url + "download/").getvalue())
    assert header == ["Id", "X", "prediction", "confidence", "rule", "note"]
    assert [row[:3] for row in rows[:2]] == [["001", "0.10", "no"], ["002", "0.90", "yes"]]
    assert [row[5] for row in rows] == ["", "", "“x” is blank."]

    workbook = owner_client.post(url + "download/", {"format": "xlsx"}).getvalue()
    assert list(openpyxl.load_workbook(io.BytesIO(workbook)).active.values)[1][:3] == (
        "001",
        0.1,
        "no",
    )


def test_a_large_download_is_a_job_with_the_same_result(stored, owner, owner_client, monkeypatch):
    url = score_upload(owner_client, stored, NEW).result_url + "download/"
    at_once = owner_client.post(url).getvalue()
    monkeypatch.setattr(files, "CELLS_AT_ONCE", 1)
    assert owner_client.post(url).status_code == 302
    with owner.jobs.latest("created").result_file.open("rb") as file:
        assert file.read() == at_once


def test_a_job_can_hand_over_the_file_and_keep_nothing(stored, owner):
    job = start_scoring(owner, stored, ContentFile(NEW.encode(), "new.csv"), download="csv")
    with job.result_file.open("rb") as file:
        assert len(parsed(file.read())) == 4
    assert not ScoredFile.objects.exists()


def test_a_page_of_rows_can_span_stored_groups(stored, owner_client):
    count = models.ROWS_IN_A_GROUP + 100
    lines = (f"r{i},{0.9 if i % 350 == 0 else 0.1}\n" for i in range(count))
    url = score_upload(owner_client, stored, "id,x\n" + "".join(lines)).result_url
    page = owner_client.get(url, {"predicted": 1, "page": 2})
    expected = [f"r{i}" for i in range(0, count, 350)][50:]
    assert [cells[3][0] for cells in page.context["row_cells"]] == expected


@pytest.mark.parametrize(("text", "cause"), [("a,b\n1,2\n", "missing: “x”"), ("", "empty")])
def test_a_bad_file_is_explained_and_leaves_nothing(stored, owner_client, text, cause):
    assert cause in score_upload(owner_client, stored, text).error
    assert not ScoredFile.objects.exists()


def test_an_ambiguous_file_is_settled_by_an_option(stored, owner_client):
    text = 'id,x\na,"1,234"\nb,"2,500"\n'
    assert "Reading options" in score_upload(owner_client, stored, text).error
    assert score_upload(owner_client, stored, text, decimal=",").state == "done"


def test_the_training_file_is_no_test(stored, owner_client):
    page = owner_client.get(score_upload(owner_client, stored, noisy_table(300)).result_url)
    assert "holds the rows that the tree learned from" in page.text
    assert not ScoredFile.objects.get().is_test


def test_a_file_is_private_to_whoever_scored_it(stored, teammate, teammate_client, owner_client):
    stored.share_with(teammate, Access.VIEW)
    url = score_upload(teammate_client, stored, NEW).result_url
    assert teammate_client.get(url).status_code == 200
    assert owner_client.get(url).status_code == 404
    assert owner_client.post(url + "download/").status_code == 404
    assert owner_client.post(url + "delete/").status_code == 404


def test_deleting_removes_the_files(
    stored, owner_client, stored_files, django_capture_on_commit_callbacks
):
    before = stored_files()
    with django_capture_on_commit_callbacks(execute=True):
        url = score_upload(owner_client, stored, NEW).result_url
        assert stored_files() != before
        owner_client.post(url + "delete/")
    assert stored_files() == before


def test_cells_that_csv_would_change_are_counted_and_make_xlsx_the_default(stored, owner_client):
    phones = ["+44-20-7946-0958", "+84 912 345 678", "020 7946 0958"]
    text = "phone,x,change\n" + "".join(f"{phone},0.1,-5\n" for phone in phones)
    url = score_upload(owner_client, stored, text).result_url
    assert "2 cells start like a formula" in owner_client.get(url).text
    sheet = openpyxl.load_workbook(io.BytesIO(owner_client.post(url + "download/").getvalue()))
    assert [cell.value for cell in sheet.active["A"][1:]] == phones
    rows = parsed(owner_client.post(url + "download/", {"format": "csv"}).getvalue())[1:]
    assert [(row[0][0], row[2]) for row in rows] == [("'", "-5"), ("'", "-5"), ("0", "-5")]

    ScoredFile.objects.update(guarded_cells=None)
    assert "2 cells start like a formula" in owner_client.get(url).text
    assert (
        "formula" not in owner_client.get(score_upload(owner_client, stored, NEW).result_url).text
    )


@pytest.mark.parametrize("language", ["en", "vi"])
@pytest.mark.parametrize(
    ("text", "line", "ending"),
    [
        ("id;x\na;0,25\nb;0,1", r"a;0,25;no;0,\d+;1;", "csv"),
        ("id;x\na;0.25\nb;0.1", r"a;0.25;no;0\.\d+;1;", "csv"),
        ("id;x\na;0\nb;1", r"a;0;no;0,\d+;1;", "csv"),
        ("id,x\na,0\nb,1", r"a,0,no,0\.\d+,1,", "csv"),
        ('id,x\na,"0,25"\nb,"0,1"', r'a,"0,25",no,"0,\d+",1,', "csv"),
        ("id\tx\na\t0,25\nb\t0,1", r"a\t0,25\tno\t0,\d+\t1\t", "tsv"),
        ("x\n0,25\n0,1", r"0,25;no;0,\d+;1;", "csv"),
    ],
)
def test_a_file_comes_back_with_its_separator_and_decimal_mark(
    stored, owner_client, text, line, ending, language
):
    url = score_upload(owner_client, stored, text).result_url + "download/"
    response = owner_client.post(url, {"format": "csv"}, headers={"Accept-Language": language})
    assert re.fullmatch(line, response.getvalue().decode().splitlines()[1])
    assert response.filename.endswith(ending)


@pytest.mark.parametrize("loss", ["deleted", "unshared"])
def test_a_colleagues_file_outlives_their_access_to_the_tree(
    stored, teammate, teammate_client, owner_client, loss
):
    stored.share_with(teammate, Access.VIEW)
    header, *rows = noisy_table(400, seed=1).splitlines()
    shifted = "\n".join([header, *(row for row in rows if row >= "0.4")])
    url = score_upload(teammate_client, stored, shifted).result_url
    by_api = start_scoring(teammate, stored, ContentFile(NEW.encode(), "a.csv"), download="csv")
    before = teammate_client.post(url + "download/").getvalue()
    of_the_tree = [stored.name, f"/trees/{stored.pk}/", "in training", "How the tree did"]
    assert all(text in teammate_client.get(url).text for text in of_the_tree)

    if loss == "deleted":
        owner_client.post(f"/trees/{stored.pk}/delete/")
    else:
        stored.share_with(teammate, None)

    assert "/trees/scored/" in teammate_client.get("/trees/").text
    listed, page = teammate_client.get("/trees/scored/").text, teammate_client.get(url).text
    assert url in listed and url not in owner_client.get("/trees/scored/").text
    assert "The file stays yours" in page
    assert not [text for text in of_the_tree if text in listed + page]
    assert teammate_client.post(url + "download/").getvalue() == before
    assert teammate_client.get(f"/jobs/{by_api.pk}/download/").status_code == 200
    assert teammate_client.post(url + "delete/", follow=True).status_code == 200
    assert not ScoredFile.objects.exists()


def test_a_tree_deleted_during_the_scoring_leaves_the_file(
    stored, teammate, teammate_client, monkeypatch
):
    def score_then_delete(*arguments, **options):
        scored = score_file(*arguments, **options)
        StoredTree.objects.get(pk=stored.pk).delete()
        return scored

    stored.share_with(teammate, Access.VIEW)
    monkeypatch.setattr(tasks, "score_file", score_then_delete)
    job = score_upload(teammate_client, stored, NEW)
    assert "3 rows scored" in teammate_client.get(job.result_url).text


def test_a_file_is_scored_though_the_training_rows_are_lost(stored, owner_client, monkeypatch):
    def lost(_stored):
        raise TableLost("The stored table is damaged.")

    monkeypatch.setattr(StoredTree, "sample", lost)
    job = score_upload(owner_client, stored, noisy_table(50, seed=1))
    assert "This is a test only if" in owner_client.get(job.result_url).text
