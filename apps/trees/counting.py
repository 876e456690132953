"""The jobs that ask a large source its two questions for a stored tree."""

from apps.accounts.access import Access
from apps.accounts.models import User
from apps.datasets.models import DatasetVersion
from apps.datasets.sources import resumed
from apps.jobs.models import Job, JobQuerySet, State
from apps.jobs.running import Run, job, jobs_of, start_job
from apps.trees.large import keep_sample, sample_key
from apps.trees.models import StoredTree
from treeweb.engine.i18n import message
from treeweb.engine.progress import Progress, stage
from treeweb.engine.trees.editing.structure import training_rows
from treeweb.engine.trees.tree import Tree
lazy from treeweb.engine.sources.counting import counted
lazy from treeweb.engine.sources.sampling import draw

# A node is small if it holds less than this share of the rows that a sample can have.
SMALL_SHARE = 0.05


def counted_on(user: User, version: DatasetVersion, tree: Tree, progress: Progress) -> Tree:
    """For a tree that was made from the version's first sample. It gets a sample of its own."""
    with resumed(user, version, progress) as source:
        keep_sample(version, tree.settings, (), draw(source, tree.settings))
        return counted(tree, source, stage(progress, 0.5, 1))


def counting_jobs(user: User, stored: StoredTree) -> JobQuerySet:
    return jobs_of(count_all_rows, user, tree_id=stored.pk)


def drawing_jobs(user: User, stored: StoredTree) -> JobQuerySet:
    return jobs_of(draw_for_node, user, tree_id=stored.pk)


def start_counting(user: User, stored: StoredTree) -> Job:
    return counting_jobs(user, stored).unfinished().first() or start_job(
        count_all_rows,
        user,
        message("Counting all rows"),
        back_url=stored.get_absolute_url(),
        about=stored,
        tree_id=stored.pk,
    )


def was_stopped(jobs: JobQuerySet, stored: StoredTree) -> Job | None:
    """The latest of the jobs, if it failed or was cancelled since the last edit."""
    latest = jobs.filter(finished__gt=stored.updated).order_by("-created").first()
    return latest if latest and latest.state != State.DONE else None


@job
def count_all_rows(run: Run, tree_id: int) -> None:
    """Edits go on meanwhile. Their new nodes stay estimated, for the next count."""
    stored = StoredTree.objects.get_for(run.user, tree_id, Access.EDIT)
    with resumed(run.user, stored.large_version_for(run.user), run.progress) as source:
        exact = counted(stored.tree, source, run.progress)
    with run.commit() as result:
        StoredTree.objects.select_for_update().get(pk=tree_id).take_figures(exact)
        result.url, result.data = f"{stored.get_absolute_url()}?sampled=1", {"tree": tree_id}


def wants_own_sample(stored: StoredTree, node_id: int) -> bool:
    """Whether a sample of its own would have far more of the node's rows."""
    tree, version = stored.tree, stored.large_version
    if version is None or version.shape is None:
        return False
    if version.samples.filter(key=sample_key(tree.settings, tree.path(node_id))).exists():
        return False
    sampled = len(training_rows(tree, stored.sample(node_id), node_id))
    return sampled < min(SMALL_SHARE * version.shape.sample_rows, tree.by_id[node_id].rows / 2)


def start_drawing(user: User, stored: StoredTree, node_id: int) -> Job:
    """Only the node that was chosen last is worth a query."""
    drawing_jobs(user, stored).cancel()
    return start_job(
        draw_for_node,
        user,
        message("Drawing a sample for this node"),
        back_url=stored.get_absolute_url(),
        about=stored,
        tree_id=stored.pk,
        node_id=node_id,
    )


def draw_own_sample(user: User, stored: StoredTree, node_id: int, progress: Progress) -> None:
    version, tree = stored.large_version_for(user), stored.tree
    with resumed(user, version, progress) as source:
        drawn = draw(source, tree.settings, tree.path(node_id))
    keep_sample(version, tree.settings, tree.path(node_id), drawn)


@job
def draw_for_node(run: Run, tree_id: int, node_id: int) -> None:
    stored = StoredTree.objects.get_for(run.user, tree_id, Access.EDIT)
    if node_id in stored.tree.by_id:
        draw_own_sample(run.user, stored, node_id, run.progress)
    with run.commit() as result:
        result.url = f"{stored.get_absolute_url()}?node={node_id}&sampled=1"
