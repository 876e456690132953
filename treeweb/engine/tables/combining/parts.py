"""The tables that are combined, how their files are read, and what comes of them."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow.compute as pc
from msgspec.structs import replace

from treeweb.engine.errors import InputError
from treeweb.engine.i18n import Message, message
from treeweb.engine.progress import Progress, no_progress, stage
from treeweb.engine.tables.arrays import text_array
from treeweb.engine.tables.labels import PackedLabels
from treeweb.engine.tables.options import ReadingOptions
from treeweb.engine.tables.reading import Reading, read_file
from treeweb.engine.tables.report import Note, Report, unanswered
from treeweb.engine.tables.table import Column, Table

_CONVENTIONS = ("decimal", "date_order", "clock", "century")
_read_with_questions = partial(read_file, can_ask=True)


@dataclass(frozen=True)
class Part:
    name: str
    table: Table
    report: Report = field(default_factory=partial(Report, format="parquet"))
    options: ReadingOptions = field(default_factory=ReadingOptions)

    def warnings(self) -> list[Note]:
        """Those from reading it, which would otherwise be lost with its file."""
        return [Note("combined", _about(self.name, note)) for note in self.report.warnings]


@dataclass(frozen=True)
class PartFile:
    name: str
    path: Path
    options: ReadingOptions


@dataclass(frozen=True)
class Combined:
    """The first note says what was done. `matched` counts the rows that a look-up found."""

    table: Table
    notes: list[Note]
    matched: int | None = None


def _about(name: str, text: object) -> Message:
    return message("“%(part)s”: %(text)s", part=name, text=str(text))


def read_parts(
    sources: Sequence[Part | PartFile],
    progress: Progress = no_progress,
    read: Callable[[Path, ReadingOptions, Progress], Reading] = _read_with_questions,
) -> list[Part]:
    """What a file leaves open, such as whether 03/02 is in March, goes as in all the others."""

    def opened(source: Part | PartFile, progress: Progress = no_progress) -> Part:
        if isinstance(source, Part):
            return source
        try:
            reading = read(source.path, source.options, progress)
        except InputError as error:
            raise _refusal(source.name, error) from None
        return Part(source.name, reading.table, reading.report, source.options)

    def settled(source: Part | PartFile, part: Part) -> Part:
        notes = []
        while part.report.questions:
            asked = part.report.questions[0]
            answers = {_convention(other, asked.option) for other in parts} - {None}
            if len(answers) != 1 or getattr(part.options, asked.option) or isinstance(source, Part):
                raise _refusal(part.name, unanswered(asked))
            options = replace(part.options, **{asked.option: answers.pop()})
            part = opened(PartFile(source.name, source.path, options))
            text = message(
                "In “%(column)s”, cells such as “%(cell)s” can be read in two ways, and were read "
                "as in the other tables.",
                column=asked.column,
                cell=asked.cell,
            )
            notes.append(Note("type", text))
        report = replace(part.report, notes=(*part.report.notes, *notes))
        return Part(part.name, part.table, report, part.options)

    parts = [
        opened(source, stage(progress, place / len(sources), (place + 1) / len(sources)))
        for place, source in enumerate(sources)
    ]
    return list(map(settled, sources, parts, strict=True))


def _refusal(name: str, error: InputError) -> InputError:
    return InputError("“%(part)s”: %(text)s", part=name, text=str(error))


def _convention(part: Part, option: str) -> object:
    if option not in _CONVENTIONS:
        return None
    return getattr(part.report, option, None) or getattr(part.options, option)


def blank_markers(parts: Sequence[Part], table: Table) -> tuple[str, ...]:
    """The parts' markers, for scoring raw files, but for any that is a value in the result."""
    markers = dict.fromkeys(marker for part in parts for marker in part.options.blank_markers)
    return tuple(m for m in markers if not any(_holds(column, m) for column in table.columns))


def _holds(column: Column, marker: str) -> bool:
    if column.kind == "category":
        labels = pc.utf8_lower(PackedLabels.of(column.labels).texts)
        return bool(pc.any(pc.is_in(labels, text_array([marker.lower()]))).as_py())
    with suppress(ValueError):
        value = np.datetime64(marker, "s").astype(float) if column.kind == "date" else float(marker)
        return bool((column.data == value).any())
    return False
