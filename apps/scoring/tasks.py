"""The jobs that score a file and write its download."""

from pathlib import PurePath
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from django.core.files import File
from django.urls import reverse
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.datasets.models import TableLost
from apps.datasets.reading import largest_upload, local_copy, too_large
from apps.jobs.files import scratch_file
from apps.jobs.models import Job
from apps.jobs.running import Run, job, start_job
from apps.scoring.models import ROWS_IN_A_GROUP, ScoredFile, fingerprint
from apps.trees.models import StoredTree
from treeweb.engine.errors import InputError
from treeweb.engine.exports.scored_file import Format, ScoredTable
from treeweb.engine.i18n import message
from treeweb.engine.progress import Progress, stage
from treeweb.engine.rules.wording import one_line
from treeweb.engine.scoring.files import FileScores, score_file
from treeweb.engine.scoring.summary import Summary, summarise
from treeweb.engine.splits.sample import Sample
from treeweb.engine.tables.arrays import to_arrow
from treeweb.engine.tables.options import ReadingOptions
from treeweb.engine.tables.parquet import store_table
from treeweb.engine.tables.report import Unanswered
from treeweb.engine.tables.table import Column, Table
from treeweb.engine.trees.tree import Tree


def start_scoring(
    user: User,
    stored: StoredTree,
    upload: File,
    options: ReadingOptions | None = None,
    download: Format | None = None,
) -> Job:
    """The job's result is a scored file's page or, with `download`, that file and nothing kept."""
    if upload.size > largest_upload():
        raise too_large()
    upload.name = one_line(PurePath(upload.name or "").name) or "table"
    return start_job(
        score_upload,
        user,
        message("Scoring %(name)s", name=upload.name),
        back_url=reverse("scoring:predict", args=[stored.pk]),
        # Deleting the tree clears away its owner's own downloads, but nobody else's work.
        about=stored if download and stored.owner_id == user.pk else None,
        upload=upload,
        tree_id=stored.pk,
        options=options or ReadingOptions(),
        download=download,
    )


@job
def score_upload(run: Run, tree_id: int, options: dict[str, Any], download: Format | None) -> None:
    stored = StoredTree.objects.get_for(run.user, tree_id)
    scored = _score(run, stored.tree, msgspec.convert(options, ReadingOptions))
    has_target = stored.tree.target.name in scored.scores.table.names
    summary, actual = summarise(scored, _training_rows(stored, run.user) if has_target else None)
    table = ScoredTable(scored.cells, scored.cell_types, scored.results(), summary)
    name = run.job.upload_name
    run.progress(0.7)
    if download:
        offered = download_name(name, download, summary)
        guarded = offer_table(run, table, offered, download, stage(run.progress, 0.7, 1))
        with run.commit() as result:
            result.data = {
                "rows": summary.rows,
                "rows_with_a_note": summary.noted,
                "cells_with_an_apostrophe": guarded,
            }
        return
    files, guarded = _save_files(run, table, actual), table.guarded_cells()
    with run.commit() as result:
        result.url = ScoredFile.objects.create(
            # None if the tree was deleted meanwhile. The lock holds off a deletion from now on.
            tree=StoredTree.objects.select_for_update().only("pk").filter(pk=tree_id).first(),
            user=run.user,
            name=name,
            rows=summary.rows,
            fingerprint=fingerprint(stored.tree),
            is_test=bool(summary.tested and summary.tested.is_test),
            document=msgspec.json.encode(summary).decode(),
            guarded_cells=guarded,
            **files,
        ).get_absolute_url()


def _training_rows(stored: StoredTree, user: User) -> Sample | None:
    """Which rows repeat a training row is a fact about the dataset, so it follows its sharing."""
    try:
        return stored.sample() if stored.rows_visible_to(user) else None
    except TableLost:
        return None


def _save_files(run: Run, table: ScoredTable, actual: np.ndarray) -> dict[str, str]:
    """By field of ScoredFile, the name of the stored file."""
    with scratch_file() as cells, scratch_file() as added:
        quickly = {"use_dictionary": False, "compression": "lz4", "write_statistics": False}
        pq.write_table(table.cells, cells, ROWS_IN_A_GROUP, **quickly)
        classes = Column("actual", "number", actual.astype("float32"))
        store_table(Table((*table.results, classes)), added)
        files = {"cells": run.save_file(cells), "results": run.save_file(added)}
    if table.cell_types is not None:
        with scratch_file() as types:
            arrays = list(map(to_arrow, table.cell_types))
            pq.write_table(pa.Table.from_arrays(arrays, table.cells.column_names), types)
            files["cell_types"] = run.save_file(types)
    return files


def _score(run: Run, tree: Tree, options: ReadingOptions) -> FileScores:
    try:
        with local_copy(run.job.upload) as path:
            return score_file(tree, path, options, stage(run.progress, 0, 0.6), unused=True)
    except Unanswered as error:
        if not error.question.column:
            raise
        raise InputError(
            "“%(cell)s” in row %(row)s of “%(column)s” can be read in two ways. Say how the file "
            "writes numbers and dates under “Reading options”, then send it again.",
            cell=error.question.cell,
            row=str(error.question.row),
            column=error.question.column,
        ) from error


def start_download(user: User, scored: ScoredFile, form: Format) -> Job:
    return start_job(
        prepare_download,
        user,
        message("Writing %(name)s", name=download_name(scored.name, form, scored.summary)),
        back_url=scored.get_absolute_url(),
        about=scored,
        file_id=scored.pk,
        form=form,
    )


@job
def prepare_download(run: Run, file_id: int, form: Format) -> None:
    scored = ScoredFile.objects.get_for(run.user, file_id)
    name = download_name(scored.name, form, scored.summary)
    offer_table(run, scored.read_table(), name, form, run.progress)


def offer_table(run: Run, table: ScoredTable, name: str, form: Format, progress: Progress) -> int:
    """Gives the number of cells that got an apostrophe."""
    with scratch_file() as file:
        guarded = table.write(file, form, progress)
        file.seek(0)
        run.offer_download(file, name)
    return guarded


def download_name(name: str, form: Format, summary: Summary) -> str:
    stem = _("%(name)s with predictions") % {"name": PurePath(name).stem}
    return named_for(stem, form, summary)


def named_for(stem: str, form: Format, summary: Summary) -> str:
    # Excel would open tab-separated text named .csv in one column.
    return f"{stem}.tsv" if (form, summary.separator) == ("csv", "\t") else f"{stem}.{form}"
