import pytest
from django.core.files.base import ContentFile
from django.urls import reverse

from apps.accounts.access import Access
from apps.datasets.models import Dataset
from tests.datasets import make_dataset
from tests.trees import stored_tree
from treeweb.engine.errors import InputError

pytestmark = pytest.mark.django_db
CSV = "region,size,bought\n1,5,Yes\n2,-999,yes\n3,7,No\n1,8,Yes\n"


def current():
    return Dataset.objects.get().current


def adjust(client, **change):
    url = reverse("datasets:adjust", args=[current().dataset_id])
    return client.post(url, {"version": current().pk} | change)


def test_options_make_a_new_version(owner, owner_client):
    dataset = make_dataset(owner, CSV, types={"region": "category"})
    options = {"blank_markers": "-999\r\n", "last_row": "4"}
    owner_client.post(reverse("datasets:reread", args=[dataset.pk]), options)
    table = current().table()
    assert (table["size"].texts(), table["region"].kind) == (["5", "", "7"], "category")
    assert "1 blank" in owner_client.get(dataset.get_absolute_url()).text


def test_options_that_fail_change_nothing_and_stay_in_the_form(owner, owner_client):
    dataset = make_dataset(owner, CSV)
    url = reverse("datasets:reread", args=[dataset.pk])
    page = owner_client.post(url, {"header_row": 77}, headers={"HX-Request": "true"}).text
    assert "Row 77 is empty" in page
    assert 'value="77"' in page
    assert owner_client.post(url, {"header_row": -1}).status_code == 422
    assert dataset.versions.count() == 1


def test_a_type_can_be_chosen_and_given_back(owner, owner_client):
    make_dataset(owner, CSV)
    adjust(owner_client, as_category=0)
    assert current().table()["region"].labels == ("1", "2", "3")
    adjust(owner_client, as_found=0)
    assert current().table()["region"].kind == "number"


def test_a_merge_can_be_undone_and_done_again(owner, owner_client):
    dataset = make_dataset(owner, CSV)
    assert "“yes” → “Yes”" in owner_client.get(dataset.get_absolute_url()).text
    adjust(owner_client, keep_spellings=2)
    assert set(current().table()["bought"].labels) == {"No", "Yes", "yes"}
    adjust(owner_client, merge_spellings=2)
    assert current().table()["bought"].labels == ("No", "Yes")


def test_an_ambiguous_date_is_asked_about_before_anything_is_learned(owner, owner_client):
    dataset = make_dataset(owner, "day,bought\n03/04/2025,yes\n05/06/2025,no\n")
    page = owner_client.get(dataset.get_absolute_url()).text
    assert all(text in page for text in ("“03/04/2025” mean?", "April 3, 2025", "March 4, 2025"))
    with pytest.raises(InputError, match="two ways"):
        current().table()
    response = adjust(owner_client, date_order="dmy")
    assert response.url == reverse("profiling:profile", args=[dataset.pk])
    assert current().table()["day"].texts() == ["2025-04-03", "2025-06-05"]


@pytest.mark.parametrize(
    "change", [{"version": 0}, {"as_date": 9}, {"decimal": ";"}, {"last_row": "x"}]
)
def test_a_stale_or_faulty_button_is_refused(owner, owner_client, change):
    dataset = make_dataset(owner, CSV)
    assert adjust(owner_client, **change).status_code == 400
    assert dataset.versions.count() == 1


def test_a_tree_keeps_its_version_while_unused_ones_go(
    owner, owner_client, stored_files, django_capture_on_commit_callbacks
):
    dataset = make_dataset(owner, CSV)
    tree = stored_tree(owner, dataset, "bought", by_hand=True)
    with django_capture_on_commit_callbacks(execute=True):
        for last_row in (4, 3, 4, 3):
            adjust(owner_client, last_row=last_row)
    tree.refresh_from_db()
    assert (len(tree.dataset_version.table()), current().rows) == (4, 2)
    assert (dataset.versions.count(), len(stored_files())) == (3, 4)


