import hashlib
from functools import cached_property

import msgspec
import numpy as np
from django.conf import settings
from django.db import models

from apps.jobs.files import unique_path
from apps.trees.models import StoredTree
from treeweb.engine.scoring import comparison
from treeweb.engine.trees.evaluation import Evaluation
from treeweb.engine.trees.settings import Settings


def settings_key(tree_settings: Settings) -> str:
    return hashlib.sha256(msgspec.json.encode(tree_settings)).hexdigest()


class CrossValidation(models.Model):
    """Holds while the tree is what these settings train. `predicted` has a class for each row."""

    tree = models.OneToOneField(StoredTree, models.CASCADE, related_name="+")
    settings_key = models.CharField(max_length=64)
    document = models.TextField()
    predicted = models.FileField(upload_to=unique_path)

    def __str__(self) -> str:
        return f"cross-validation of tree {self.tree_id}"

    @cached_property
    def evaluation(self) -> Evaluation:
        return msgspec.json.decode(self.document, type=Evaluation)

    def read_predicted(self) -> np.ndarray:
        with self.predicted.open("rb") as file:
            return np.load(file)


class Contestant(msgspec.Struct, frozen=True):
    """A stored tree as it was when it was compared."""

    pk: int
    name: str
    revision: int


class Comparison(models.Model):
    """One user's latest comparison of each kind. With no `contestants`, it is of the methods."""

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
