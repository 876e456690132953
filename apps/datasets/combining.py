"""The jobs that make a new dataset from several, which stay as they are."""

import shutil
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePath
from typing import Any

import msgspec
from django.core.files.base import File
from django.urls import reverse

from apps.accounts.models import User
from apps.datasets.models import Dataset
from apps.datasets.reading import (
    as_json,
    largest_upload,
    local_copy,
    read_upload_file,
    stored_version,
    too_large,
)
from apps.history.models import NAME_LENGTH
from apps.jobs.files import scratch_file
from apps.jobs.models import Job
from apps.jobs.running import Run, job, start_job
from treeweb.engine.errors import InputError
from treeweb.engine.i18n import message
from treeweb.engine.progress import stage
from treeweb.engine.rules.wording import one_line
from treeweb.engine.tables.combining.appending import append
from treeweb.engine.tables.combining.lookup import look_up
from treeweb.engine.tables.combining.parts import (
    Combined,
    Part,
    PartFile,
    blank_markers,
    read_parts,
)
from treeweb.engine.tables.files.described import write_described
from treeweb.engine.tables.options import ReadingOptions
from treeweb.engine.tables.reading import read_file
from treeweb.engine.tables.values import listed


class Source(msgspec.Struct, frozen=True):
    """A dataset as it is read now, or another sheet of its workbook."""

    dataset: int
    sheet: str | None = None


def other_sheets(dataset: Dataset) -> list[str]:
    report = dataset.current.report
    return [] if dataset.is_fetched else [s for s in report.sheets if s != report.sheet]


def short_name(dataset: Dataset) -> str:
    is_file_name = dataset.name == dataset.original_name
    return PurePath(dataset.name).stem if is_file_name else dataset.name


def _checked(user: User, source: Source) -> Dataset:
    dataset = Dataset.objects.get_for(user, source.dataset)
    if source.sheet and dataset.is_fetched:
        raise InputError("“%(name)s” has no sheets.", name=dataset.name)
    if dataset.current.source_rows:
        raise InputError(
            "“%(name)s” stays in its database, and only a sample of its rows is here. Combine the "
            "tables in a query on its connection instead.",
            name=dataset.name,
        )
    return dataset


def part_of(dataset: Dataset, name: str = "") -> Part:
    version = dataset.current
    # Which sheet is meant has been settled on the dataset's own page.
    notes = tuple(note for note in version.report.notes if note.topic != "sheet")
    try:
        table = version.table()
    except InputError as error:
        raise InputError("“%(part)s”: %(text)s", part=dataset.name, text=str(error)) from None
    report = msgspec.structs.replace(version.report, notes=notes)
    return Part(name or short_name(dataset), table, report, version.options)


def whole_part(user: User, pk: int) -> Part:
    return part_of(_checked(user, Source(pk)))


def _options_like(dataset: Dataset, sheet: str | None = None) -> ReadingOptions:
    """What was chosen for a dataset's columns holds for the same columns elsewhere."""
    chosen = dataset.current.options
    kept = ("types", "blank_markers", "keep_spellings", "merge_spellings")
    return ReadingOptions(sheet=sheet, **{name: getattr(chosen, name) for name in kept})


def _located(run: Run, sources: list[Source], stack: ExitStack) -> Iterator[Part | PartFile]:
    for source in sources:
        dataset = _checked(run.user, source)
        if source.sheet:
            path = stack.enter_context(local_copy(dataset.original))
            yield PartFile(source.sheet, path, _options_like(dataset, source.sheet))
        else:
            has_siblings = any(each.sheet and each.dataset == dataset.pk for each in sources)
            yield part_of(dataset, (has_siblings and dataset.current.report.sheet) or "")


@contextmanager
def _packed(files: Sequence[File]) -> Iterator[File | None]:
    """A job has one upload, so several files travel as an archive."""
    if sum(file.size for file in files) > largest_upload():
        raise too_large()
    with scratch_file() as packed:
        with zipfile.ZipFile(packed, "w") as archive:
            for place, file in enumerate(files):
                with archive.open(str(place), "w") as member:
                    shutil.copyfileobj(file, member)
        packed.flush()
        yield packed if files else None


def _title(name: str, parts: Sequence[str]) -> str:
    return one_line(name).strip()[:NAME_LENGTH] or listed(parts, 3, " + ")[:NAME_LENGTH]


