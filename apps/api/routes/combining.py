from ninja import Field, Router, Status

from apps.accounts.requests import SignedInRequest
from apps.api.schemas import JobOut, Order
from apps.datasets.combining import Source, start_appending, start_looking_up
from apps.jobs.models import Job

router = Router()


class Append(Order):
    sheets: list[str] = Field([], description="Other sheets of this dataset's workbook.")
    datasets: list[int] = []
    name: str = ""


class LookUp(Order):
    dataset: int | None = Field(None, description="The one to look in; by default this one.")
    sheet: str | None = Field(None, description="Another sheet of its workbook.")
    key: str = Field("", description="Guessed if neither key is named.")
    other_key: str = Field("", description="The key's name in the other table, if it differs.")
    columns: list[str] = Field([], description="By default all but the key.")
    name: str = ""


@router.post("/{int:id}/append", response={202: JobOut})
def append_rows(request: SignedInRequest, id: int, order: Append) -> Status[Job]:
    """The job's result is a new dataset, `{"dataset": id, "rows": n}`."""
    sources = [Source(id), *(Source(id, s) for s in order.sheets), *map(Source, order.datasets)]
    return Status(202, start_appending(request.user, sources, name=order.name))


@router.post("/{int:id}/lookup", response={202: JobOut})
def look_up_columns(request: SignedInRequest, id: int, order: LookUp) -> Status[Job]:
    """The job's result is a new dataset, `{"dataset": id, "rows": n, "matched": n}`."""
    other = Source(id if order.dataset is None else order.dataset, order.sheet)
    choices = order.model_dump(exclude={"dataset", "sheet"})
    return Status(202, start_looking_up(request.user, id, other, **choices))
