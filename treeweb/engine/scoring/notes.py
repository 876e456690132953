"""The notes that say where a blank, unreadable or unseen value decided a row's route."""

from collections.abc import Iterator, Mapping

import numpy as np

from treeweb.engine.i18n import gettext as _
from treeweb.engine.splits.split import GroupSplit
from treeweb.engine.tables.steps import AddFormula, source_columns
from treeweb.engine.tables.table import BLANK_CODE, Column, Table
from treeweb.engine.trees.tree import Tree

# A sentence, and the rows that it is true of.
Remark = tuple[str, np.ndarray]


def fallback_remarks(
    tree: Tree, table: Table, positions: np.ndarray, unreadable: Mapping[str, np.ndarray]
) -> Iterator[Remark]:
    """A row gets a remark only about the columns that its own path splits on."""
    spans = _spans(tree)
    unseen = _unseen(tree, table, positions, spans)
    steps = tree.settings.steps
    formulas = {step.name for step in steps if isinstance(step, AddFormula)}
    for name in tree.used_columns:
        sources = source_columns(steps, [name])
        # A formula can be blank where its columns are not.
        values = {"column": name if name in formulas or sources[1:] else sources[0]}
        is_tested = np.zeros(len(tree.nodes), dtype=bool)
        for start, stop in spans[name]:
            is_tested[start:stop] = True
        blank = np.flatnonzero(table[name].is_blank())
        blank = blank[is_tested[positions[blank]]]
        for source in filter(unreadable.__contains__, sources):
            lost = np.flatnonzero(unreadable[source])
            sentence = _("“%(column)s” could not be read and counts as blank.")
            yield sentence % {"column": source}, lost[is_tested[positions[lost]]]
            blank = blank[~unreadable[source][blank]]
        yield _("“%(column)s” is blank.") % values, blank
        if name in unseen:
            rows = np.flatnonzero(unseen[name])
            yield _("“%(column)s” has a value that the tree has not seen here.") % values, rows
    empty = np.array([not node.rows for node in tree.nodes])
    if empty.any():
        yield _("No training row was like this one."), np.flatnonzero(empty[positions])


def note_column(name: str, remarks: list[Remark], length: int) -> Column:
    """Each row's remarks in one cell. A combination is written once, however many rows have it."""
    codes = np.zeros(length, dtype=np.int32)
    notes = [""]
    for sentence, rows in remarks:
        earlier, combination = np.unique(codes[rows], return_inverse=True)
        codes[rows] = len(notes) + combination
        notes += [
            notes[code] if sentence in notes[code] else f"{notes[code]} {sentence}".lstrip()
            for code in earlier.tolist()
        ]
    labels = {note: code for code, note in enumerate(dict.fromkeys(notes[1:]))}
    renumbered = np.array([BLANK_CODE, *(labels[note] for note in notes[1:])], dtype=np.int32)
    return Column.from_codes(name, renumbered[codes], list(labels))


def _spans(tree: Tree) -> dict[str, list[tuple[int, int]]]:
    """For each column, the stretches of `tree.nodes` that start with a split on it."""
    spans: dict[str, list[tuple[int, int]]] = {name: [] for name in tree.used_columns}
    ends: dict[int, int] = {}
    for position, node in reversed(list(enumerate(tree.nodes))):
        ends[node.id] = ends[node.children[-1]] if node.children else position + 1
        if node.split:
            spans[node.split.column].append((position, ends[node.id]))
    return spans


def _unseen(
    tree: Tree, table: Table, positions: np.ndarray, spans: dict[str, list[tuple[int, int]]]
) -> dict[str, np.ndarray]:
    """By column, the rows that met a split in which their value is in no group."""
    unseen: dict[str, np.ndarray] = {}
    if not any(isinstance(node.split, GroupSplit) for node in tree.nodes):
        return unseen
    # In this order the rows below any node lie together.
    order = np.argsort(positions.astype(np.min_scalar_type(len(tree.nodes))), kind="stable")
    first = np.append(0, np.bincount(positions, minlength=len(tree.nodes)).cumsum())
    for name, stretches in spans.items():
        column = table[name]
        codes = {label: code for code, label in enumerate(column.labels)}
        for start, stop in stretches:
            split = tree.nodes[start].split
            if not isinstance(split, GroupSplit):
                continue
            named = [
                codes.get(v, np.nan) if isinstance(v, str) else v for g in split.groups for v in g
            ]
            rows = order[first[start] : first[stop]]
            cells = column.take(rows)
            rows = rows[~np.isin(cells.data, np.array(named, dtype=float)) & ~cells.is_blank()]
            if len(rows):
                unseen.setdefault(name, np.zeros(len(table), dtype=bool))[rows] = True
    return unseen
