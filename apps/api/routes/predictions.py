from ninja import File, Form, Router, Status, UploadedFile

from apps.accounts.requests import SignedInRequest
from apps.api.reading_options import reading_options
from apps.api.routes.datasets import OPTIONS
from apps.api.schemas import JobOut, Prediction, PredictionOrder
from apps.jobs.models import Job
from apps.scoring.tasks import Format, start_scoring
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
