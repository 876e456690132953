from typing import Any, Literal

from django.db.models import QuerySet
from msgspec import UNSET
from ninja import File, Form, Router, Status, UploadedFile
from ninja.pagination import paginate

from apps.accounts.access import Access
from apps.accounts.requests import SignedInRequest
from apps.api.reading_options import DESCRIPTION, reading_options
from apps.api.schemas import DatasetOut, JobOut, OwnedOut
from apps.datasets.models import Dataset
from apps.datasets.reading import start_rereading, start_upload
from apps.jobs.models import Job
from apps.profiling.tasks import wait_for_profile
from treeweb.engine.profiling.counts import refuse_counts
from treeweb.engine.trees.settings import Settings

router = Router()
OPTIONS = Form("", description=DESCRIPTION)
PROFILE_EXAMPLE = {
    "rows": 4000,
    "entropy": 0.81,
    "columns": [
        {
            "name": "Contract",
            "type": "category",
            "distinct": 3,
            "blanks": 0,
            "gain": 0.12,
            "use": True,
            "reason": "",
        }
    ],
}


@router.get("", response=list[OwnedOut], url_name="datasets")
@paginate
def list_datasets(request: SignedInRequest) -> QuerySet[Dataset]:
    return Dataset.objects.visible_to(request.user).select_related("owner")


@router.post("", response={202: JobOut}, url_name="datasets")
def upload_dataset(
    request: SignedInRequest, file: File[UploadedFile], name: Form[str] = "", options: str = OPTIONS
) -> Status[Job]:
    """The job's result is `{"dataset": id}`."""
    return Status(202, start_upload(request.user, file, reading_options(options), name))


@router.get("/{int:id}", response=DatasetOut, url_name="dataset")
def get_dataset(request: SignedInRequest, id: int) -> Dataset:
    """While it has `questions`, read it again with the options that they name."""
    return Dataset.objects.get_for(request.user, id)


@router.delete("/{int:id}", response={204: None}, url_name="dataset")
def delete_dataset(request: SignedInRequest, id: int) -> Status[None]:
    """Its trees stay."""
    Dataset.objects.get_for(request.user, id, Access.OWN).delete()
    return Status(204, None)


@router.post("/{int:id}/reading", response={202: JobOut})
def read_again(request: SignedInRequest, id: int, options: str = OPTIONS) -> Status[Job]:
    """These options take the place of the earlier ones. A connection's rows are fetched again."""
    dataset = Dataset.objects.get_for(request.user, id, Access.EDIT)
    return Status(202, start_rereading(request.user, dataset, reading_options(options)))


@router.get(
    "/{int:id}/profile",
    openapi_extra={
        "responses": {200: {"content": {"application/json": {"example": PROFILE_EXAMPLE}}}}
    },
)
def get_profile(
    request: SignedInRequest,
    id: int,
    target: str | None = None,
    aim: Literal["number", "classes"] | None = None,
    weight: str | None = None,
    sampling_weight: str | None = None,
) -> dict[str, Any]:
    """What `treeweb inspect --json` prints. With a target, each column's gain and advice.

    A table that looks like one of counts needs `weight`, which is empty if each row is one case.
    """
    version = Dataset.objects.get_for(request.user, id).current
    if weight is None:
        refuse_counts(version.table(), target, sampling_weight)
    basis = Settings(
        target or "",
        (),
        aim=aim or UNSET,
        weight=weight or UNSET,
        sampling_weight=sampling_weight or UNSET,
    )
    sampled = {"sampled_from": version.source_rows} if version.source_rows else {}
    return wait_for_profile(request.user, version, basis).to_json() | sampled
