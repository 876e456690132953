"""The jobs that read an uploaded file or fetch from a connection, and do so again."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import Any

import msgspec
import pyarrow as pa
from django.conf import settings
from django.core.files.base import File
from django.core.files.storage import FileSystemStorage
from django.db.models.fields.files import FieldFile
from django.urls import reverse

from apps.accounts.access import Access
from apps.accounts.models import User
from apps.connections.models import Connection
from apps.datasets.cache import make_room
from apps.datasets.models import ColumnSummary, Dataset, DatasetVersion
from apps.datasets.sources import connection_for, opened
from apps.history.models import NAME_LENGTH
from apps.jobs.files import scratch_file
from apps.jobs.models import Job
from apps.jobs.running import Result, Run, job, start_job
from treeweb.engine.errors import InputError
from treeweb.engine.i18n import message
from treeweb.engine.progress import Progress, stage
from treeweb.engine.rules.wording import one_line
from treeweb.engine.scratch import scratch_folder
from treeweb.engine.sources.address import is_sqlite
from treeweb.engine.sources.shape import Shape
from treeweb.engine.tables import limits
from treeweb.engine.tables.options import ReadingOptions
from treeweb.engine.tables.parquet import digest_of, store_table
from treeweb.engine.tables.reading import Reading, read_file
lazy from treeweb.engine.sources.sampling import first_sample
lazy from treeweb.engine.sources.sqlite_files import read_sqlite


def largest_upload() -> int:
    return min(settings.MAX_UPLOAD_BYTES, limits.MAX_FILE_BYTES)


def too_large() -> InputError:
    return InputError(
        "The file is larger than the limit of %(limit)s MiB. Remove columns or rows.",
        limit=largest_upload() // 2**20,
    )


def start_upload(
    user: User, upload: File, options: ReadingOptions | None = None, name: str = "", then: str = ""
) -> Job:
    """The job's result is {"dataset": pk}. If the file cannot be read, nothing is kept.

    `then` is the page that takes the dataset next, in place of its profile.
    """
    if upload.size > largest_upload():
        raise too_large()
    upload.name = one_line(PurePath(upload.name or "").name)[-NAME_LENGTH:] or "table"
    name = one_line(name).strip()[:NAME_LENGTH] or upload.name
    _give_way(upload.size)
    return start_job(
        read_upload,
        user,
        message("Reading %(name)s", name=name),
        back_url=reverse("datasets:list"),
        upload=upload,
        name=name,
        then=then,
        options=as_json(options or ReadingOptions()),
    )


def start_fetching(
    user: User, connection: Connection, table: str = "", query: str = "", name: str = ""
) -> Job:
    """The job's result is {"dataset": pk}."""
    name = one_line(name or table or connection.name).strip()[:NAME_LENGTH]
    return start_job(
        fetch_new,
        user,
        message("Reading %(name)s", name=name),
        back_url=reverse("datasets:fetch", args=[connection.pk]),
        fields={"name": name, "connection_id": connection.pk, "table": table, "query": query},
    )


def start_rereading(user: User, dataset: Dataset, options: ReadingOptions) -> Job:
    """The job adds a version. If the options do not work, the dataset stays as it is."""
    if dataset.is_fetched:
        connection_for(user, dataset)
    _give_way(dataset.original_bytes)
    return start_job(
        read_again,
        user,
        message("Reading %(name)s", name=dataset.name),
        back_url=dataset.get_absolute_url(),
        about=dataset,
        dataset_id=dataset.pk,
        options=as_json(options),
    )


def _give_way(file_bytes: int) -> None:
    """Reading takes several times a file's size, which a huge table in this process adds to."""
    make_room(file_bytes)
    pa.default_memory_pool().release_unused()


