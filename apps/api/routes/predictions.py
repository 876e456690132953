from ninja import File, Form, Router, Schema, Status, UploadedFile

from apps.accounts.access import Access
from apps.accounts.requests import SignedInRequest
from apps.api.reading_options import reading_options
from apps.api.routes.datasets import OPTIONS
from apps.api.schemas import JobOut, Prediction, PredictionOrder
from apps.datasets.models import Dataset
from apps.jobs.models import Job
from apps.scoring.sources import SourceFormat, start_scoring_source
from apps.scoring.tasks import Format, start_scoring
from apps.trees.counting import start_counting
from apps.trees.models import StoredTree
from treeweb.engine.errors import InputError
from treeweb.engine.scoring.case import score_case

router = Router()


@router.post("/{int:id}/predict", response=list[Prediction], exclude_none=True)
def predict_cases(request: SignedInRequest, id: int, order: PredictionOrder) -> list[Prediction]:
    """Each case names every column that the tree asks about; a blank is null."""
    tree = StoredTree.objects.get_for(request.user, id).tree
    predictions = []
    for number, case in enumerate(order.cases, 1):
        try:
            answer = score_case(tree, case)
        except InputError as error:
            raise InputError(
                "Case %(number)s: %(cause)s", number=number, cause=str(error)
            ) from None
        fields = {"sentence": answer.sentence, "notes": answer.notes, **answer.results}
        predictions.append(Prediction.model_validate(fields))
    return predictions


@router.post("/{int:id}/predict-file", response={202: JobOut})
def predict_file(
    request: SignedInRequest,
    id: int,
    file: File[UploadedFile],
    format: Form[Format] = "csv",
    options: str = OPTIONS,
) -> Status[Job]:
    """The job's `download` is the file with the tree's results added as columns."""
    stored = StoredTree.objects.get_for(request.user, id)
    return Status(202, start_scoring(request.user, stored, file, reading_options(options), format))


class SourceOrder(Schema):
    dataset: int
    format: SourceFormat = "parquet"


@router.post("/{int:id}/predict-source", response={202: JobOut})
def predict_source(request: SignedInRequest, id: int, order: SourceOrder) -> Status[Job]:
    """All rows of the table or query behind a dataset. The job's `download` is a file, or SQL."""
    stored = StoredTree.objects.get_for(request.user, id)
    dataset = Dataset.objects.get_for(request.user, order.dataset)
    return Status(202, start_scoring_source(request.user, stored, dataset, order.format))


@router.post("/{int:id}/count", response={202: JobOut})
def count_all_rows(request: SignedInRequest, id: int) -> Status[Job]:
    """For a tree on a large source: count its figures on all the rows as they are now."""
    stored = StoredTree.objects.get_for(request.user, id, Access.EDIT)
    stored.large_version_for(request.user)
    return Status(202, start_counting(request.user, stored))
