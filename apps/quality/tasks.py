"""The jobs that cross-validate, compare and retrain."""

from collections.abc import Sequence

import msgspec
from django.urls import reverse
from msgspec.structs import replace

from apps.accounts.models import User
from apps.datasets.models import DatasetVersion
from apps.jobs.models import Job
from apps.jobs.running import Run, job, job_under_way, start_job
from apps.quality.models import Comparison, Contestant, CrossValidation
from apps.trees.models import StoredTree
from apps.trees.training import store_trained, train_on
from treeweb.engine.errors import InputError
from treeweb.engine.i18n import message
from treeweb.engine.scoring.comparison import compare_methods, compare_trees
from treeweb.engine.trees.advised import Request
from treeweb.engine.trees.quality.cross_validation import cross_validate
from treeweb.engine.trees.settings import Settings


def _report_url(tree_id: int) -> str:
    return reverse("quality:report", args=[tree_id])


def _version(user: User, stored: StoredTree) -> DatasetVersion:
    stored.sample_for(user)
    assert stored.dataset_version is not None
    return stored.dataset_version


def _refuse_if_edited(stored: StoredTree) -> None:
    if stored.hand_edited:
        raise InputError("A tree edited by hand cannot be cross-validated.")


def running_cross_validation(user: User, stored: StoredTree) -> Job | None:
    return job_under_way(validate, user, tree_id=stored.pk)


def start_cross_validation(user: User, stored: StoredTree) -> Job:
    _refuse_if_edited(stored)
    return running_cross_validation(user, stored) or start_job(
        validate,
        user,
        message("Cross-validating “%(name)s”", name=stored.name),
        back_url=_report_url(stored.pk),
        about=stored,
        tree_id=stored.pk,
    )


@job
def validate(run: Run, tree_id: int) -> None:
    stored = StoredTree.objects.get_for(run.user, tree_id)
    _refuse_if_edited(stored)
    validated = cross_validate(stored.sample_for(run.user), stored.tree.settings, run.progress)
    with run.commit() as result:
        CrossValidation.keep(stored, validated)
        result.url = f"{_report_url(tree_id)}?on=cross-validation"


def start_comparison(user: User, stored: StoredTree, others: Sequence[StoredTree]) -> Job:
    """Beside the other trees or, with none, of all the methods."""
    return start_job(
        compare,
        user,
        message("Comparing trees") if others else message("Trying all methods"),
        back_url=reverse("quality:compare", args=[stored.pk]),
        about=stored,
        tree_id=stored.pk,
        other_ids=[other.pk for other in others],
    )


@job
def compare(run: Run, tree_id: int, other_ids: list[int]) -> None:
    stored, *others = (StoredTree.objects.get_for(run.user, pk) for pk in (tree_id, *other_ids))
    if others:
        kind, trees = Comparison.Kind.TREES, [stored, *others]
        if stored.large_version:
            raise InputError(
                "Trees on a large source are each tested on all their set-aside rows already. "
                "Compare the figures on their Quality pages."
            )
        table = _version(run.user, stored).table()
        found = compare_trees(table, [each.tree for each in trees], run.progress)
    else:
        kind, trees = Comparison.Kind.METHODS, []
        found = compare_methods(stored.sample_for(run.user), stored.tree.settings, run.progress)
    contestants = [Contestant(each.pk, each.name, each.revision) for each in trees]
    with run.commit() as result:
        Comparison.objects.update_or_create(
            tree=StoredTree.objects.only("pk").get(pk=tree_id),
            user=run.user,
            kind=kind,
            defaults={"document": msgspec.json.encode((found, contestants)).decode()},
        )
        result.url = reverse("quality:compare", args=[tree_id])


def start_retraining(user: User, stored: StoredTree, settings: Settings, name: str) -> Job:
    """The result is a new tree, so nothing is lost and the two can be compared."""
    return start_job(
        retrain,
        user,
        message("Training “%(name)s”", name=name),
        back_url=_report_url(stored.pk),
        about=stored,
        tree_id=stored.pk,
        settings=msgspec.json.encode(settings).decode(),
        name=name,
    )


@job
def retrain(run: Run, tree_id: int, settings: str, name: str) -> None:
    stored = StoredTree.objects.get_for(run.user, tree_id)
    old, version = stored.tree, _version(run.user, stored)
    chosen = msgspec.json.decode(settings, type=Settings)
    tree = train_on(run.user, version, Request(chosen.keeping_aim(), old.left_out), run.progress)
    tree = replace(tree, title=old.title, conclusion=old.conclusion)
    # A picked size needs no tuning and so brings no curve; the one it was picked from still holds.
    if not tree.size_curve and chosen == replace(
        old.settings, max_rules=chosen.max_rules, prune=chosen.prune
    ):
        tree = replace(tree, size_curve=old.size_curve)
    with run.commit() as result:
        new = store_trained(run.user, StoredTree.unused_name(run.user, name), tree, version)
        result.url, result.data = _report_url(new.pk), {"tree": new.pk}
