from functools import lru_cache
from typing import Self

from django.db import models
from django.urls import reverse
from msgspec.structs import replace

from apps.accounts.access import Visitor
from apps.accounts.models import User
from apps.datasets.models import Dataset, DatasetVersion
from apps.history.models import NAME_LENGTH, Revisioned
from apps.trees.large import drawn_of, samples_at
from apps.trees.naming import METHOD_NAMES
from apps.trees.samples import sample_of, sample_of_source
from apps.trees.summary import summarise
from treeweb.engine.errors import InputError
from treeweb.engine.i18n import Message
from treeweb.engine.rules.wording import one_line
from treeweb.engine.splits.sample import Sample
from treeweb.engine.trees.document import dump_tree, load_tree
from treeweb.engine.trees.editing.joining import joined
from treeweb.engine.trees.editing.structure import fresh_ids, renumbered
from treeweb.engine.trees.tree import Tree
lazy from treeweb.engine.sources.estimates import estimated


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
        tree = self._with_figures_of(self.tree, tree)
        first_id = max(self.next_node_id, next(fresh_ids(self.tree)))
        tree = renumbered(tree, self.tree, first_id)
        next_id = max(first_id, next(fresh_ids(tree)))
        self.commit(revision, dump_tree(tree).decode(), what, summarise(tree), next_node_id=next_id)

    def take_figures(self, counted: Tree) -> None:
        """From a count of all rows. It is no edit, so there is nothing to undo."""
        tree = self._with_figures_of(
            counted, replace(self.tree, blank_targets=counted.blank_targets)
        )
        self.document, self.summary = dump_tree(tree).decode(), summarise(tree)
        self.save(update_fields=["document", "summary"])

    def _with_figures_of(self, before: Tree, tree: Tree) -> Tree:
        """On a large source an edit sees only a sample, so its own counts are of no use."""
        if (version := self.large_version) is None:
            return tree
        paths = {before.path(node.id) for node in before.nodes}
        new = next((node for node in tree.nodes if tree.path(node.id) not in paths), None)
        files = samples_at(version, tree, (tree.parents[new.id][0] if new else tree.root).id)
        return estimated(tree, before, drawn_of(version, tree.settings, files))

    @property
    def large_version(self) -> DatasetVersion | None:
        """The dataset's version, if the rows stay in a large source."""
        version = self.dataset_version
        return version if version and version.source_rows else None

    def large_version_for(self, user: Visitor) -> DatasetVersion:
        self._check_rows(user)
        if self.large_version is None:
            raise InputError("This tree's figures are already of all its rows.")
        return self.large_version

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

    def sample(self, node_id: int | None = None) -> Sample:
        """The rows that the tree learned from, whoever asks. Pages use `sample_for`.

        Of a large source it is a sample, which has more of this node's rows if they were drawn.
        """
        if self.dataset_version is None:
            raise InputError("This tree's dataset is deleted, or was never here: it has no rows.")
        tree, version = self.tree, self.dataset_version
        if not version.source_rows:
            return sample_of(version, tree.settings)
        files = samples_at(version, tree, node_id if node_id in tree.by_id else tree.root.id)
        return sample_of_source(version, tree.settings, files)

    def sample_for(self, user: Visitor, node_id: int | None = None) -> Sample:
        self._check_rows(user)
        return self.sample(node_id)

    def _check_rows(self, user: Visitor) -> None:
        if self.dataset_version is not None and not self.rows_visible_to(user):
            raise InputError("The dataset behind this tree is not shared with you.")
