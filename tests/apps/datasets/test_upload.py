import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from apps.datasets.models import Dataset
from apps.datasets.samples import SAMPLES
from tests.datasets import make_dataset

pytestmark = pytest.mark.django_db
CSV = b"size,bought\n1,yes\n2,no\n"


def upload(client, content, name="sales.csv", **options):
    data = {"file": SimpleUploadedFile(name, content), **options}
    return client.post(reverse("datasets:upload"), data, follow=True)


def test_an_upload_keeps_the_original_and_leads_to_the_profile(owner_client, stored_files):
    response = upload(owner_client, CSV)
    dataset = Dataset.objects.get()
    assert response.redirect_chain[0][0] == reverse("profiling:profile", args=[dataset.pk])
    assert (dataset.name, dataset.current.rows) == ("sales.csv", 2)
    assert dataset.current.table()["bought"].texts() == ["yes", "no"]
    assert len(stored_files()) == 2
    original = owner_client.get(reverse("datasets:original", args=[dataset.pk]))
    assert b"".join(original.streaming_content) == CSV


def test_what_was_skipped_is_shown_where_the_user_lands(owner_client):
    response = upload(owner_client, b"<b>Sales</b> report\n\n" + CSV)
    assert "Skipped above the table: “&lt;b&gt;Sales&lt;/b&gt; report”" in response.text


@pytest.mark.parametrize(("content", "cause"), [(b"", "The file is empty"), (b"%PDF-1", "a PDF")])
def test_a_bad_file_is_explained_and_leaves_nothing(owner_client, stored_files, content, cause):
    assert cause in upload(owner_client, content).text
    assert (Dataset.objects.count(), stored_files()) == (0, [])


def test_options_let_a_refused_file_in(owner_client):
    assert "Row 4 has more cells" in upload(owner_client, CSV + b"3,no,really\n").text
    upload(owner_client, CSV + b"3,no,really\n", skip_long_rows="on")
    assert Dataset.objects.get().current.rows == 2


def test_a_file_past_the_limit_is_not_stored(owner_client, settings, stored_files):
    settings.MAX_UPLOAD_BYTES = 2**20
    response = upload(owner_client, CSV * 100_000)
    assert (response.status_code, stored_files()) == (422, [])
    assert "limit of 1 MiB" in response.text


def test_no_file_is_an_error_on_the_form(owner_client):
    response = owner_client.post(reverse("datasets:upload"))
    assert (response.status_code, "Choose a file first." in response.text) == (422, True)


def test_pasted_cells(owner_client):
    owner_client.post(reverse("datasets:paste"), {"cells": "\tGiá\r\nA\t1,5\r\nB\t2\r\n"})
    table = Dataset.objects.get().current.table()
    assert (table.names, table["Giá"].data.tolist()) == (["Column A", "Giá"], [1.5, 2])


def test_pasted_cells_that_cannot_be_read_stay_in_the_form(owner_client):
    url, cells = reverse("datasets:paste"), {"cells": "only\ta header"}
    page = owner_client.post(url, cells, headers={"HX-Request": "true"}).text
    assert "only\ta header</textarea>" in page
    assert "header but no rows" in page


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.file)
def test_each_sample_opens_without_a_warning(owner_client, sample):
    owner_client.post(reverse("datasets:sample"), {"sample": sample.file})
    assert Dataset.objects.get().current.report.notes == ()


def test_only_the_listed_samples_open(owner_client):
    assert owner_client.post(reverse("datasets:sample"), {"sample": "churn.py"}).status_code == 404


def test_the_list_shows_what_the_user_may_see_in_few_queries(
    owner, outsider, owner_client, django_assert_max_num_queries
):
    for number in range(6):
        make_dataset(owner, CSV, f"mine {number}")
    make_dataset(outsider, CSV, "theirs")
    with django_assert_max_num_queries(6):
        page = owner_client.get(reverse("datasets:list")).text
    assert "mine 5" in page
    assert "theirs" not in page
    assert "mine 5" not in owner_client.get(reverse("datasets:list"), {"q": "E 2"}).text
