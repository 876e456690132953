"""One of a scored file's own columns as numbers, read from the text that was kept of it."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from treeweb.engine.progress import no_progress
from treeweb.engine.tables.arrays import literal, to_arrow, to_numpy
from treeweb.engine.tables.files.cell_types import CellType
from treeweb.engine.tables.files.columns import RawColumn
from treeweb.engine.tables.notation import Notation
from treeweb.engine.tables.options import DecimalMark, ReadingOptions
from treeweb.engine.tables.report import Report, unanswered
from treeweb.engine.tables.typing.whole_table import Untyped, type_columns
from treeweb.engine.tables.units import Unit
from treeweb.engine.tables.values import spelling_key


def read_amounts(
    name: str,
    texts: pa.ChunkedArray,
    types: np.ndarray | None,
    decimal: DecimalMark | None,
    unit: Unit,
) -> np.ndarray:
    """NaN for a cell that is no number. `types` are what a workbook stored the cells as.

    `decimal` is the file's mark, if it showed one; or else `unit` has that of the training file.
    """
    numbers = None
    if types is not None:
        numbers, is_number = np.full(len(texts), np.nan), types == CellType.NUMBER
        stored = pc.replace_substring(texts.filter(to_arrow(is_number)), ",", ".")
        numbers[is_number] = to_numpy(stored.cast(pa.float64()))
        texts = pc.if_else(to_arrow(is_number), literal(""), texts)
    rows = np.arange(len(texts)) + 1
    untyped = Untyped({name: RawColumn(texts, numbers)}, Report(format="text"), rows, {})
    options = ReadingOptions(types={name: "number"}, decimal=decimal)
    earlier = {spelling_key(name): Notation(convention=unit.mark)}
    table, report = type_columns(untyped, options, no_progress, earlier)
    if report.questions:
        raise unanswered(report.questions[0])
    return table[name].data.astype(float)