def test_a_viewer_sees_the_rows_but_cannot_change_the_reading(owner, teammate, teammate_client):
    dataset = make_dataset(owner, CSV)
    dataset.share_with(teammate, Access.VIEW)
    page = teammate_client.get(dataset.get_absolute_url()).text
    assert "-999" in page
    assert "Read again" not in page
    assert adjust(teammate_client, as_category=0).status_code == 403


def test_the_preview_shows_one_page_of_rows_and_columns(owner, owner_client):
    rows = [[f"r{row}c{column}" for column in range(70)] for row in range(120)]
    dataset = make_dataset(owner, "\n".join(map(",".join, rows)))
    page = owner_client.get(dataset.get_absolute_url(), {"page": 2, "columns": 2}).text
    assert [cell in page for cell in ("r51c60", "r50c60", "r51c59")] == [True, False, False]


def test_any_row_of_a_long_file_can_be_skipped_and_kept_again(owner, owner_client):
    lines = [f"k{n},{n % 7},{'ab'[n % 2]}" for n in range(300)]
    lines[150:150] = ["", "key,size,kind"]
    dataset = make_dataset(owner, "\n".join(["key,size,kind", *lines]))
    page = owner_client.get(dataset.get_absolute_url() + "?page=4").text
    assert 'name="keep_row" value="153"' in page and 'name="skip_row" value="170"' in page
    adjust(owner_client, skip_row=170)
    assert (current().rows, "k166" in current().table()["key"].labels) == (299, False)
    assert 'name="keep_row" value="170"' in owner_client.get(dataset.get_absolute_url()).text
    adjust(owner_client, keep_row=170)
    adjust(owner_client, keep_row=153)
    assert (current().rows, current().options.skip_rows) == (301, ())


def test_rows_can_be_typed_as_ranges(owner, owner_client):
    url = reverse("datasets:reread", args=[make_dataset(owner, CSV).pk])
    assert "such as 5, 9-12" in owner_client.post(url, {"skip_rows": "2 to 4"}).text
    owner_client.post(url, {"skip_rows": "2 - 4"})
    adjust(owner_client, keep_row=3)
    assert current().table()["size"].texts() == ["-999", "8"]
    assert 'value="2, 4"' in owner_client.get(current().dataset.get_absolute_url()).text


@pytest.mark.parametrize(
    ("content", "asked", "answer", "rows"),
    [
        ("a,n\nN,10\nS,20\nE,30\nAll,60", "Is row 5 part of", {"asked_rows": "skip"}, 3),
        ("a,n\nN,10\nS,20\nE,30\nAll,60", "Is row 5 part of", {"asked_rows": "keep"}, 4),
        ("Ann,34\nBob,51\nCy,28\nDi,40", "Does row 1 hold the names", {"header_row": 0}, 4),
    ],
)
def test_a_doubtful_row_is_asked_about(owner, owner_client, content, asked, answer, rows):
    dataset = make_dataset(owner, content)
    assert asked in owner_client.get(dataset.get_absolute_url()).text
    with pytest.raises(InputError, match=r"Row \d can be read in two ways"):
        current().table()
    adjust(owner_client, **answer)
    assert len(current().table()) == rows


def test_a_doubtful_code_page_is_chosen_by_its_spelling(owner, owner_client):
    content = ("name,city\n" + "Ann,London\nBob,Paris\n" * 10 + "Dvořák,Plzeň\n").encode("cp1250")
    owner_client.post(reverse("datasets:upload"), {"file": ContentFile(content, "names.csv")})
    page = owner_client.get(current().dataset.get_absolute_url()).text
    assert 'value="cp1250"><strong>Dvořák</strong>' in page
    adjust(owner_client, encoding="cp1250")
    assert "Dvořák" in current().table()["name"].labels
