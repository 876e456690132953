import csv
import io

import openpyxl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from apps.accounts.access import Access
from apps.jobs.models import Job
from apps.scoring.models import ScoredFile
from apps.scoring.views import files
from tests.quality import noisy_table, score_upload
from tests.trees import stored_tree
from treeweb.engine.tables.conditions import Condition
from treeweb.engine.tables.steps import FilterRows

NEW = "rule,x\nAn,0.1\n=1+1,0.9\nChi,0.2\nDung,0.8\nEm,0.3\n"


@pytest.fixture
def stored(owner):
    options = {"method": "cart", "max_depth": 1, "set_aside": 0.25, "outcome": "yes"}
    return stored_tree(owner, noisy_table(800), "y", ["x"], **options)


@pytest.fixture
def url(stored):
    return f"/decisions/from-tree/{stored.pk}/list/"


def test_without_a_file_it_plans_for_a_fifth_of_the_table(owner_client, url):
    page = owner_client.get(url, {"cost": "5", "gain": "10"})
    plan = page.context["plan"]
    assert (plan.rows, plan.available) == (160, 800)
    assert page.context["profit"].expected == pytest.approx(10 * plan.finds.expected - 800)
    assert "Score a file to get its list" in page.text


def test_the_list_has_the_best_rows_first_and_guards_formulas(stored, owner_client, url):
    score_upload(owner_client, stored, NEW)
    text = owner_client.post(f"{url}?limit=60%25", {"format": "csv"}).getvalue()
    names = [row[0] for row in csv.reader(io.StringIO(text.decode("utf-8-sig")))]
    assert names[:3] == ["rule", "'=1+1", "Dung"] and len(names) == 4
    workbook = owner_client.post(f"{url}?limit=2", {"format": "xlsx"}).getvalue()
    cells = openpyxl.load_workbook(io.BytesIO(workbook)).active["A"][1:]
    assert [(cell.value, cell.data_type) for cell in cells] == [("=1+1", "s"), ("Dung", "s")]


def test_empty_rows_and_rows_outside_the_filter_are_on_no_list(owner, owner_client):
    steps = (FilterRows(Condition("x", high=0.85, blank=True)),)
    options = {"method": "cart", "max_depth": 1, "outcome": "yes", "steps": steps}
    stored = stored_tree(owner, noisy_table(800), "y", ["x"], **options)
    score_upload(owner_client, stored, "name,x\nAn,0.1\n,\nBinh,0.9\nChi,0.8\n")
    url = f"/decisions/from-tree/{stored.pk}/list/?limit=100%25"
    text = owner_client.post(url, {"format": "csv"}).getvalue().decode("utf-8-sig")
    assert [row[0] for row in csv.reader(io.StringIO(text))] == ["name", "Chi", "An"]


def test_a_large_list_is_a_job_with_the_same_rows(stored, owner_client, url, monkeypatch):
    score_upload(owner_client, stored, NEW)
    at_once = owner_client.post(f"{url}?limit=3", {"format": "csv"}).getvalue()
    monkeypatch.setattr(files, "CELLS_AT_ONCE", 1)
    owner_client.post(f"{url}?limit=3", {"format": "csv"})
    with Job.objects.latest("created").result_file.open("rb") as file:
        assert file.read() == at_once


def test_nobody_gets_a_list_from_anothers_file(
    stored, owner_client, teammate, teammate_client, outsider_client, url
):
    stored.share_with(teammate, Access.VIEW)
    score_upload(owner_client, stored, NEW)
    address = f"{url}?file={ScoredFile.objects.get().pk}"
    refused = teammate_client.post(address, {"format": "csv"})
    assert refused.status_code == 422 and "new.csv" not in refused.text
    assert outsider_client.get(address).status_code == 404


@pytest.mark.parametrize("query", ["limit=0.2", "limit=120%25", "limit=", "cost=-1", "gain=lots"])
def test_bad_input_is_marked(owner_client, url, query):
    page = owner_client.get(f"{url}?{query}")
    assert page.status_code == 422 and [*page.context["form"].errors] == [query.split("=")[0]]


def listed(client, url, query):
    text = client.post(f"{url}?{query}", {"format": "csv"}).getvalue().decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text), delimiter=";" if ";" in text else ","))


def test_the_list_goes_by_each_rows_own_amount_as_its_file_writes_it(stored, owner_client, url):
    score_upload(
        owner_client, stored, "name;x;Noise\nAn;0,1;1.250.000 ₫\nBa;0,9;2.000 ₫\nChi;0,8;9.500 ₫\n"
    )
    rows = listed(owner_client, url, "limit=2&stake=noise&gain=30%25&cost=100")
    assert [row["name"] for row in rows] == ["An", "Chi"]
    chance, profit = (float(rows[0][n].replace(",", ".")) for n in ("chance", "expected profit"))
    assert profit == pytest.approx(chance * 0.3 * 1_250_000 - 100, rel=1e-5)


def test_a_workbooks_numbers_and_a_file_without_the_column(stored, owner_client, url):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in ("name", "x", "noise"), ("An", 0.9, 1.125), ("Ba", 0.9, "12"), ("Chi", 0.9, 2):
        book.active.append(row)
    book.save(file)
    upload = SimpleUploadedFile("new.xlsx", file.getvalue())
    owner_client.post(reverse("scoring:upload", args=[stored.pk]), {"file": upload})
    assert owner_client.get(url, {"stake": "noise"}).context["plan"].stake.own.tolist() == [
        1.125,
        12,
        2,
    ]
    score_upload(owner_client, stored, NEW)
    assert "The file has no numbers under “noise”" in owner_client.get(url, {"stake": "noise"}).text


def test_someone_without_the_rows_cannot_total_another_column(
    stored, teammate, teammate_client, url
):
    stored.share_with(teammate, Access.VIEW)
    page = teammate_client.get(url, {"stake": "noise"})
    assert page.context["plan"].stake is None and "noise" not in page.context["form"].as_p()


def test_a_number_is_acted_on_by_its_total(owner, owner_client):
    stored = stored_tree(owner, noisy_table(400), "x", ["y"], method="cart", prune=False)
    page = owner_client.get(f"/decisions/from-tree/{stored.pk}/", follow=True)
    assert page.context["plan"].all_finds == pytest.approx(
        400 * stored.tree.target.value(stored.tree.root)
    )
    assert "Mean in training" in page.text
