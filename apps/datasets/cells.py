"""A table's cells as pages show them."""

from treeweb.engine.i18n import local_marks
from treeweb.engine.tables.table import Column, Table

LONGEST_CELL = 200


def _cells(column: Column) -> list[tuple[str, bool]]:
    if column.kind == "category":
        texts = (column.labels[code] if code >= 0 else "" for code in column.data.tolist())
        return [(t if len(t) <= LONGEST_CELL else t[:LONGEST_CELL] + "…", False) for t in texts]
    numeric = column.kind == "number"
    return [(local_marks(text) if numeric else text, numeric) for text in column.texts()]


def shown_rows(table: Table) -> list[tuple[tuple[str, bool], ...]]:
    """Row by row, each cell's text and whether it is a number. For one page of rows."""
    return list(zip(*map(_cells, table.columns), strict=True))
