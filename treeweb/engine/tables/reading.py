"""From a file to a typed table, with a report of how it was read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.csv as arrow_csv

from treeweb.engine.errors import InputError
from treeweb.engine.progress import Progress, no_progress
from treeweb.engine.tables.arrays import to_numpy
from treeweb.engine.tables.numbers import read_numbers
from treeweb.engine.tables.options import ReadingOptions
from treeweb.engine.tables.report import Report
from treeweb.engine.tables.table import Column, Kind, Table
from treeweb.engine.tables.values import spelling_key


@dataclass(frozen=True)
class Reading:
    table: Table
    report: Report
    # For each row of the table, its number in the file.
    row_numbers: np.ndarray
    # The table's cells as the file has them, as text. Only `read_columns` keeps them.
    cells: pa.Table | None = None


def read_table(path: str | Path, options: ReadingOptions | None = None, **fields: Any) -> Table:
    return read_file(path, msgspec.structs.replace(options or ReadingOptions(), **fields)).table


def read_file(
    path: str | Path, options: ReadingOptions | None = None, progress: Progress = no_progress
) -> Reading:
    kinds = {spelling_key(k): v for k, v in (options or ReadingOptions()).types.items()}
    try:
        strings = dict.fromkeys(arrow_csv.open_csv(path).schema.names, pa.string())
        cells = arrow_csv.read_csv(
            path, convert_options=arrow_csv.ConvertOptions(column_types=strings)
        )
    except pa.ArrowInvalid as error:
        raise InputError("The file cannot be read: %(cause)s", cause=str(error)) from error
    columns = []
    for name, texts in zip(cells.column_names, cells.columns, strict=True):
        encoded = texts.combine_chunks().dictionary_encode()
        labels = [label.strip() for label in encoded.dictionary.to_pylist()]
        codes, numbers = to_numpy(encoded.indices), read_numbers(encoded.dictionary, ".")
        numeric = all(np.isfinite(n) or not text for n, text in zip(numbers, labels, strict=True))
        if kinds.get(spelling_key(name), "number" if numeric else "category") == "number":
            columns.append(Column(name, "number", numbers[codes]))
        else:
            place = {label: code for code, label in enumerate(sorted(set(labels) - {""}))}
            recode = np.array([place.get(label, -1) for label in labels])
            columns.append(Column.from_codes(name, recode[codes], list(place)))
    return Reading(Table(tuple(columns)), Report(format="text"), np.arange(len(cells)) + 2, cells)


def read_columns(
    path: str | Path,
    kinds: Mapping[str, Kind],
    labels: Mapping[str, Sequence[str]] | None = None,
    options: ReadingOptions | None = None,
    progress: Progress = no_progress,
) -> Reading:
    return read_file(path, ReadingOptions(types=dict(kinds)), progress)
