"""Growing below a node: its form, and the job that does it."""

from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from apps.accounts.access import Access
from apps.accounts.models import User
from apps.jobs.models import Job, JobQuerySet, State, reference
from apps.jobs.running import Run, job, start_job
from apps.trees.counting import draw_own_sample, wants_own_sample
from apps.trees.models import StoredTree
from apps.trees.naming import METHOD_NAMES
from apps.trees.studio.staleness import branch_fingerprint, is_as_seen
from treeweb.engine.i18n import Message, message
from treeweb.engine.progress import Progress
from treeweb.engine.splits.sample import Sample
from treeweb.engine.trees.aims import CLASS_METHODS
from treeweb.engine.trees.editing.combining import GrowthClash, graft_growth
from treeweb.engine.trees.editing.growing import grow_below, grow_one_level
from treeweb.engine.trees.training import described
from treeweb.engine.trees.tree import Tree

PARTLY_GROWN = message("Grew a branch, except where it was edited meanwhile")


class GrowForm(forms.Form):
    method = forms.ChoiceField(label=_("Method"), choices=list(METHOD_NAMES.items()))
    levels = forms.IntegerField(
        label=_("At most this many new levels"), required=False, min_value=1, max_value=1_000
    )
    min_rows = forms.IntegerField(
        label=_("At least this many rows a leaf"), required=False, min_value=1, max_value=10**9
    )
    regrow = forms.BooleanField(
        label=_("Also replace the splits here that are not locked"), required=False
    )

    def __init__(self, tree: Tree, data: QueryDict | None) -> None:
        super().__init__(data, initial={"method": tree.settings.method})
        if not tree.classes:
            offered = [each for each in METHOD_NAMES.items() if each[0] not in CLASS_METHODS]
            self.fields["method"] = forms.ChoiceField(label=_("Method"), choices=offered)


def grown(
    tree: Tree, sample: Sample, node_id: int, options: dict[str, Any], progress: Progress
) -> tuple[Tree, Message]:
    """`options` are a GrowForm's, or a `style` and an `order` for one level."""
    if "style" in options:
        tree = grow_one_level(tree, sample, node_id, progress=progress, **options)
        return tree, message("Grew one level")
    return grow_below(tree, sample, node_id, progress=progress, **options), message("Grew a branch")


def start_growing(user: User, stored: StoredTree, node_id: int, options: dict[str, Any]) -> Job:
    """Asking twice for the same growth starts it once."""
    for started in _jobs(user, stored).unfinished():
        if (started.arguments["node_id"], started.arguments["options"]) == (node_id, options):
            return started
    return start_job(
        grow_and_save,
        user,
        message("Growing “%(name)s”", name=stored.name),
        back_url=stored.get_absolute_url(),
        about=stored,
        tree_id=stored.pk,
        revision=stored.revision,
        node_id=node_id,
        options=options,
        seen=branch_fingerprint(stored.tree, node_id),
    )


def growing_jobs(user: User, stored: StoredTree) -> list[Job]:
    """For a page that was left: growth that is under way, or has failed since the last edit."""
    jobs = _jobs(user, stored)
    return list(jobs.unfinished() | jobs.filter(state=State.FAILED, finished__gt=stored.updated))


def _jobs(user: User, stored: StoredTree) -> JobQuerySet:
    function = f"{__name__}.{grow_and_save.__name__}"
    return Job.objects.filter(owner=user, about=reference(stored), function=function)


@job
def grow_and_save(
    run: Run, tree_id: int, revision: int, node_id: int, options: dict[str, Any], seen: str = ""
) -> None:
    """The tree can be edited while this waits and while it runs. Those edits are kept."""
    stored = StoredTree.objects.get_for(run.user, tree_id, Access.EDIT)
    base = stored.tree
    if node_id not in base.by_id:
        raise GrowthClash
    if wants_own_sample(stored, node_id):
        draw_own_sample(run.user, stored, node_id, run.progress)
    sample = stored.sample_for(run.user, node_id)
    if options.get("regrow") and not is_as_seen(stored, node_id, revision, seen):
        raise GrowthClash
    tree, what = grown(base, sample, node_id, options, run.progress)
    with run.commit() as result:
        result.url, result.data = f"{stored.get_absolute_url()}?node={node_id}", {"tree": tree_id}
        latest = StoredTree.objects.select_for_update().get(pk=tree_id)
        if latest.revision != stored.revision:
            tree, whole = graft_growth(base, tree, latest.tree)
            tree = described(tree, sample)
            if not whole:
                what, result.url = PARTLY_GROWN, f"{result.url}&partly=1"
        latest.save_tree(latest.revision, tree, what)
