import pandas as pd
import pytest
from django.core.files.base import ContentFile

from apps.accounts.access import Access
from apps.api.models import Token
from apps.trees.models import StoredTree
from tests.datasets import make_dataset
from tests.months import month
from tests.trees import stored_tree
from treeweb.engine.exports.report.changes import Changes
from treeweb.engine.exports.report.data import data_blocks
from treeweb.engine.rules.wording import Wording
from treeweb.engine.tables.conditions import Condition
from treeweb.engine.tables.steps import FilterRows

pytestmark = pytest.mark.django_db


def dataset_of(owner, frame, name="", **options):
    return make_dataset(owner, frame.to_csv(index=False), name, **options)


@pytest.fixture
def march(owner):
    return stored_tree(owner, dataset_of(owner, month(1), "March"), "Left", ["Age", "Plan"])


def submit(client, address, **changes):
    form = client.get(address).context["form"]
    data = {field.name: field.value() or "" for field in form}
    return client.post(address, data | changes, follow=True)


def test_an_imported_tree_gets_rows_and_the_old_tree_stays(owner, owner_client, march):
    imported = StoredTree.store(owner, "Imported", march.tree)
    april = dataset_of(owner, month(2, basic_young_rate=0.46), "April")
    page = submit(owner_client, f"/trees/{imported.pk}/changes/refresh/?dataset={april.pk}")
    new = page.context["stored"]
    assert (new.name, new.source, new.sample().totals(new.sample().train_rows)) == (
        "Imported · April",
        april,
        new.tree.root.train,
    )
    assert "Beyond chance" in page.text and "rose from" in page.text
    assert StoredTree.objects.get(pk=imported.pk).document == imported.document


def test_a_missing_column_is_asked_for_and_what_was_typed_stays(owner, owner_client, march):
    april = dataset_of(owner, month(2).rename(columns={"Age": "<b>Years"}))
    address = f"/trees/{march.pk}/changes/refresh/?dataset={april.pk}"
    refused = submit(owner_client, address, now="Spring")
    assert refused.status_code == 422
    assert "“Age”" in refused.text and "Spring" in refused.text
    assert "--rename" not in refused.text and "<b>Years" not in refused.text
    (field,) = refused.context["form"].missing
    page = submit(owner_client, address, **{field.name: "1"})
    assert "<b>Years" in page.context["tree"].used_columns
    assert "<b>Years" not in page.text


def test_a_dropped_file_is_read_with_the_types_that_the_tree_knows(owner, owner_client):
    def coded(frame):
        return frame.assign(Plan=frame.Plan.map({"Basic": 2, "Plus": 1, "Max": 3}))

    dataset = dataset_of(owner, coded(month(1)), types={"Plan": "category"})
    stored = stored_tree(owner, dataset, "Left", ["Age", "Plan"])
    file = ContentFile(coded(month(2)).to_csv(index=False).encode(), "april.csv")
    page = owner_client.post(f"/trees/{stored.pk}/changes/upload/", {"file": file}, follow=True)
    assert "It has every column that the tree needs" in page.text


def test_a_filter_on_last_month_can_be_dropped(owner, owner_client):
    dataset = dataset_of(owner, pd.concat([month(1).assign(M="mar"), month(2).assign(M="feb")]))
    steps = (FilterRows(Condition("M", values=("mar",))),)
    stored = stored_tree(owner, dataset, "Left", ["Age", "Plan"], steps=steps)
    april = dataset_of(owner, month(3).assign(M="apr"))
    address = f"/trees/{stored.pk}/changes/refresh/?dataset={april.pk}"
    assert "No row passes the filter" in submit(owner_client, address).text
    assert submit(owner_client, address, keep_filters="").context["tree"].root.rows == 3000


def test_a_viewer_without_the_dataset_sees_the_change_but_no_values(
    owner, owner_client, teammate, teammate_client, march
):
    frame = month(2)
    frame.loc[:4, "Plan"] = "Secret plan"
    address = f"/trees/{march.pk}/changes/refresh/?dataset={dataset_of(owner, frame).pk}"
    own = submit(owner_client, address)
    assert "Secret plan" in own.text and "2026-03" in own.text
    own.context["stored"].share_with(teammate, Access.VIEW)
    shared = teammate_client.get(own.request["PATH_INFO"]).text
    assert "Then against now" in shared
    assert "Secret plan" not in shared and "2026-03" not in shared


def test_the_api_refreshes_and_tells_the_change(owner, client, march):
    client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {Token.issue(owner, 'script')}"
    frame = month(2, month=4).rename(columns={"Age": "Years"})
    order = {"dataset": dataset_of(owner, frame).pk, "rename": {"Age": "Years"}}
    assert client.get(f"/api/v1/trees/{march.pk}/change").status_code == 400
    job = client.post(f"/api/v1/trees/{march.pk}/refresh", order, "application/json").json()
    new, rate = f"/api/v1/trees/{job['result']['tree']}", (frame.Left == "Yes").mean()
    assert client.get(f"{new}/change").json()["now"] == rate
    by_month = client.get(f"{new}/periods?date=Day").json()
    assert (by_month["periods"], by_month["all"][0]["value"]) == (["2026-04"], rate)


def test_the_true_rate_of_the_new_rows_is_asked_for(owner, owner_client):
    old = stored_tree(owner, dataset_of(owner, month(1)), "Left", ["Age"], true_rate=0.02)
    address = f"/trees/{old.pk}/changes/refresh/?dataset={dataset_of(owner, month(2)).pk}"
    assert 'name="true_rate" value="2"' in owner_client.get(address).text
    assert "from 2.0% to 3.0%" in submit(owner_client, address, true_rate="3").text
    real = (month(2).Left == "Yes").mean()
    assert f"from 2.0% to {real:.1%}" in submit(owner_client, address, true_rate="").text


def test_a_refreshed_tree_is_not_said_to_be_edited_or_to_have_changed(owner, owner_client):
    march, april = dataset_of(owner, month(1)), dataset_of(owner, month(2))
    old = stored_tree(owner, march, "Left", ["Age"], method="chaid", set_aside=0.25)
    new = submit(owner_client, f"/trees/{old.pk}/changes/refresh/?dataset={april.pk}")
    address = f"/trees/{new.context['stored'].pk}"
    assert "edited by hand" not in owner_client.get(f"{address}/quality/").text
    assert "Counted on new rows" in owner_client.get("/trees/").text
    assert "CHAID" in str(data_blocks(old.tree))
    assert "Chance alone" in Changes.of(new.context["change"], Wording(old.tree)).in_brief