def start_appending(
    user: User,
    sources: Sequence[Source],
    files: Sequence[File] = (),
    name: str = "",
    options: ReadingOptions | None = None,
) -> Job:
    """The job's result is {"dataset": pk, "rows": n}. `options` are for the files."""
    datasets = [_checked(user, source) for source in sources]
    if len(set(sources)) < len(sources):
        raise InputError("A table was chosen twice, which would double its rows.")
    options = options or (_options_like(datasets[0]) if datasets else ReadingOptions())
    with _packed(files) as upload:
        return start_job(
            append_tables,
            user,
            message("Appending tables"),
            back_url=reverse("datasets:append", args=[datasets[0].pk])
            if datasets
            else reverse("datasets:list"),
            upload=upload,
            sources=sources,
            files=[one_line(PurePath(file.name or "").stem)[:NAME_LENGTH] for file in files],
            options=as_json(options),
            name=one_line(name),
        )


@job
def append_tables(run: Run, sources: list[Any], files: list[str], options: str, name: str) -> None:
    with ExitStack() as stack:
        located = list(_located(run, msgspec.convert(sources, list[Source]), stack))
        if files:
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="treeweb-"))
            with local_copy(run.job.upload) as path, zipfile.ZipFile(path) as archive:
                archive.extractall(folder)
            chosen = msgspec.json.decode(options, type=ReadingOptions)
            located += [
                PartFile(file, Path(folder, str(i)), chosen) for i, file in enumerate(files)
            ]
        parts = read_parts(located, stage(run.progress, 0, 0.5), read_upload_file)
    _keep(run, append(parts), parts, name)


def start_looking_up(
    user: User,
    dataset: int,
    other: Source,
    key: str = "",
    other_key: str = "",
    columns: Sequence[str] = (),
    name: str = "",
) -> Job:
    """The job's result is {"dataset": pk, "rows": n, "matched": n}."""
    sources = [Source(dataset), other]
    for source in sources:
        _checked(user, source)
    return start_job(
        look_up_columns,
        user,
        message("Looking up columns"),
        back_url=reverse("datasets:lookup", args=[dataset]),
        sources=sources,
        name=one_line(name),
        key=key,
        other_key=other_key,
        columns=columns,
    )


@job
def look_up_columns(run: Run, sources: list[Any], name: str, **choices: Any) -> None:
    with ExitStack() as stack:
        located = list(_located(run, msgspec.convert(sources, list[Source]), stack))
        main, other = read_parts(located, stage(run.progress, 0, 0.5), read_upload_file)
    _keep(run, look_up(main, other, **choices), [main, other], name)


def _keep(run: Run, combined: Combined, parts: Sequence[Part], name: str) -> None:
    """The table is read from its new original, so reading that again gives the same."""
    name = _title(name, [part.name for part in parts])
    options = ReadingOptions(blank_markers=blank_markers(parts, combined.table))
    with scratch_file() as file:
        write_described(combined.table, combined.notes, file)
        file.flush()
        path = Path(file.temporary_file_path())
        reading = read_file(path, options, stage(run.progress, 0.6, 0.9), can_ask=True)
        size, original = path.stat().st_size, run.save_file(file)
    version = stored_version(run, reading, as_json(options))
    with run.commit() as result:
        version.dataset = Dataset.objects.create(
            owner=run.user,
            name=name,
            original=original,
            original_name=f"{name}.parquet"[-NAME_LENGTH:],
            original_bytes=size,
        )
        version.save()
        result.url = version.dataset.get_absolute_url()
        result.data = {"dataset": version.dataset_id, "rows": version.rows}
        if combined.matched is not None:
            result.data["matched"] = combined.matched


def start_opening_sheet(user: User, dataset: Dataset, sheet: str) -> Job:
    """A sheet to look in becomes a dataset, where its keys can be seen and its reading mended."""
    return start_job(
        open_sheet,
        user,
        message("Reading %(name)s", name=sheet),
        back_url=reverse("datasets:lookup", args=[dataset.pk]),
        about=dataset,
        dataset_id=dataset.pk,
        sheet=sheet,
    )


@job
def open_sheet(run: Run, dataset_id: int, sheet: str) -> None:
    book = Dataset.objects.get_for(run.user, dataset_id)
    siblings = Dataset.objects.filter(owner=run.user, original=book.original.name)
    opened = next((each for each in siblings if each.current.report.sheet == sheet), None)
    if opened is None:
        options = _options_like(book, sheet)
        with local_copy(book.original) as path:
            reading = read_upload_file(path, options, stage(run.progress, 0, 0.8))
        version = stored_version(run, reading, as_json(options))
    with run.commit() as result:
        if opened is None:
            opened = version.dataset = Dataset.objects.create(
                owner=run.user,
                name=f"{sheet} ({short_name(book)})"[:NAME_LENGTH],
                original=book.original.name,
                original_name=book.original_name,
                original_bytes=book.original_bytes,
            )
            version.save()
        result.url = f"{reverse('datasets:lookup', args=[dataset_id])}?other={opened.pk}"
