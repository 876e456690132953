"""Scoring the source of a dataset where it is: its rows stream through the tree into a file."""

from pathlib import PurePath
from typing import Any, Literal

from django import forms
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.connections.models import Connection
from apps.datasets.models import Dataset
from apps.datasets.sources import connection_for, opened
from apps.jobs.files import scratch_file
from apps.jobs.models import Job
from apps.jobs.running import Run, job, start_job
from apps.trees.models import StoredTree
from treeweb.engine.i18n import message
lazy from treeweb.engine.sources.scoring import scoring_sql, write_scores

SourceFormat = Literal["parquet", "csv", "sql"]


class SourceForm(forms.Form):
    dataset = forms.ModelChoiceField(Dataset.objects.none(), label=_("Dataset"), empty_label=None)
    form = forms.ChoiceField(
        label=_("Result"),
        choices=[
            ("csv", _("A CSV file")),
            ("parquet", _("A Parquet file, for millions of rows")),
            ("sql", _("SQL, to run in the database yourself")),
        ],
    )

    def __init__(self, user: User, data: Any = None, **options: Any) -> None:
        super().__init__(data, auto_id="source_%s", **options)
        usable = Connection.objects.usable_by(user)
        self.datasets = Dataset.objects.visible_to(user).filter(connection__in=usable)
        self.fields["dataset"].queryset = self.datasets  # type: ignore[attr-defined]


def start_scoring_source(
    user: User, stored: StoredTree, dataset: Dataset, form: SourceFormat
) -> Job:
    """The job offers a download."""
    connection_for(user, dataset)
    return start_job(
        score_source,
        user,
        message("Scoring %(name)s", name=dataset.name),
        back_url=reverse("scoring:predict", args=[stored.pk]),
        about=dataset,
        tree_id=stored.pk,
        dataset_id=dataset.pk,
        form=form,
    )


@job
def score_source(run: Run, tree_id: int, dataset_id: int, form: SourceFormat) -> None:
    tree = StoredTree.objects.get_for(run.user, tree_id).tree
    dataset = Dataset.objects.get_for(run.user, dataset_id)
    with (
        opened(run.user, dataset, dataset.current.options, run.progress) as source,
        scratch_file() as file,
    ):
        if form == "sql":
            file.write(scoring_sql(tree, source, dataset.table).encode())
        else:
            write_scores(tree, source, file, form, run.progress)
        name = _("%(name)s scored") % {"name": PurePath(dataset.name).stem}
        run.offer_download(file, f"{name}.{form}")
    with run.commit() as result:
        result.data = {"warnings": source.warnings()}
