"""A stored tree's rules as a file: at once when that is quick, else as a job."""

import msgspec
from django.urls import reverse
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.jobs.models import Job
from apps.jobs.running import Run, job, start_job
from apps.quality.sources import best_evaluation
from apps.rules.rule_sets import rule_set_named
from apps.trees.models import StoredTree
from treeweb.engine.errors import InputError
from treeweb.engine.exports.code.dialects import DialectName
from treeweb.engine.exports.pdf.render import Paper
from treeweb.engine.exports.rule_formats import (
    EXTENSIONS,
    REPORTS,
    ExportOptions,
    Format,
    export_rules,
)
from treeweb.engine.i18n import message
from treeweb.engine.progress import Progress, no_progress
from treeweb.engine.rules.rule import RuleSetKind
from treeweb.engine.rules.selection import Selection, select_rules
from treeweb.engine.trees.editing.report_words import with_report_words

QUICK_REPORT_NODES, QUICK_NODES = 250, 10_000


class Order(msgspec.Struct, frozen=True):
    format: Format
    kind: RuleSetKind = "tree"
    selection: Selection = Selection()
    dialect: DialectName = "sqlite"
    table: str = "data"
    paper: Paper = "a4"


def is_quick(stored: StoredTree, order: Order) -> bool:
    return len(stored.tree.nodes) <= (
        QUICK_REPORT_NODES if order.format in REPORTS else QUICK_NODES
    )


def exported(
    stored: StoredTree, user: User, order: Order, progress: Progress = no_progress
) -> tuple[bytes, str]:
    """The file and a name for it, which says which rules it holds."""
    selection = order.selection
    if order.kind == "short":
        # Its order is part of its meaning.
        selection = msgspec.structs.replace(selection, sort="number", descending=False)
    rule_set = select_rules(rule_set_named(stored, user, order.kind), selection)
    if not rule_set.shown:
        raise InputError("No rule passes these filters.")
    dataset = stored.dataset_for(user)
    options = ExportOptions(
        order.dialect,
        order.table,
        order.paper,
        title=stored.name,
        data_name=dataset.name if dataset else "",
        evaluation=best_evaluation(stored) if order.format in REPORTS else None,
    )
    marks = [_("shortened")] * (order.kind == "short") + [_("partial")] * rule_set.is_partial
    name = f"{stored.name} ({', '.join(marks)})" if marks else stored.name
    content = export_rules(rule_set, order.format, options, progress)
    return content, f"{name}.{EXTENSIONS[order.format]}"


def save_report_words(stored: StoredTree, title: str | None, conclusion: str | None) -> None:
    """An edit that can be undone. None keeps what is there."""
    tree = with_report_words(stored.tree, title, conclusion)
    if tree != stored.tree:
        stored.save_tree(stored.revision, tree, message("Changed the title or the conclusion"))


def start_export(user: User, stored: StoredTree, order: Order) -> Job:
    return start_job(
        export_for_download,
        user,
        message("Exporting the rules of “%(name)s”", name=stored.name),
        back_url=reverse("rules:list", args=[stored.pk]) + f"?set={order.kind}",
        about=stored,
        pk=stored.pk,
        # As text, because PostgreSQL's JSON cannot hold every character of a label.
        order=msgspec.json.encode(order).decode(),
    )


@job
def export_for_download(run: Run, pk: int, order: str) -> None:
    stored = StoredTree.objects.get_for(run.user, pk)
    wanted = msgspec.json.decode(order, type=Order)
    run.offer_download(*exported(stored, run.user, wanted, run.progress))
