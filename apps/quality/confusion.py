"""The confusion matrix as a page shows it."""

from dataclasses import dataclass

import numpy as np

from treeweb.engine.trees.quality.evaluation import Evaluation

ROOMY_CLASSES = 6
LETTERS_IN_HALF_A_PAGE = 40
MATRIX_CLASSES = 40
MISTAKES_LISTED = 20


@dataclass(frozen=True)
class Cell:
    """`share` is of the rows that really have the class."""

    actual: int
    predicted: int
    actual_label: str
    predicted_label: str
    rows: float
    share: float


def _cell(evaluation: Evaluation, actual: int, predicted: int) -> Cell:
    rows, classes = evaluation.confusion[actual, predicted].item(), evaluation.class_captions
    share = rows / (evaluation.class_scores[actual].rows or 1)
    return Cell(actual, predicted, classes[actual], classes[predicted], rows, share)


def confusion_context(evaluation: Evaluation) -> dict[str, object]:
    """The matrix or, where it would be too large to read, its commonest mistakes."""
    every = range(len(evaluation.classes))
    wrong = evaluation.confusion * ~np.eye(len(every), dtype=bool)
    if len(every) <= MATRIX_CLASSES:
        matrix = [[_cell(evaluation, actual, predicted) for predicted in every] for actual in every]
        dense = len(every) > ROOMY_CLASSES
        wide = dense or sum(map(len, evaluation.class_captions)) > LETTERS_IN_HALF_A_PAGE
        return {"matrix": matrix, "dense": dense, "wide": wide, "worst": wrong.max().item()}
    places = np.argsort(-wrong, axis=None, kind="stable")[:MISTAKES_LISTED].tolist()
    cells = [_cell(evaluation, *divmod(place, len(every))) for place in places if wrong.flat[place]]
    return {"mistakes": cells}
