"""The types of all columns, under conventions that they settle together."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import msgspec
import numpy as np
import pyarrow as pa

from treeweb.engine.i18n import message
from treeweb.engine.progress import Progress
from treeweb.engine.tables.files.columns import RawColumn
from treeweb.engine.tables.notation import Notation
from treeweb.engine.tables.options import ReadingOptions
from treeweb.engine.tables.report import Note, Report
from treeweb.engine.tables.table import Column, Table
from treeweb.engine.tables.typing.candidates import Candidate
from treeweb.engine.tables.typing.categories import as_category
from treeweb.engine.tables.typing.conventions import Conventions
from treeweb.engine.tables.typing.inference import TypeInferrer
from treeweb.engine.tables.typing.remarks import Remarks
from treeweb.engine.tables.values import listed, spelling_key
from treeweb.engine.threads import parallel_map


@dataclass
class Untyped:
    columns: dict[str, RawColumn]
    report: Report
    row_numbers: np.ndarray
    untidy_headers: dict[str, str]


def type_columns(
    untyped: Untyped,
    options: ReadingOptions,
    progress: Progress,
    earlier: Mapping[str, Notation] | None = None,
) -> tuple[Table, Report]:
    """Takes the columns out of `untyped` one by one, so that text is freed as numbers are made.

    `earlier` is for new rows: by spelling key, the notations that the columns had in training.
    Their spellings are not merged, since they are to be matched with the tree's.
    """
    kinds = {spelling_key(name): kind for name, kind in options.types.items()}
    merges = {spelling_key(name): True for name in options.merge_spellings}
    merges |= {spelling_key(name): False for name in options.keep_spellings}
    rows, commas = untyped.row_numbers, untyped.report.separator == ","
    english = commas and (earlier is not None or all(map(str.isascii, untyped.columns)))
    remarked = [Remarks(name, rows) for name in untyped.columns]
    trained = earlier or {}

    def examine(remarks: Remarks) -> Column | Candidate:
        # Arrow keeps what the last column freed, where NumPy cannot use it.
        pa.default_memory_pool().release_unused()
        key, raw = spelling_key(remarks.name), untyped.columns.pop(remarks.name)
        merge = merges.get(key) if earlier is None else False
        inferrer = TypeInferrer(raw, remarks, options, merge, commas)
        return inferrer.read_as(kinds[key], trained.get(key)) if key in kinds else inferrer.infer()

    def finish(found: Column | Candidate, remarks: Remarks) -> Column:
        if isinstance(found, Candidate):
            settled = conventions.column(found, remarks, trained.get(spelling_key(remarks.name)))
            found = _as_written(found, remarks) if settled is None else settled
        header = untyped.untidy_headers.get(remarks.name, "")
        return replace(found, notation=msgspec.structs.replace(found.notation, header=header))

    findings = parallel_map(examine, remarked, progress)
    candidates = [found for found in findings if isinstance(found, Candidate)]
    conventions = Conventions.gather(candidates, options, english)
    table = Table(tuple(map(finish, findings, remarked, strict=True)))
    pa.default_memory_pool().release_unused()
    notes = _with_blanks_summed_up([note for remarks in remarked for note in remarks.notes])
    return table, msgspec.structs.replace(
        untyped.report,
        decimal=conventions.used.get("decimal"),
        date_order=conventions.used.get("date_order"),
        notes=(*untyped.report.notes, *notes, *_likely_blanks_note(remarked)),
        questions=tuple(remarks.question for remarks in remarked if remarks.question),
    )


def _as_written(candidate: Candidate, remarks: Remarks) -> Column:
    if candidate.known is not None:
        return Column(remarks.name, "number", candidate.known)
    return as_category(candidate.cells, False, replace(remarks, notes=[]))


def _with_blanks_summed_up(notes: list[Note]) -> list[Note]:
    """One warning instead of one for each of many columns."""
    blanks = [note for note in notes if note.topic == "blanks"]
    if len(blanks) <= 3:
        return notes
    text = message(
        "In %(columns)s columns, cells such as %(cells)s were read as blank (cells: %(count)s).",
        columns=len(blanks),
        cells=blanks[0].message.values["cells"],
        count=sum(int(note.message.values["count"]) for note in blanks),
    )
    quiet = [msgspec.structs.replace(n, warning=n.warning and n.topic != "blanks") for n in notes]
    return [*quiet, Note("blanks", text)]


def _likely_blanks_note(remarked: list[Remarks]) -> list[Note]:
    names = [f"“{remarks.name}”" for remarks in remarked if remarks.likely_blanks]
    if not names:
        return []
    texts = sorted({text for remarks in remarked for text in remarks.likely_blanks})
    text = message(
        "Kept as a category in %(columns)s: %(cells)s. If it means that the value is missing, "
        "name it as a blank marker.",
        columns=listed(names, 4),
        cells=", ".join(f"“{text}”" for text in texts),
    )
    return [Note("blanks", text)]
