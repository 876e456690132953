"""Bringing in a tree that was exported as JSON, with its shortened list if the file has one."""

from pathlib import PurePath

from django.core.files import File
from django.urls import reverse

from apps.accounts.models import User
from apps.jobs.models import Job
from apps.jobs.running import Run, job, start_job
from apps.rules.rule_sets import keep_short_rules
from apps.trees.models import StoredTree
from treeweb.engine.i18n import message
from treeweb.engine.rules.document import load_exported_rules
from treeweb.engine.trees.document import load_tree


def start_import(user: User, file: File) -> Job:
    title = message("Importing %(name)s", name=file.name or "")
    return start_job(check_and_store, user, title, back_url=reverse("rules:import"), upload=file)


@job
def check_and_store(run: Run) -> None:
    document = run.job.upload.read()
    tree, exported = load_tree(document), load_exported_rules(document)
    short = exported.short_rules(tree)
    with run.commit() as result:
        name = StoredTree.unused_name(run.user, PurePath(run.job.upload_name).stem)
        stored = StoredTree.store(run.user, name, tree)
        result.url, result.data = stored.get_absolute_url(), {"tree": stored.pk}
        if short:
            keep_short_rules(stored, short)
        if exported.rule_set == "short":
            query = "?set=short" if short else "?set=short&not_imported"
            result.url = reverse("rules:list", args=[stored.pk]) + query
