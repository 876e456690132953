"""A model from a sheet in the layout of `branch_layout`."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, cast, get_args

import numpy as np

from treeweb.engine.decisions.modelling.fields import stored_cell, stored_name
from treeweb.engine.decisions.modelling.formulas import is_fraction, split_formula
from treeweb.engine.decisions.modelling.model import (
    MAX_FORMULA,
    MAX_VALUES,
    Criterion,
    Goal,
    Kind,
    Model,
    NamedValue,
    Node,
    check_model,
    check_size,
)
from treeweb.engine.decisions.modelling.naming import score_name
from treeweb.engine.decisions.sheets.branch_layout import (
    headers,
    result_headers,
    row_types,
    unescaped,
)
from treeweb.engine.decisions.sheets.headers import only_column, unused_columns
from treeweb.engine.errors import InputError
from treeweb.engine.i18n import LANGUAGES, use_language
from treeweb.engine.tables.arrays import text_array
from treeweb.engine.tables.files.grid import Grid
from treeweb.engine.tables.numbers import read_numbers
from treeweb.engine.tables.options import DecimalMark, ReadingOptions
from treeweb.engine.tables.values import listed, number_text, spelling_key

_TITLE_ROWS = 20
_NUMBERS = ("probability", "gain", "cost", "value", "low", "high")
# A language that writes numbers with each mark.
_WRITTEN_IN: dict[DecimalMark, str] = {".": "en", ",": "vi"}


class _Row(NamedTuple):
    """`number` is the row in the file. Figures are in stored form."""

    number: str
    cells: defaultdict[str, str]


def read_branches(grid: Grid, options: ReadingOptions) -> tuple[Model, list[str]] | None:
    """The model and warnings, or None if the sheet has another layout."""
    meanings, filled = _in_any_language(headers), grid.filled_rows()
    for start, names in enumerate(grid.rows(filled[:_TITLE_ROWS])):
        roles = [meanings.get(spelling_key(name)) for name in names]
        if "id" in roles and "parent" in roles:
            filled = filled[start + 1 :]
            break
    else:
        return None
    check_size(len(filled) - MAX_VALUES - len(row_types()))
    columns = _columns(names, roles)
    is_english = spelling_key(names[columns["id"]]) == "node"
    rows = _rows(grid, filled, columns, options.decimal, "." if is_english else ",")
    known = _in_any_language(result_headers) | _in_any_language(_criteria) | meanings
    unused = [name for name in names if name and spelling_key(name) not in known]
    warnings = [str(note) for note in grid.report.warnings] + unused_columns(unused)
    return _model(rows, "cost" if "cost" in columns else "gain"), warnings


def _in_any_language(words: Callable[[], Mapping[str, str]]) -> dict[str, str]:
    """From each word back to what it stands for."""
    meanings: dict[str, str] = {}
    for language in LANGUAGES:
        with use_language(language):
            meanings |= {spelling_key(word): key for key, word in words().items()}
    return meanings


def _criteria() -> dict[str, str]:
    names = {criterion: score_name(Model(), criterion) for criterion in get_args(Criterion)}
    return names | {"expected_cost": score_name(Model(goal="cost"))}


def _columns(names: list[str], roles: list[str | None]) -> dict[str, int]:
    amounts = ["gain" if role == "cost" else role for role in roles]
    for role in filter(None, amounts):
        only_column([name for name, other in zip(names, amounts, strict=True) if other == role])
    return {role: index for index, role in enumerate(roles) if role}


def _rows(
    grid: Grid,
    positions: np.ndarray,
    columns: dict[str, int],
    decimal: DecimalMark | None,
    usual: DecimalMark,
) -> list[_Row]:
    rows = [_Row(str(p + grid.first_row), defaultdict(str)) for p in positions.tolist()]
    typed: list[tuple[_Row, str]] = []
    for role, index in columns.items() if rows else ():
        column = grid.columns[index].take(positions)
        # A workbook's own numbers need no reading.
        is_text = ~column.is_number()
        for row, cell, as_typed in zip(rows, column.as_text().to_pylist(), is_text, strict=True):
            row.cells[role] = unescaped(stored_name(cell or ""))
            if role in _NUMBERS and not as_typed:
                row.cells[role] = number_text(float(cell))
            elif role in _NUMBERS and cell:
                typed.append((row, role))
    texts = [row.cells[role] for row, role in typed]
    by_separator: dict[str | None, DecimalMark] = {",": ".", ";": ","}
    decimal = decimal or _shown_mark(texts) or by_separator.get(grid.report.separator, usual)
    values = read_numbers(text_array(texts), decimal).tolist()
    with use_language(_WRITTEN_IN[decimal]):
        for (row, role), value, text in zip(typed, values, texts, strict=True):
            stored = stored_cell(value, text)
            row.cells[role] = (
                stored[1:] if stored[:1] == "=" and is_fraction(stored[1:]) else stored
            )
    return rows


def _shown_mark(texts: list[str]) -> DecimalMark | None:
    """The decimal mark, if numbers such as 0,7 show one and none shows the other."""
    operands = text_array([part.strip("= ") for text in texts for part in split_formula(text)])
    point, comma = (~np.isnan(read_numbers(operands, mark)) for mark in _WRITTEN_IN)
    if (point & ~comma).any() == (comma & ~point).any():
        return None
    return "." if (point & ~comma).any() else ","


def _model(rows: list[_Row], goal: Goal) -> Model:
    types, criteria = _in_any_language(row_types), _in_any_language(_criteria)
    branches, values = [], []
    settings: dict[str, Any] = {}
    for row in rows:
        cells = row.cells
        cells["type"] = cells["type"] and _meaning(row, "type", types, row_types())
        if cells["type"] == "value":
            name = stored_name(cells["name"], MAX_FORMULA)
            values.append(NamedValue(name, cells["value"], cells["low"], cells["high"]))
        elif cells["type"] == "criterion":
            criterion = _meaning(row, "value", criteria, _criteria())
            settings["criterion"] = criterion.replace("expected_cost", "expected_value")
        elif cells["type"] in ("risk_tolerance", "risk_weight"):
            settings[cells["type"]] = cells["value"]
        elif any(cells.values()):
            branches.append(row)
    nodes = _nodes(branches, goal)
    return check_model(Model(goal=goal, values=tuple(values), nodes=tuple(nodes), **settings))


def _meaning(row: _Row, role: str, meanings: dict[str, str], words: dict[str, str]) -> str:
    if (key := spelling_key(row.cells[role])) not in meanings:
        raise InputError(
            "Row %(row)s has “%(text)s” where one of these belongs: %(words)s.",
            row=row.number,
            text=row.cells[role],
            words=listed(list(words.values()), len(words)),
        )
    return meanings[key]


def _numbered(rows: list[_Row]) -> dict[str, int]:
    """Each node's id, by the text that the sheet calls it. Whole numbers stay as they are."""
    keys: dict[str, int] = {}
    for row in rows:
        if not (key := spelling_key(row.cells["id"])) or key in keys:
            raise InputError("Row %(row)s needs a node number of its own.", row=row.number)
        keys[key] = len(keys)
    if all(key.isdecimal() and len(key) < 10 and key == str(int(key)) for key in keys):
        return {key: int(key) for key in keys}
    return keys


