"""The types of all columns, under conventions that they settle together."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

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
from treeweb.engine.tables.typing.conventions import Conventions, century_question, question
from treeweb.engine.tables.typing.inference import Finding, TypeInferrer
from treeweb.engine.tables.typing.remarks import habit_note, value_notes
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
    inferrer = TypeInferrer(rows, options.blank_markers, options.century, commas)

    def examine(name: str) -> Finding:
        # Arrow keeps what the last column freed, where NumPy cannot use it.
        pa.default_memory_pool().release_unused()
        key, raw = spelling_key(name), untyped.columns.pop(name)
        merge = merges.get(key) if earlier is None else False
        if key in kinds:
            return inferrer.read_as(name, raw, kinds[key], merge, (earlier or {}).get(key))
        return inferrer.infer(name, raw, merge)

    findings = parallel_map(examine, list(untyped.columns), progress)
    candidates = [f.result for f in findings if isinstance(f.result, Candidate)]
    conventions = Conventions.gather(candidates, options, english)
    columns, notes = [], list(untyped.report.notes)
    questions = [finding.question for finding in findings if finding.question]
    used: dict[str, Any] = {}
    for finding in findings:
        name, result = finding.name, finding.result
        notes += finding.notes
        if isinstance(result, Column):
            columns.append(result)
        elif not (
            convention := conventions.settle(result, (earlier or {}).get(spelling_key(name)))
        ):
            questions.append(question(name, result, rows))
            columns.append(_as_written(name, result))
        elif result.centuries:
            questions.append(century_question(name, result, rows))
            columns.append(_as_written(name, result))
        else:
            values, notation = result.values(convention), result.notation(convention)
            columns.append(Column(name, result.kind, values, notation=notation))
            notes += value_notes(name, result, convention, rows)
            if earlier and result.ambiguous.any() and convention != conventions.settle(result):
                notes.append(habit_note(name, result))
            if result.proven or result.ambiguous.any():
                used.setdefault(result.option, convention)
        if header := untyped.untidy_headers.get(name):
            notation = msgspec.structs.replace(columns[-1].notation, header=header)
            columns[-1] = replace(columns[-1], notation=notation)
    pa.default_memory_pool().release_unused()
    report = msgspec.structs.replace(
        untyped.report,
        decimal=used.get("decimal"),
        date_order=used.get("date_order"),
        notes=(*_with_blanks_summed_up(notes), *_likely_blanks_note(findings)),
        questions=tuple(questions),
    )
    return Table(tuple(columns)), report


def _as_written(name: str, candidate: Candidate) -> Column:
    if candidate.known is not None:
        return Column(name, "number", candidate.known)
    return as_category(name, candidate.cells, merge=False)[0]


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


def _likely_blanks_note(findings: list[Finding]) -> list[Note]:
    names = [f"“{finding.name}”" for finding in findings if finding.likely_blanks]
    if not names:
        return []
    texts = sorted({text for finding in findings for text in finding.likely_blanks})
    text = message(
        "Kept as a category in %(columns)s: %(cells)s. If it means that the value is missing, "
        "name it as a blank marker.",
        columns=listed(names, 4),
        cells=", ".join(f"“{text}”" for text in texts),
    )
    return [Note("blanks", text)]
