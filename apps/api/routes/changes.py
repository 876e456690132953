from typing import Any, Literal

from msgspec import UNSET
from ninja import Field, Router, Status

from apps.accounts.requests import SignedInRequest
from apps.api.schemas import JobOut, Order
from apps.changes.tasks import RefreshOrder, start_refresh
from apps.datasets.models import Dataset
from apps.jobs.models import Job
from apps.trees.models import StoredTree
from treeweb.engine.errors import InputError
from treeweb.engine.rules.change import change_of, followed_target
from treeweb.engine.rules.periods import periods
from treeweb.engine.trees.earlier import LONGEST_NAME

router = Router()


class Refresh(Order):
    dataset: int
    rename: dict[str, str] = Field(
        {}, description="From the tree's columns to the dataset's.", examples=[{"Age": "Years"}]
    )
    keep_filters: bool = True
    then: str = Field("", max_length=LONGEST_NAME, examples=["March"])
    now: str = Field("", max_length=LONGEST_NAME, examples=["April"])
    true_rate: float | None = Field(
        None, gt=0, lt=1, description="In place of the tree's; null for no correction."
    )


@router.post("/{int:id}/refresh", response={202: JobOut})
def refresh_tree(request: SignedInRequest, id: int, order: Refresh) -> Status[Job]:
    """Count the splits on another dataset. The job's result is the new tree, `{"tree": id}`."""
    stored = StoredTree.objects.get_for(request.user, id)
    dataset = Dataset.objects.get_for(request.user, order.dataset)
    rate = order.true_rate if "true_rate" in order.model_fields_set else UNSET
    chosen = RefreshOrder(order.rename, order.keep_filters, order.then, order.now, rate)
    return Status(202, start_refresh(request.user, stored, dataset, chosen))


@router.get("/{int:id}/change")
def get_change(request: SignedInRequest, id: int, outcome: str | None = None) -> dict[str, Any]:
    """Then against now for a refreshed tree, as `treeweb refresh --json` gives it."""
    change = change_of(StoredTree.objects.get_for(request.user, id).tree, outcome)
    if change is None:
        raise InputError("This tree was never counted on new rows, so nothing has changed.")
    return change.as_json()


@router.get("/{int:id}/periods")
def get_periods(
    request: SignedInRequest,
    id: int,
    date: str,
    by: Literal["month", "quarter", "year"] | None = None,
    outcome: str | None = None,
) -> dict[str, Any]:
    """Each rule's rate or mean by the periods of the column `date`."""
    stored = StoredTree.objects.get_for(request.user, id)
    sample, target = stored.sample_for(request.user), followed_target(stored.tree, outcome)
    return periods(stored.tree, sample, target, date, by).as_json()