def _nodes(rows: list[_Row], goal: Goal) -> list[Node]:
    """Depth first, in whatever order the rows are. Siblings keep theirs."""
    ids, below = _numbered(rows), defaultdict(list)
    for row in rows:
        below[spelling_key(row.cells["parent"])].append(row)
    if len(below[""]) != 1:
        raise InputError("Exactly one node must have no parent: the one that the model starts at.")
    nodes, pending, left = [], list(below[""]), {row.number for row in rows}
    while pending:
        number, cells = pending.pop()
        key, parent = spelling_key(cells["id"]), ids.get(spelling_key(cells["parent"]))
        kind = cast(Kind, cells["type"] or _evident_kind(below[key]))
        if kind == "end" and below[key]:
            raise InputError(
                "Row %(row)s is an end, yet other rows follow it. Change its type.", row=number
            )
        texts = (cells[role] for role in ("label", "probability", goal, "name", "note"))
        nodes.append(Node(ids[key], kind, parent, *texts))
        left.remove(number)
        pending += reversed(below[key])
    if left:
        raise InputError(
            "Row %(row)s is not connected to the first node. Check its parent.",
            row=min(left, key=int),
        )
    return nodes


def _evident_kind(branches: list[_Row]) -> Kind:
    if not branches:
        return "end"
    return "chance" if any(row.cells["probability"] for row in branches) else "decision"
