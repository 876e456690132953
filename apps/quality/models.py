import hashlib
import io
from functools import cached_property

import msgspec
import numpy as np
from django.conf import settings
from django.core.files.base import ContentFile
from django.db import models, transaction

from apps.jobs.files import unique_path
from apps.trees.models import StoredTree
from treeweb.engine.scoring import comparison
from treeweb.engine.trees.quality import cross_validation
from treeweb.engine.trees.quality.evaluation import AnyEvaluation, Evaluation
from treeweb.engine.trees.quality.number_evaluation import NumberEvaluation
from treeweb.engine.trees.settings import Settings


def settings_key(tree_settings: Settings) -> str:
    """Amounts change no prediction, so choosing others keeps a cross-validation."""
    kept = msgspec.structs.replace(tree_settings, amounts=msgspec.UNSET, averages=msgspec.UNSET)
    return hashlib.sha256(msgspec.json.encode(kept.captioned({}))).hexdigest()


class CrossValidation(models.Model):
    """Holds while the tree is what these settings train.

    `predicted` has a class for each row, and -1 where there is none. A table of counts has a line
    of them for each different class that a row's cases were given.
    """

    tree = models.OneToOneField(StoredTree, models.CASCADE, related_name="+")
    settings_key = models.CharField(max_length=64)
    document = models.TextField()
    predicted = models.FileField(upload_to=unique_path)

    def __str__(self) -> str:
        return f"cross-validation of tree {self.tree_id}"

    @classmethod
    def keep(cls, stored: StoredTree, validated: cross_validation.Trial) -> None:
        predicted = io.BytesIO()
        np.save(predicted, _by_row(validated))
        with transaction.atomic():
            # The lock makes two users' runs take turns.
            locked = StoredTree.objects.select_for_update().only("pk").get(pk=stored.pk)
            cls.objects.filter(tree=locked).delete()
            cls.objects.create(
                tree=locked,
                settings_key=settings_key(stored.tree.settings),
                document=msgspec.json.encode(validated.evaluation).decode(),
                predicted=ContentFile(predicted.getvalue(), "predicted"),
            )

    @cached_property
    def evaluation(self) -> AnyEvaluation:
        if self.tree.tree.number:
            return msgspec.json.decode(self.document, type=NumberEvaluation)
        return msgspec.json.decode(self.document, type=Evaluation)

    def rows_predicted_as(self, label: int) -> np.ndarray:
        with self.predicted.open("rb") as file:
            return np.flatnonzero((np.atleast_2d(np.load(file)) == label).any(axis=0))


def _by_row(validated: cross_validation.Trial) -> np.ndarray:
    """Empty for a number, which has no cells of rows to open."""
    if isinstance(validated.evaluation, NumberEvaluation):
        return np.zeros(0, dtype=np.int16)
    classes = len(validated.evaluation.classes)
    rows, labels = np.divmod(np.unique(validated.rows * classes + validated.predicted), classes)
    lines = np.arange(len(rows)) - np.searchsorted(rows, rows)
    predicted = np.full((lines.max() + 1, rows[-1] + 1), -1, dtype=np.int16)
    predicted[lines, rows] = labels
    return predicted


class Contestant(msgspec.Struct, frozen=True):
    """A stored tree as it was when it was compared."""

    pk: int
    name: str
    revision: int


class Comparison(models.Model):
    """One user's latest comparison of each kind. One of the methods has no contestants."""

    class Kind(models.TextChoices):
        METHODS = "methods"
        TREES = "trees"

    tree = models.ForeignKey(StoredTree, models.CASCADE, related_name="+")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=7, choices=Kind)
    document = models.TextField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["tree", "user", "kind"], name="one_comparison_of_a_kind"
            )
        ]

    def __str__(self) -> str:
        return f"{self.kind} beside tree {self.tree_id}"

    def read(self) -> tuple[comparison.Comparison, list[Contestant]]:
        shape = tuple[comparison.Comparison, list[Contestant]]
        return msgspec.json.decode(self.document, type=shape)
