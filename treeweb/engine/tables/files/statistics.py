"""SPSS, Stata and SAS files: labels in place of codes, and missing codes as blanks."""

import codecs
import unicodedata
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from treeweb.engine.errors import InputError
from treeweb.engine.helper_process import Helper, HelperFailed
from treeweb.engine.i18n import message
from treeweb.engine.progress import Progress
from treeweb.engine.tables import limits
from treeweb.engine.tables.arrays import text_array, text_buffers, to_arrow
from treeweb.engine.tables.files import statistics_process
from treeweb.engine.tables.files.cell_types import CellType
from treeweb.engine.tables.files.columns import PADDING, RawColumn, from_arrow
from treeweb.engine.tables.files.encodings import likely_encodings
from treeweb.engine.tables.files.grid import Grid, Variable
from treeweb.engine.tables.files.statistics_dates import as_moments
from treeweb.engine.tables.files.statistics_process import (
    Answer,
    Code,
    StoredVariable,
)
from treeweb.engine.tables.notation.spelling import merge_key
from treeweb.engine.tables.options import ReadingOptions
from treeweb.engine.tables.report import Note, Report, StatisticsFormat
from treeweb.engine.tables.values import Kind, listed, spelling_key, value_text

_BYTES_A_SECOND = 20e6
_XPT_RECORD = 80
# Numbers are codes if this share of their values has a label, or of their rows but for a few slips.
_LABELLED_VALUES, _LABELLED_ROWS, _SLIPS = 2 / 3, 0.95, 5


def read_statistics(
    path: Path, kind: StatisticsFormat, options: ReadingOptions, progress: Progress
) -> Grid:
    answer = _run(path, kind, options.encoding, progress)
    if answer.refusal:
        raise InputError(answer.refusal.template, **answer.refusal.values)
    is_guess = answer.encoding and not all(map(_is_ascii, answer.variables))
    encoding = options.encoding or (answer.encoding if is_guess else None)
    grid = Grid([], Report(format=kind, encoding=encoding and codecs.lookup(encoding).name))
    grid.names, grid.types = [], []
    chosen = {spelling_key(name): each for name, each in options.types.items()}
    unpacked = 0
    while answer.variables:
        stored = answer.variables.pop(0)
        unpacked += _text_size(stored)
        limits.check_unpacked_size(unpacked)
        reader = _VariableReader(stored, grid.notes)
        column, cell_type, variable = reader.read(kind, chosen.get(spelling_key(stored.name)))
        grid.columns.append(column)
        grid.names.append(stored.name)
        grid.types.append(np.broadcast_to(np.int8(cell_type), len(column)))
        grid.variables.append(variable)
    return grid


def _run(path: Path, kind: StatisticsFormat, encoding: str | None, progress: Progress) -> Answer:
    size = path.stat().st_size
    half_time = 0.3 + size / _BYTES_A_SECOND / 2
    damaged = InputError(
        "The %(program)s file is damaged, cut short or of a kind that cannot be read. "
        "Save it again, or export it as CSV.",
        program={"sav": "SPSS", "dta": "Stata"}.get(kind, "SAS"),
    )
    # A transport file has no count of rows, so its length alone shows that it was cut short.
    if kind == "xpt" and size % _XPT_RECORD:
        raise damaged
    arguments = str(path.resolve()), kind, encoding and likely_encodings(path, encoding)[0]
    try:
        with closing(Helper(f"{statistics_process.__name__}:read_variables")) as helper:
            return helper.call(
                *arguments, result_type=Answer, waiting=lambda t: progress(t / (t + half_time))
            )
    except HelperFailed:
        raise damaged from None


def _is_ascii(stored: StoredVariable) -> bool:
    labels = (text for _code, text in stored.value_labels)
    return all(map(str.isascii, (stored.name, stored.label, *labels, *(stored.texts or ()))))


def _text_size(stored: StoredVariable) -> int:
    """At most, in bytes. A long text or label is stored once, however many cells show it."""
    longest = max((len(text.encode()) for _code, text in stored.value_labels), default=0)
    if stored.texts is None:
        return longest * len(stored.values) // 8
    lengths = np.diff(text_buffers(text_array(stored.texts))[0])
    return int(np.maximum(lengths, longest)[np.frombuffer(stored.values, np.intc)].sum())


def _tidy(label: str) -> str:
    return " ".join(unicodedata.normalize("NFC", label).strip(PADDING).split())


def _code_text(code: Code) -> str:
    return value_text("number", code)


