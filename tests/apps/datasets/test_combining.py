import io

import pandas as pd
import pytest

from apps.accounts.access import Access
from apps.api.models import Token
from apps.datasets.combining import Source, start_appending
from apps.datasets.models import Dataset
from apps.datasets.reading import start_rereading
from tests.connections import fetched, make_connection, shop
from tests.datasets import make_dataset
from treeweb.engine.errors import InputError
from treeweb.engine.profiling.advice import choose_columns


@pytest.fixture
def book(owner):
    content = io.BytesIO()
    with pd.ExcelWriter(content) as writer:
        for sheet, cells in {
            "Jan": {"id": [1, 2, 3], "fee": ["750.000 ₫", "20.000 ₫", "5.000 ₫"]},
            "Feb": {"FEE": ["1.000.000 ₫", "8.000 ₫"], "ID": [3, 4]},
        }.items():
            pd.DataFrame(cells).to_excel(writer, sheet_name=sheet, index=False)
    return make_dataset(owner, content.getvalue(), sheet="Jan")


def post(client, user, path, **order):
    headers = {"Authorization": f"Bearer {Token.issue(user, path)}"}
    return client.post(f"/api/v1/datasets/{path}", order, "application/json", headers=headers)


def test_a_viewer_appends_sheets_into_a_dataset_that_outlives_them(book, teammate, client):
    book.share_with(teammate, Access.VIEW)
    result = post(client, teammate, f"{book.pk}/append", sheets=["Feb"]).json()["result"]
    assert book.versions.count() == 1
    book.delete()
    made = Dataset.objects.get_for(teammate, result["dataset"], Access.OWN)
    before = made.current
    assert start_rereading(teammate, made, before.options).state == "done"
    again = Dataset.objects.get().current
    assert again.pk != before.pk and again.digest == before.digest
    assert again.report.notes == before.report.notes
    again.parquet.storage.delete(again.parquet.name)
    table = again.load()
    assert table["fee"].data.tolist() == [750e3, 20e3, 5e3, 1e6, 8e3]
    assert table["fee"].notation.forms == ("9 ₫",)
    assert table["Source"].texts() == ["Jan"] * 3 + ["Feb"] * 2
    assert "next month" in str(choose_columns(table, "fee")[1]["Source"])


def test_the_api_looks_up_in_a_sheet_and_counts_the_matches(book, owner, client):
    result = post(client, owner, f"{book.pk}/lookup", sheet="Feb").json()["result"]
    assert (result["rows"], result["matched"]) == (3, 1)
    table = Dataset.objects.get(pk=result["dataset"]).current.table()
    assert table["FEE (2)"].texts() == ["", "", "1000000"]


def test_every_source_needs_access(book, outsider, outsider_client, client):
    own = make_dataset(outsider, "id,x\n1,2\n3,4\n")
    assert post(client, outsider, f"{own.pk}/append", datasets=[book.pk]).status_code == 404
    assert post(client, outsider, f"{own.pk}/lookup", dataset=book.pk).status_code == 404
    assert outsider_client.get(f"/datasets/{own.pk}/lookup/?other={book.pk}").status_code == 404
    refused = outsider_client.post(f"/datasets/{own.pk}/append/", {"datasets": book.pk})
    assert refused.status_code == 422 and Dataset.objects.count() == 2


def test_a_sample_is_never_combined(book, owner, owner_client):
    large = fetched(owner, make_connection(shop(rows=300), owner), sample_rows=150)
    with pytest.raises(InputError, match="only a sample"):
        start_appending(owner, [Source(book.pk), Source(large.pk)])
    assert "only a sample" in owner_client.get(f"/datasets/{book.pk}/lookup/?other={large.pk}").text
