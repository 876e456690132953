"""Bringing in a tree that was exported as JSON."""

from pathlib import PurePath

from django.core.files import File
from django.urls import reverse

from apps.accounts.models import User
from apps.jobs.models import Job
from apps.jobs.running import Run, job, start_job
from apps.trees.models import StoredTree
from treeweb.engine.i18n import message
from treeweb.engine.trees.document import load_tree


def start_import(user: User, file: File) -> Job:
    title = message("Importing %(name)s", name=file.name or "")
    return start_job(check_and_store, user, title, back_url=reverse("rules:import"), upload=file)


@job
def check_and_store(run: Run) -> None:
    tree = load_tree(run.job.upload.read())
    with run.commit() as result:
        name = StoredTree.unused_name(run.user, PurePath(run.job.upload_name).stem)
        stored = StoredTree.store(run.user, name, tree)
        result.url, result.data = stored.get_absolute_url(), {"tree": stored.pk}