class _VariableReader:
    """Makes one variable a column, and adds to `notes` what the user should know of that."""

    def __init__(self, stored: StoredVariable, notes: list[Note]) -> None:
        self.stored, self.notes = stored, notes
        self.labels = {code: text for code, label in stored.value_labels if (text := _tidy(label))}

    def read(
        self, file_format: StatisticsFormat, chosen: Kind | None
    ) -> tuple[RawColumn, CellType, Variable]:
        """`chosen` is the type that the user or a tree wants: "number" keeps the codes."""
        stored, plain = self.stored, Variable(_tidy(self.stored.label))
        if stored.texts is not None:
            labelled = bool(self.labels) and chosen != "number"
            return self._coded(stored.texts, np.frombuffer(stored.values, np.intc), labelled)
        numbers = np.frombuffer(stored.values).copy()
        missing = np.zeros(len(numbers), bool)
        for low, high in stored.missing:
            missing |= (numbers >= float(low)) & (numbers <= float(high))
        self._note_missing(np.unique(numbers[missing]).tolist(), int(missing.sum()))
        numbers[missing | np.isinf(numbers)] = np.nan
        if moments := as_moments(numbers, stored.display_format, file_format):
            return *moments, plain
        if self.labels and chosen in (None, "category"):
            codes, places, counts = np.unique(numbers, return_inverse=True, return_counts=True)
            filled = ~np.isnan(codes)
            if chosen or self._are_codes(codes[filled], counts[filled]):
                values = [*codes[filled].tolist(), ""]
                return self._coded(values, places, labelled=True)
        precision = np.float32 if stored.is_single_precision else np.float64
        return *from_arrow(pa.chunked_array([to_arrow(numbers.astype(precision))])), plain

    def _is_missing(self, code: Code) -> bool:
        # A variable's codes are all numbers or all text.
        ranges: list[tuple[Any, Any]] = self.stored.missing
        return any(low <= code <= high for low, high in ranges)

    def _are_codes(self, values: np.ndarray, counts: np.ndarray) -> bool:
        """Whether the labels name the values, and not just a scale's ends or a "don't know"."""
        named = np.isin(values, list(self.labels))
        have, lack = int(named.sum()), int((~named).sum())
        is_covered = counts[named].sum() >= _LABELLED_ROWS * counts.sum()
        if have >= _LABELLED_VALUES * len(values) or (is_covered and have > 1 and lack <= _SLIPS):
            return True
        if have:
            text = message(
                "“%(column)s” was read as numbers, though some have a label: %(cells)s. If one "
                "means that the value is missing, name it as a blank marker.",
                column=self.stored.name,
                cells=self._listed(values[named].tolist()),
            )
            self.notes.append(Note("type", text, self.stored.name, remedy="category"))
        return False

    def _coded(
        self, values: Sequence[Code], places: np.ndarray, labelled: bool
    ) -> tuple[RawColumn, CellType, Variable]:
        """Row i has `values[places[i]]`."""
        missing = {i for i, value in enumerate(values) if value != "" and self._is_missing(value)}
        count = int(np.isin(places, list(missing)).sum())
        self._note_missing([values[i] for i in sorted(missing)], count)
        names = self._distinct_labels(values) if labelled else {}
        texts = [
            "" if i in missing else names.get(value) or _code_text(value)
            for i, value in enumerate(values)
        ]
        variable = Variable(_tidy(self.stored.label))
        if labelled:
            order = sorted(
                (i for i, value in enumerate(values) if value != ""), key=values.__getitem__
            )
            levels = tuple(texts[i] for i in order if texts[i])
            variable = Variable(variable.label, levels, self.stored.is_ordinal)
        return RawColumn.coded(text_array(texts), places), CellType.TEXT, variable

    def _distinct_labels(self, values: Sequence[Code]) -> dict[Code, str]:
        """A label that another code has too, or that is an unlabelled code, gets its own code."""
        labels = {code: text for code, text in self.labels.items() if not self._is_missing(code)}
        bare = (_code_text(value) for value in values if value not in labels)
        uses = Counter(map(merge_key, (*labels.values(), *bare)))
        names = {}
        for code, label in labels.items():
            name = label
            if uses[merge_key(label)] > 1:
                while uses[merge_key(name)]:
                    name += f" ({_code_text(code)})"
                uses[merge_key(name)] += 1
            names[code] = name
        return names

    def _listed(self, codes: Sequence[Code]) -> str:
        def named(code: Code) -> str:
            label = self.labels.get(code)
            return f"{_code_text(code)} “{label[:40]}”" if label else _code_text(code)

        return listed([named(code) for code in codes[:5]], 4)

    def _note_missing(self, codes: Sequence[Code], count: int) -> None:
        if count:
            text = message(
                "In “%(column)s”, codes that the file declares missing were read as blank: "
                "%(cells)s (cells: %(count)s).",
                column=self.stored.name,
                cells=self._listed(codes),
                count=count,
            )
            self.notes.append(Note("blanks", text, self.stored.name, warning=False))
