"""Making a damaged or missing stored table again from the uploaded file."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta

from django.core.files.storage import default_storage
from django.utils import timezone
from msgspec.structs import replace

from apps.datasets.models import DatasetVersion, TableLost
from apps.datasets.reading import local_copy, read_upload_file
from apps.jobs.files import remove_unless_used, scratch_file, unique_path
from apps.jobs.models import State
from apps.jobs.running import Run, in_a_job, job, jobs_of, start_job
from treeweb.engine.errors import InputError
from treeweb.engine.i18n import message
from treeweb.engine.progress import Progress, no_progress
from treeweb.engine.tables.options import ReadingOptions
from treeweb.engine.tables.parquet import digest_of, store_table
from treeweb.engine.tables.table import Table
from treeweb.web.unavailable import NotReady

logger = logging.getLogger(__name__)

REBUILDING = message("The stored table is damaged, and is being rebuilt from the uploaded file.")
# Until then a failed job's reason is the answer, so that each click does not read the file again.
TIME_BETWEEN_TRIES = timedelta(minutes=5)


def recover(version: DatasetVersion) -> None:
    """Points the version at a sound file, or raises. A page leaves the work to a job."""
    damaged = version.parquet.name
    version.refresh_from_db(fields=["parquet"])
    if version.parquet.name != damaged:
        return
    if in_a_job():
        _rebuild(version)
    else:
        _have_rebuilt(version)
    version.refresh_from_db(fields=["parquet"])


def _have_rebuilt(version: DatasetVersion) -> None:
    dataset = version.dataset
    earlier = jobs_of(rebuild_table, dataset.owner, version_id=version.pk)
    failed = earlier.filter(state=State.FAILED, finished__gt=timezone.now() - TIME_BETWEEN_TRIES)
    rebuilding = (
        earlier.unfinished().first()
        or failed.first()
        or start_job(
            rebuild_table,
            dataset.owner,
            message("Rebuilding the table of %(name)s", name=dataset.name),
            back_url=dataset.get_absolute_url(),
            about=dataset,
            version_id=version.pk,
        )
    )
    if rebuilding.state == State.FAILED:
        raise rebuilding.failure(TableLost)
    if rebuilding.state != State.DONE:
        raise NotReady(REBUILDING)


@job
def rebuild_table(run: Run, version_id: int) -> None:
    version = DatasetVersion.objects.get(pk=version_id)
    _rebuild(version, run.progress)
    with run.commit() as result:
        result.url = version.dataset.get_absolute_url()


def _rebuild(version: DatasetVersion, progress: Progress = no_progress) -> None:
    """Safe to repeat outside a job's commit, since the values stay the same."""
    damaged = version.parquet.name or ""
    logger.warning("the stored table %s of %s is damaged or missing", damaged, version)
    table = _read_as_before(version, progress)
    with scratch_file() as file:
        store_table(table, file)
        file.flush()
        rebuilt = default_storage.save(unique_path(version, ""), file)
    DatasetVersion.objects.filter(pk=version.pk, parquet=damaged).update(parquet=rebuilt)
    for name in (damaged, rebuilt):
        remove_unless_used(name)


def _read_as_before(version: DatasetVersion, progress: Progress) -> Table:
    """Trees were grown on the stored values, so a table that differs at all is of no use."""
    if version.dataset.is_fetched:
        raise TableLost(
            "The stored table is damaged. Press “Fetch again” on the Data page and train again, "
            "or ask your administrator to restore a backup. Existing trees still predict."
        )
    original = version.dataset.original
    if not original.storage.exists(original.name or ""):
        raise TableLost(
            "The stored table is damaged, and the uploaded file is missing too. Upload it again, "
            "or ask your administrator to restore a backup."
        )
    with local_copy(original) as path:
        for options in _options_to_try(version) if version.digest else ():
            with suppress(InputError):
                table = read_upload_file(path, options, progress).table
                if digest_of(table.columns) == version.digest:
                    return table
                del table
    raise TableLost(
        "The stored table is damaged, and the uploaded file cannot be shown to give the same "
        "values as before. Press “Read again” on the Data page and train again, or ask your "
        "administrator to restore a backup. Existing trees still predict."
    )


def _options_to_try(version: DatasetVersion) -> Iterator[ReadingOptions]:
    yield version.options
    # A later release may guess otherwise, so the guesses of that time are given as choices.
    found = ("sheet", "encoding", "separator", "header_row", "last_row", "decimal", "date_order")
    yield replace(
        version.options,
        types={column.name: column.kind for column in version.columns},
        **{name: getattr(version.report, name) for name in found},
    )
