"""Growing below a node: its form, and the job that does it."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from apps.accounts.access import Access
from apps.accounts.models import User
from apps.jobs.models import Job
from apps.jobs.running import Run, job, job_under_way, start_job
from apps.trees.models import StoredTree
from apps.trees.naming import METHOD_NAMES
from treeweb.engine.i18n import Message, message
from treeweb.engine.progress import Progress
from treeweb.engine.splits.sample import Sample
from treeweb.engine.trees.editing.growing import grow_below, grow_one_level
from treeweb.engine.trees.tree import Tree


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


def grown(
    tree: Tree, sample: Sample, node_id: int, options: dict[str, Any], progress: Progress
) -> tuple[Tree, Message]:
    """`options` are a GrowForm's, or a `style` alone for one level."""
    if "style" in options:
        tree = grow_one_level(tree, sample, node_id, options["style"], progress)
        return tree, message("Grew one level")
    return grow_below(tree, sample, node_id, progress=progress, **options), message("Grew a branch")


def start_growing(user: User, stored: StoredTree, node_id: int, options: dict[str, Any]) -> Job:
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
    )


def growing_job(user: User, stored: StoredTree) -> Job | None:
    """The user's growth of this tree that is still under way, for a page that was reloaded."""
    return job_under_way(grow_and_save, user, tree_id=stored.pk)


@job
def grow_and_save(
    run: Run, tree_id: int, revision: int, node_id: int, options: dict[str, Any]
) -> None:
    stored = StoredTree.objects.get_for(run.user, tree_id, Access.EDIT).expect(revision)
    tree, what = grown(stored.tree, stored.sample_for(run.user), node_id, options, run.progress)
    with run.commit() as result:
        stored.save_tree(revision, tree, what)
        result.url, result.data = f"{stored.get_absolute_url()}?node={node_id}", {"tree": tree_id}