@job
def read_upload(run: Run, name: str, options: str, then: str = "") -> None:
    upload = run.job.upload
    version, size = _read(run, upload, options), upload.size
    with run.commit() as result:
        version.dataset = Dataset.objects.create(
            owner=run.user,
            name=name,
            original=upload.name,
            original_name=run.job.upload_name,
            original_bytes=size,
        )
        version.save()
        # Which table of a database file is meant is only a guess, so it is shown first.
        has_choice = version.report.format == "database" and len(version.report.sheets) > 1
        _lead_on(result, version, to_profile=not has_choice)
        if then and not version.report.questions:
            result.url = f"{then}?dataset={version.dataset_id}"


@job
def fetch_new(run: Run, fields: dict[str, Any]) -> None:
    dataset = Dataset(owner=run.user, original_bytes=0, **fields)
    version = _fetch(run, dataset, as_json(ReadingOptions()))
    with run.commit() as result:
        dataset.connection = connection_for(run.user, dataset)
        dataset.save()
        version.dataset = dataset
        version.save()
        _lead_on(result, version, to_profile=True)


@job
def read_again(run: Run, dataset_id: int, options: str) -> None:
    dataset = Dataset.objects.get_for(run.user, dataset_id, Access.EDIT)
    answering = bool(dataset.current.report.questions)
    version = (
        _fetch(run, dataset, options)
        if dataset.is_fetched
        else _read(run, dataset.original, options)
    )
    with run.commit() as result:
        version.dataset = Dataset.objects.get_for(run.user, dataset_id, Access.EDIT)
        version.save()
        version.dataset.save(update_fields=["updated"])
        # The one before stays too: a tree may be growing on it.
        for earlier in version.dataset.versions.order_by("-pk")[2:]:
            if not earlier.has_trees():
                earlier.delete()
        _lead_on(result, version, to_profile=answering)


def _lead_on(result: Result, version: DatasetVersion, to_profile: bool) -> None:
    page = "profiling:profile" if to_profile and not version.report.questions else "datasets:detail"
    result.url = reverse(page, args=[version.dataset_id])
    result.data = {"dataset": version.dataset_id}


def as_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def _read(run: Run, original: FieldFile, options: str) -> DatasetVersion:
    chosen = msgspec.json.decode(options, type=ReadingOptions)
    with local_copy(original) as path:
        reading = read_upload_file(path, chosen, stage(run.progress, 0, 0.8))
    return stored_version(run, reading, options)


def read_upload_file(path: Path, options: ReadingOptions, progress: Progress) -> Reading:
    if is_sqlite(path):
        return read_sqlite(path, options, progress)
    return read_file(path, options, progress, can_ask=True)


def _fetch(run: Run, dataset: Dataset, options: str) -> DatasetVersion:
    chosen = msgspec.json.decode(options, type=ReadingOptions)
    with opened(run.user, dataset, chosen, run.progress) as source:
        if not source.is_large:
            return stored_version(run, source.copy(run.progress, can_ask=True), options)
        source.watch(run.progress, 0.3)
        return stored_version(run, first_sample(source, can_ask=True)[0], options, source.shape)


def stored_version(
    run: Run, reading: Reading, options: str, shape: Shape | None = None
) -> DatasetVersion:
    table = reading.table
    with scratch_file() as file:
        store_table(table, file)
        run.progress(0.95)
        parquet = run.save_file(file)
    return DatasetVersion(
        parquet=parquet,
        digest=digest_of(table.columns),
        rows=len(table),
        column_count=len(table.columns),
        stored_columns=as_json(
            [ColumnSummary(c.name, c.kind, c.blanks, c.label) for c in table.columns]
        ),
        stored_options=options,
        stored_report=as_json(reading.report),
        stored_shape=as_json(shape) if shape else "",
        source_rows=shape.rows if shape else 0,
    )


@contextmanager
def local_copy(stored: FieldFile) -> Iterator[Path]:
    """A stored file as a path, which the reader needs and remote storage does not have."""
    if isinstance(stored.storage, FileSystemStorage):
        yield Path(stored.path)
        return
    with scratch_folder() as folder:
        path = Path(folder, "file")
        with stored.storage.open(stored.name or "", "rb") as source, path.open("wb") as copy:
            shutil.copyfileobj(source, copy, 2**20)
        yield path
