import pytest
from django.test import Client
from pytest_django.asserts import assertContains, assertNotContains

from apps.accounts.access import Access
from apps.api.models import Token
from apps.jobs.models import Job
from apps.profiling import tasks
from apps.profiling.models import StoredProfile
from tests.profiles import ProfilePages
from treeweb.engine.profiling.profile import profile_table

ADVISED = ["CôngViệc", "ThuNhậpGĐ", "NơiSống", "SốNgườiGĐ"]


def used(pages):
    return [name for name, row in pages.rows().items() if row.used]


def test_best_column_is_first_and_record_keeping_ones_are_last_with_reasons(purchases):
    assert list(purchases.rows())[:4] == used(purchases) == ADVISED
    for text in ("0.2467", "0.1022", "0.6935", "It holds names."):
        assertContains(purchases.get(figures="all"), text)


def test_sorting_and_searching(purchases):
    assert next(iter(purchases.rows(sort="distinct"))) == "NơiSống"
    assert list(purchases.rows(q="thunhap")) == ["ThuNhậpGĐ"]
    assert len(purchases.rows(show="unused", sort="nonsense", page="x")) == 3


def test_ticks_are_kept_and_change_the_distinct_valued_verdict(purchases):
    assert purchases.rows()["ThuNhậpGĐ"].distinct_valued
    purchases.post("ticks", shown=[1, 2], use=[1, 2])
    assert set(used(purchases)) == {*ADVISED, "HọVàTên", "SốCMND"}
    assert not purchases.rows()["ThuNhậpGĐ"].distinct_valued
    purchases.post("ticks", preset="none")
    assert used(purchases) == []
    purchases.post("ticks", preset="advised")
    assert used(purchases) == ADVISED


def test_keeping_only_the_columns_that_beat_luck(pages_for):
    lines = "".join(f"{'ab'[row % 2]},{'cd'[row % 20 < 12]},{row % 20 < 10}\n" for row in range(40))
    pages = pages_for("noise,sign,y\n" + lines).predict("y")
    pages.post("ticks", preset="telling")
    assert used(pages) == ["sign"]


def test_ticks_from_a_page_of_another_target_are_refused(purchases):
    stale = purchases.work.key
    purchases.predict("NơiSống")
    assertContains(purchases.post("ticks", key=stale, shown=[4]), "reload", status_code=400)
    assert "CôngViệc" in used(purchases)


def test_each_person_has_their_own_choices(purchases, teammate, teammate_client):
    purchases.dataset.share_with(teammate, Access.VIEW)
    ProfilePages(teammate_client, teammate, purchases.dataset).predict("NơiSống")
    assert purchases.get().context["profile"].target == "MuaMáy"


@pytest.mark.parametrize(
    "page", [["profile"], ["target"], ["reports"], ["column", 3], ["step", 3, "merge"]]
)
def test_outsider_finds_nothing(purchases, outsider_client, page):
    purchases.get()
    assert purchases.get(*page).status_code == 200
    assert outsider_client.get(purchases.url(*page)).status_code == 404


def test_large_table_is_profiled_as_a_job(purchases, monkeypatch):
    monkeypatch.setattr(tasks, "CELLS_WITHOUT_A_JOB", 10)
    assertContains(purchases.get(), purchases.url("start"))
    assert purchases.post("start").url == purchases.url()
    assertContains(purchases.get(), "0.2467")


def test_many_classes_are_profiled_as_a_job_for_pages_and_scripts(pages_for, owner):
    lines = (f"{row % 97},{row % 89},product {row % 900}" for row in range(20_000))
    pages = pages_for("\n".join(["a,b,product", *lines])).predict("product")
    assertContains(pages.get(), pages.url("start"))
    assert not StoredProfile.objects.exists()

    script = Client(headers={"Authorization": f"Bearer {Token.issue(owner, 'script')}"})
    address = f"/api/v1/datasets/{pages.dataset.pk}/profile"
    expected = profile_table(pages.dataset.current.table(), "product").to_json()
    assert script.get(address, {"target": "product"}).json() == expected
    assert Job.objects.filter(function__endswith="work_out_profile").count() == 1


def test_wide_table_is_paged(pages_for):
    lines = [",".join(f"c{j}" for j in range(121))]
    lines += [",".join(str((row + 1) * j % 5 + row % 2) for j in range(121)) for row in range(9)]
    pages = pages_for("\n".join(lines)).predict("c0")
    assert [len(pages.rows(page=page)) for page in (1, 3)] == [50, 20]


def test_markup_in_the_table_stays_text(pages_for):
    pages = pages_for("<i>x,<i>y\n" + "<i>a,<i>p\n<i>b,<i>q\n<i>b,<i>p\n" * 3).predict("<i>y")
    for page in (
        ["profile"],
        ["target"],
        ["column", 0],
        ["step", 0, "merge"],
        ["step", 0, "order"],
    ):
        assertContains(pages.get(*page), "&lt;i&gt;")
        assertNotContains(pages.get(*page), "<i>")


def test_reports_name_rare_classes_and_repeated_rows(pages_for):
    pages = pages_for("x,y\n" + "a,no\n" * 60 + "b,no\n" * 38 + "b,yes\n" * 2 + "a,\n").predict("y")
    for text in (
        "Rare outcomes",
        "97 rows repeat",
        "40 rows match",
        "at least 2 of",
        "1 row is left",
    ):
        assertContains(pages.get("reports"), text)


def test_the_strongest_column_in_use_is_named_as_one_to_check(pages_for):
    rows = "".join(f"{n},{n % 7},{'yes' if n > 70 or n % 9 == 0 else 'no'}\n" for n in range(99))
    pages = pages_for("minutes,age,bought\n" + rows).predict("bought")
    assertContains(pages.get("reports"), "“minutes” tells the most")


def test_a_lone_column_is_not_called_distinct_valued(pages_for):
    page = pages_for("size,y\nS,no\nM,yes\nL,yes\nS,no\n").predict("y").get().text
    assert "Distinct-valued: more" not in page and 'title="Distinct-valued"' not in page
