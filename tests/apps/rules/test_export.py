import io

import pypdf
import pytest

from apps.accounts.access import Access
from apps.rules import exporting
from treeweb.engine.exports.rule_formats import EXTENSIONS


def pdf_text(content):
    return " ".join(page.extract_text() for page in pypdf.PdfReader(io.BytesIO(content)).pages)


@pytest.mark.parametrize("format", EXTENSIONS)
def test_every_format_downloads(owner_client, transport, url, format):
    response = owner_client.get(url("export", transport), {"format": format})
    assert response.filename == f"Tree for Đi xe.{EXTENSIONS[format]}"
    assert len(response.getvalue()) > 500


def test_the_filtered_view_is_marked_as_partial_unless_all_is_asked_for(
    owner_client, transport, url
):
    query = {"format": "csv", "predicts": 1}
    response = owner_client.get(url("export", transport), query)
    assert response.filename == "Tree for Đi xe (partial).csv"
    assert response.getvalue().decode().count("Partial: 3 of the 6 rules") >= 3
    whole = owner_client.get(url("export", transport), query | {"whole": "on"})
    assert len(whole.getvalue().splitlines()) == 7


def test_the_shortened_list_is_named_and_keeps_its_order(owner_client, transport, url):
    query = {"format": "text", "set": "short", "sort": "-number"}
    response = owner_client.get(url("export", transport), query)
    assert response.filename == "Tree for Đi xe (shortened).txt"
    assert response.getvalue().startswith(b"1. If")


def test_sql_options(owner_client, transport, url):
    query = {"format": "sql", "dialect": "mysql", "table": "trips"}
    assert owner_client.get(url("export", transport), query).getvalue().endswith(b"`trips` data\n")


def test_a_large_report_is_a_job(owner, owner_client, transport, url, monkeypatch):
    monkeypatch.setattr(exporting, "QUICK_REPORT_NODES", 1)
    response = owner_client.get(url("export", transport), {"format": "pdf", "paper": "letter"})
    job = owner.jobs.get(result_name="Tree for Đi xe.pdf")
    assert response.url == job.get_absolute_url()
    with job.result_file.open("rb") as file:
        assert "Cao or Vừa" in pdf_text(file.read())


def test_the_report_names_the_dataset_only_to_those_who_may_see_it(
    owner_client, teammate, teammate_client, transport, url
):
    transport.share_with(teammate, Access.VIEW)
    dataset = transport.dataset_version.dataset.name
    for client, named in ((owner_client, True), (teammate_client, False)):
        content = client.get(url("export", transport), {"format": "pdf"}).getvalue()
        assert (dataset in pdf_text(content)) == named


@pytest.mark.parametrize("query", [{}, {"format": "doc"}, {"format": "csv", "q": "zzz"}])
def test_an_impossible_export_is_refused(owner_client, transport, url, query):
    assert owner_client.get(url("export", transport), query).status_code == 400
