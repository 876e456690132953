"""What the studio says and starts for a tree on a large source."""

from typing import Any

from apps.accounts.models import User
from apps.datasets.sources import connection_for
from apps.jobs.models import Job
from apps.trees import counting
from apps.trees.models import StoredTree
from treeweb.engine.errors import InputError
from treeweb.engine.trees.editing.structure import training_rows


def sampling_context(user: User, stored: StoredTree, node_id: int) -> dict[str, Any]:
    """For an editor. `started` are the jobs that the tree and the chosen node called for."""
    tree, started = stored.tree, list[Job]()
    context: dict[str, Any] = {"started": started}
    context["sampled_here"] = len(training_rows(tree, stored.sample(node_id), node_id))
    try:
        connection_for(user, stored.large_version_for(user).dataset)
    except InputError as error:
        return context | {"not_counted": str(error)}
    counts = counting.counting_jobs(user, stored)
    if tree.estimated and not counts.unfinished().exists():
        if stopped := counting.was_stopped(counts, stored):
            context |= {"not_counted": stopped.error, "can_count": True}
        else:
            started.append(counting.start_counting(user, stored))
    draws = counting.drawing_jobs(user, stored).filter(arguments__node_id=node_id)
    is_asked = (
        draws.unfinished().exists()
        or draws.filter(state="failed", finished__gt=stored.updated).exists()
    )
    if (
        not is_asked
        and not tree.by_id[node_id].split
        and counting.wants_own_sample(stored, node_id)
    ):
        started.append(counting.start_drawing(user, stored, node_id))
    return context


def sampling_jobs(user: User, stored: StoredTree) -> list[Job]:
    jobs = counting.counting_jobs(user, stored) | counting.drawing_jobs(user, stored)
    return list(jobs.unfinished())
