"""The job that trains a tree."""

import dataclasses
from collections.abc import Mapping

import msgspec
from django.template.defaultfilters import truncatechars
from django.utils.translation import gettext as _
from msgspec.structs import replace

from apps.accounts.models import User
from apps.datasets.models import Dataset, DatasetVersion
from apps.datasets.sources import resumed
from apps.jobs.models import Job
from apps.jobs.running import Run, job, start_job
from apps.trees.large import first_drawn, keep_sample
from apps.trees.models import StoredTree
from apps.trees.naming import marked_name
from treeweb.engine.i18n import Message, message
from treeweb.engine.progress import Progress, no_progress
from treeweb.engine.rules.wording import one_line
from treeweb.engine.splits.weights import FileRows
from treeweb.engine.trees.advised import Request, start_by_hand, train_tree
from treeweb.engine.trees.quality.wording import choice_words
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.tree import Tree
lazy from treeweb.engine.sources.training import train_on_source

LONGEST_TARGET = 80


def file_rows(version: DatasetVersion) -> FileRows | None:
    """The rows' numbers as the Data tab shows them, where it shows any."""
    numbers = version.report.row_numbers()
    return FileRows(numbers, version.report.notes) if len(numbers) == version.rows else None


def train_on(
    user: User,
    version: DatasetVersion,
    request: Request,
    progress: Progress = no_progress,
    by_hand: bool = False,
) -> Tree:
    settings = replace(request.settings, blank_markers=version.options.blank_markers)
    table = version.table()
    request = dataclasses.replace(request, settings=settings, file_rows=file_rows(version))
    if version.source_rows:
        with resumed(user, version, progress) as source:
            training = train_on_source(source, first_drawn(version), request, progress, by_hand)
        keep_sample(version, training.tree.settings, (), training.drawn)
        return training.tree
    return start_by_hand(table, request) if by_hand else train_tree(table, request, progress).tree()


def store_trained(user: User, name: str, tree: Tree, version: DatasetVersion) -> StoredTree:
    # The dataset may have been deleted while the tree grew.
    source = DatasetVersion.objects.filter(pk=version.pk).first()
    return StoredTree.store(user, name, tree, source)


def start_training(
    user: User,
    dataset_version: DatasetVersion,
    settings: Settings,
    left_out: Mapping[str, Message] | None,
    name: str = "",
    by_hand: bool = False,
    advise_group: bool = False,
) -> Job:
    """The job's result is the new tree. `by_hand` makes a bare root for the studio.

    Without `left_out`, the job chooses the advised columns; with `advise_group`, the group.
    """
    return start_job(
        train_and_store,
        user,
        message("Building a tree for “%(target)s”", target=one_line(settings.target)),
        back_url=dataset_version.dataset.get_absolute_url(),
        version_id=dataset_version.pk,
        # As text, because PostgreSQL's JSON would reorder the columns left out.
        order=msgspec.json.encode((settings, left_out)).decode(),
        name=name,
        by_hand=by_hand,
        advise_group=advise_group,
    )


@job
def train_and_store(
    run: Run, version_id: int, order: str, name: str, by_hand: bool, advise_group: bool = False
) -> None:
    settings, left_out = msgspec.json.decode(order, type=tuple[Settings, dict[str, Message] | None])
    version = DatasetVersion.objects.get(pk=version_id)
    Dataset.objects.get_for(run.user, version.dataset_id)
    request = Request(settings, left_out or {}, left_out is None, advise_group)
    tree = train_on(run.user, version, request, run.progress, by_hand)
    with run.commit() as result:
        usual = _("Tree for %(target)s") % {
            "target": truncatechars(tree.target.caption, LONGEST_TARGET)
        }
        usual = marked_name(usual, choice_words(settings))
        name = name or StoredTree.unused_name(run.user, usual)
        stored = store_trained(run.user, name, tree, version)
        result.url, result.data = stored.get_absolute_url(), {"tree": stored.pk}
