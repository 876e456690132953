"""The job that counts a tree on another dataset. The tree itself stays as it is."""

import msgspec
from django.urls import reverse
from msgspec.structs import replace

from apps.accounts.models import User
from apps.datasets.models import Dataset, DatasetVersion
from apps.jobs.models import Job
from apps.jobs.running import Run, job, start_job
from apps.trees.counting import counted_on
from apps.trees.models import StoredTree
from apps.trees.naming import marked_name, unmarked_name
from apps.trees.training import store_trained
from treeweb.engine.i18n import message
from treeweb.engine.trees.attaching import with_true_rate, without_filters
from treeweb.engine.trees.refreshing import refresh
from treeweb.engine.trees.tree import Tree


class RefreshOrder(msgspec.Struct, frozen=True):
    """`names` maps the tree's columns to the dataset's. `then` and `now` name the two sides.

    `true_rate` replaces the tree's, and None does without one.
    """

    names: dict[str, str] = {}
    keep_filters: bool = True
    then: str = ""
    now: str = ""
    true_rate: float | msgspec.UnsetType | None = msgspec.UNSET

    def applied_to(self, tree: Tree) -> Tree:
        tree = tree if self.keep_filters else without_filters(tree)
        return tree if self.true_rate is msgspec.UNSET else with_true_rate(tree, self.true_rate)


def start_refresh(user: User, stored: StoredTree, dataset: Dataset, order: RefreshOrder) -> Job:
    """The job's result is the new tree."""
    return start_job(
        refresh_and_store,
        user,
        message("Counting the tree on %(name)s", name=dataset.name),
        back_url=f"{reverse('changes:refresh', args=[stored.pk])}?dataset={dataset.pk}",
        tree_id=stored.pk,
        version_id=dataset.current.pk,
        order=msgspec.json.encode(order).decode(),
    )


@job
def refresh_and_store(run: Run, tree_id: int, version_id: int, order: str) -> None:
    chosen = msgspec.json.decode(order, type=RefreshOrder)
    old, version = (
        StoredTree.objects.get_for(run.user, tree_id),
        DatasetVersion.objects.get(pk=version_id),
    )
    Dataset.objects.get_for(run.user, version.dataset_id)
    tree = chosen.applied_to(old.tree)
    settings = replace(tree.settings, blank_markers=version.options.blank_markers)
    table = version.table()
    run.progress(0.3)
    tree = refresh(
        replace(tree, settings=settings), table, chosen.names, chosen.then, chosen.now
    ).tree
    if version.source_rows:
        tree = counted_on(run.user, version, replace(tree, sample_rows=version.rows), run.progress)
    with run.commit() as result:
        name = marked_name(unmarked_name(old.name), [chosen.now]) if chosen.now else old.name
        stored = store_trained(run.user, StoredTree.unused_name(run.user, name), tree, version)
        result.url, result.data = reverse("changes:changes", args=[stored.pk]), {"tree": stored.pk}
