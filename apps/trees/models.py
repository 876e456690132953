from functools import lru_cache
from typing import Self

from django.db import models
from django.urls import reverse

from apps.accounts.access import Visitor
from apps.accounts.models import User
from apps.datasets.models import Dataset, DatasetVersion
from apps.history.models import NAME_LENGTH, Revisioned
from apps.trees.naming import METHOD_NAMES
from apps.trees.samples import sample_of
from apps.trees.summary import summarise
from treeweb.engine.errors import InputError
from treeweb.engine.i18n import Message
from treeweb.engine.rules.wording import one_line
from treeweb.engine.splits.sample import Sample
from treeweb.engine.trees.document import dump_tree, load_tree
from treeweb.engine.trees.editing.joining import joined
from treeweb.engine.trees.editing.structure import fresh_ids, renumbered
from treeweb.engine.trees.tree import Tree


@lru_cache(maxsize=8)
def _parsed(document: str) -> Tree:
    return load_tree(document, check=False)


@lru_cache(maxsize=8)
def _joined(document: str) -> Tree:
    return joined(_parsed(document))


class StoredTree(Revisioned):
    """A tree outlives its dataset: without one it can be read, exported and used to predict."""

    dataset_version = models.ForeignKey(
        DatasetVersion, models.SET_NULL, null=True, blank=True, related_name="trees"
    )
    # Above every node id that earlier states had. Undo leaves it as it is.
    next_node_id = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ["-updated", "-id"]

    def get_absolute_url(self) -> str:
        return reverse("trees:studio", args=[self.pk])

    @classmethod
    def store(
        cls, owner: User, name: str, tree: Tree, dataset_version: DatasetVersion | None = None
    ) -> Self:
        stored = cls(
            owner=owner,
            name=one_line(name)[:NAME_LENGTH],
            document=dump_tree(tree).decode(),
            summary=summarise(tree),
            dataset_version=dataset_version,
        )
        stored.save()
        return stored

    @property
    def tree(self) -> Tree:
        return _parsed(self.document)

    @property
    def joined_tree(self) -> Tree:
        """As it is shown: successive splits of one column are one split."""
        return _joined(self.document)

    @property
    def hand_edited(self) -> bool:
        return self.summary["hand_edited"]

    @property
    def method_name(self) -> str:
        return str(METHOD_NAMES[self.summary["method"]])

    def save_tree(self, revision: int, tree: Tree, what: Message) -> None:
        """An edit that can be undone. Raises StaleEdit unless `revision` is the stored one.

        New nodes get ids that no node of this tree ever had, so that old links cannot name them.
        """
        first_id = max(self.next_node_id, next(fresh_ids(self.tree)))
        tree = renumbered(tree, self.tree, first_id)
        next_id = max(first_id, next(fresh_ids(tree)))
        self.commit(revision, dump_tree(tree).decode(), what, summarise(tree), next_node_id=next_id)

    @property
    def source(self) -> Dataset | None:
        return self.dataset_version.dataset if self.dataset_version else None

    def dataset_for(self, user: Visitor) -> Dataset | None:
        """Sharing a tree does not share the rows behind it: the dataset has its own access."""
        if self.dataset_version is None:
            return None
        return Dataset.objects.visible_to(user).filter(pk=self.dataset_version.dataset_id).first()

    def rows_visible_to(self, user: Visitor) -> bool:
        return self.dataset_for(user) is not None

    def sample(self) -> Sample:
        """The rows that the tree learned from, whoever asks. Pages use `sample_for`."""
        if self.dataset_version is None:
            raise InputError("This tree's dataset is deleted, or was never here: it has no rows.")
        return sample_of(self.dataset_version, self.tree.settings)

    def sample_for(self, user: Visitor) -> Sample:
        if self.dataset_version is not None and not self.rows_visible_to(user):
            raise InputError("The dataset behind this tree is not shared with you.")
        return self.sample()
