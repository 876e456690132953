"""A scored file has every row of its table, in place and unchanged, however it is asked for."""

import csv
import io
from datetime import datetime, time, timedelta

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from apps.api.models import Token
from apps.jobs.models import Job
from tests.quality import noisy_table, score_upload
from tests.trees import stored_tree
from treeweb.cli import main


@pytest.fixture
def stored(owner):
    return stored_tree(owner, noisy_table(300), "y", ["x"], method="c45", max_depth=1)


@pytest.fixture(params=["page", "api", "command"])
def score(request, stored, owner, owner_client, client, tmp_path):
    def by_page(content, form, language):
        upload = {"file": SimpleUploadedFile("new", content)}
        owner_client.post(f"/trees/{stored.pk}/predict/files/", upload)
        url = Job.objects.latest("created").result_url + "download/"
        headers = {"Accept-Language": language}
        return owner_client.post(url, {"format": form}, headers=headers).getvalue()

    def by_api(content, form, language):
        token = Token.issue(owner, "test")
        headers = {"Authorization": f"Bearer {token}", "Accept-Language": language}
        order = {"file": SimpleUploadedFile("new", content), "format": form}
        job = client.post(f"/api/v1/trees/{stored.pk}/predict-file", order, headers=headers)
        return client.get(job.json()["download"], headers=headers).getvalue()

    def by_command(content, form, language):
        tree, new, out = tmp_path / "tree.json", tmp_path / "new", tmp_path / f"out.{form}"
        tree.write_text(stored.document, encoding="utf-8")
        new.write_bytes(content)
        arguments = [tree, new, "--notes", "--out", out, "--language", language]
        assert main(["predict", *map(str, arguments)]) == 0
        return out.read_bytes()

    def score(content, form, language="en"):
        """The header and the rows."""
        way = {"page": by_page, "api": by_api, "command": by_command}[request.param]
        scored = way(content, form, language)
        if form == "xlsx":
            return list(map(list, openpyxl.load_workbook(io.BytesIO(scored)).active.values))
        text = io.StringIO(scored.decode("utf-8-sig"))
        return list(csv.reader(text, delimiter=";" if language == "vi" else ","))

    return score


def workbook(rows):
    book, out = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(out)
    return out.getvalue()


def branch_rows(branch):
    rows = [[branch, f"{branch}{i}", (0.25, 0.75)[i % 2], 100 + i * i] for i in range(8)]
    return [*rows, [f"Total {branch}", None, 4, sum(row[3] for row in rows)]]


def test_empty_rows_come_back_in_place(score):
    _header, *rows = score(b"id,x\n,\na,0.9\n\n,\nb,0.1\nc,\nd,0.9\n", "csv")
    assert [row[0] for row in rows] == ["", "a", "", "", "b", "c", "d"]
    assert [rows[i][2] for i in (1, 4, 6)] == ["yes", "no", "yes"]
    assert all(rows[i][2:] == rows[5][2:] for i in (0, 2, 3))
    assert rows[5][-1] == "“x” is blank."


@pytest.mark.parametrize("source", ["xlsx", "csv"])
def test_a_subtotal_keeps_its_row_and_gets_no_prediction(score, source):
    table = [["branch", "id", "x", "sales"], *branch_rows("North"), [None] * 4]
    table += branch_rows("South")[:-1]
    text = io.StringIO()
    csv.writer(text).writerows(table)
    scored = score(workbook(table) if source == "xlsx" else text.getvalue().encode(), "xlsx")
    assert [row[:4] for row in scored] == table
    assert scored[9][4:] == [None, None, None, "Not scored: this row is not data."]
    assert [row[4] for row in scored[1:9] + scored[11:]] == ["no", "yes"] * 8


TYPED = [
    ["x", "code", "member", "since", "lasts", "mixed"],
    [0.1, "123", True, datetime(2025, 3, 4), time(8, 30), "TRUE"],
    [0.9, "1.5", False, datetime(2025, 3, 5, 6, 7), timedelta(hours=26), 2.5],
    [0.1, "45", True, "2025-03-06", time(0, 5), False],
]


def test_a_workbooks_cells_keep_their_types(score):
    def typed(rows):
        return [[(cell, type(cell)) for cell in row[:6]] for row in rows]

    assert typed(score(workbook(TYPED), "xlsx")) == typed(TYPED)


def test_parquets_blanks_and_long_codes_are_kept(score):
    table, file = {"x": [0.1, None], "member": [None, False], "id": [2**60 + 1, 7]}, io.BytesIO()
    pq.write_table(pa.table(table), file)
    rows = [row[:3] for row in score(file.getvalue(), "xlsx")[1:]]
    assert rows == [[0.1, None, str(2**60 + 1)], [None, False, "7"]]


@pytest.mark.parametrize(("language", "mark"), [("en", "."), ("vi", ",")])
def test_a_workbooks_numbers_follow_the_language_in_csv(score, language, mark):
    row = score(workbook(TYPED), "csv", language)[2]
    assert [row[0], row[1], row[5]] == [f"0{mark}9", "1.5", f"2{mark}5"]
    assert row[7].startswith(f"0{mark}")


def test_the_page_lists_the_rows_that_were_not_scored(stored, owner_client):
    table = [["branch", "id", "x", "sales"], *branch_rows("North"), *branch_rows("South")[:-1]]
    text = io.StringIO()
    csv.writer(text).writerows(table)
    url = score_upload(owner_client, stored, text.getvalue()).result_url
    assert "16 rows scored" in owner_client.get(url).text
    [cells] = owner_client.get(url, {"note": 0}).context["row_cells"]
    assert [cell for cell, _numeric in cells][3:5] == [
        "Not scored: this row is not data.",
        "Total North",
    ]


def test_empty_rows_are_no_shift(stored, owner_client):
    text = noisy_table(300, seed=1).replace("\n", "\n\n")
    page = owner_client.get(score_upload(owner_client, stored, text).result_url)
    assert (page.context["summary"].rows, page.context["shifts"]) == (600, [])
