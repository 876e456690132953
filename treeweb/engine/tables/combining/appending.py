"""The rows of several tables, one below the other."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from treeweb.engine.errors import InputError
from treeweb.engine.i18n import gettext as _
from treeweb.engine.i18n import message
from treeweb.engine.tables import limits
from treeweb.engine.tables.arrays import to_arrow, to_numpy
from treeweb.engine.tables.combining.notations import check_units, common_notation
from treeweb.engine.tables.combining.parts import Combined, Part
from treeweb.engine.tables.combining.spellings import label_texts, places_in
from treeweb.engine.tables.labels import PackedLabels
from treeweb.engine.tables.layout.header import unique_names
from treeweb.engine.tables.notation import PLAIN, Notation
from treeweb.engine.tables.notation.spelling import merge_key
from treeweb.engine.tables.report import Note
from treeweb.engine.tables.table import BLANK_CODE, Column, Table
from treeweb.engine.tables.typing.categories import NATURALLY_ORDERED, merge_keys, natural_order
from treeweb.engine.tables.typing.letter_case import case_twins, judge_case
from treeweb.engine.tables.typing.sorting import sort_texts
from treeweb.engine.tables.values import listed, spelling_key
from treeweb.engine.threads import parallel_map


def append(parts: Sequence[Part]) -> Combined:
    """Columns match by name, in any order or letter case. A last one names each row's part."""
    if len(parts) < 2:
        raise InputError("Choose at least two tables to append.")
    names = unique_names([part.name for part in parts], list(range(len(parts))))
    tables = {name: part.table for name, part in zip(names, parts, strict=True)}
    lengths = {name: len(table) for name, table in tables.items()}
    # By a column's name, its piece in each part that has it.
    pieces: dict[str, dict[str, Column]] = {}
    for name, table in tables.items():
        own = {spelling_key(c.name): c for c in table.columns if not c.notation.appended}
        if pieces and pieces.keys().isdisjoint(own):
            raise InputError(
                "“%(part)s” has no column in common with “%(other)s”. Its columns are: %(names)s.",
                part=name,
                other=names[0],
                names=listed(table.names, 10),
            )
        for key, column in own.items():
            pieces.setdefault(key, {})[name] = column
    limits.check_shape(sum(lengths.values()), len(pieces) + 1)
    stacked = parallel_map(lambda each: _stack(each, lengths), pieces.values())
    columns = [column for column, _notes in stacked]
    origin = _origin(tables, [column.name for column in columns])
    text = message(
        "Rows were appended from %(parts)s. “%(column)s” says where each came from.",
        parts=listed([f"“{name}”" for name in names], 24),
        column=origin.name,
    )
    notes = [Note("combined", text, warning=False)]
    for name in names:
        found = zip(columns, pieces.values(), strict=True)
        if missing := [f"“{column.name}”" for column, each in found if name not in each]:
            text = message(
                "“%(part)s” lacks these columns, so its rows are blank there: %(names)s.",
                part=name,
                names=listed(missing, 30),
            )
            notes.append(Note("combined", text))
    notes += [note for _column, remarks in stacked for note in remarks]
    notes += [note for part in parts for note in part.warnings()]
    return Combined(Table((*columns, origin)), notes)


def _origin(tables: Mapping[str, Table], taken: list[str]) -> Column:
    """A part that was itself appended keeps the origins that it has."""
    earlier = {name: c for name, t in tables.items() for c in t.columns if c.notation.appended}
    labels, codes = list[str](), []
    for name, table in tables.items():
        own = earlier.get(name, Column.from_codes("", np.zeros(len(table), np.int8), [name]))
        own = own.as_category()
        codes.append(np.where(own.is_blank(), BLANK_CODE, own.data + np.int32(len(labels))))
        labels += own.labels
    title = next((column.name for column in earlier.values()), _("Source"))
    title = unique_names([*taken, title], list(range(len(taken) + 1)))[-1]
    labels = unique_names(labels, list(range(len(labels))))
    column = Column.from_codes(title, np.concatenate(codes), labels)
    return replace(column, notation=Notation(appended=True))


def _stack(pieces: dict[str, Column], lengths: Mapping[str, int]) -> tuple[Column, list[Note]]:
    first, notes = next(iter(pieces.values())), []
    label = next((piece.label for piece in pieces.values() if piece.label), "")
    # A piece that is all blank was given its type for want of a better one.
    filled = {part: piece for part, piece in pieces.items() if _has_values(piece)}
    kinds = {piece.kind: part for part, piece in filled.items()}
    if len(kinds) > 1:
        part, other = list(kinds.values())[:2]
        text = message(
            "“%(column)s” has one type in “%(part)s” and another in “%(other)s”, so all its cells "
            "were kept as categories.",
            column=first.name,
            part=part,
            other=other,
        )
        notes.append(Note("combined", text))
        filled = {part: piece.as_category() for part, piece in filled.items()}
    kind = next(iter(filled.values()), first).kind
    if kind == "category" and filled:
        column = _stack_categories(first.name, filled, lengths, notes)
    elif kind == "category":
        column = Column.from_codes(first.name, np.full(sum(lengths.values()), BLANK_CODE), ())
    else:
        notes += check_units(filled) if kind == "number" else []
        data = [filled[p].data if p in filled else np.full(n, np.nan) for p, n in lengths.items()]
        column = Column(first.name, kind, np.concatenate(data))
    notation = common_notation([piece.notation for piece in filled.values()] or [PLAIN])
    return replace(column, notation=notation, label=label), notes


def _has_values(column: Column) -> bool:
    return not column.take(slice(100)).is_blank().all() or column.blanks < len(column)


def _stack_categories(
    name: str, pieces: Mapping[str, Column], lengths: Mapping[str, int], notes: list[Note]
) -> Column:
    texts = pa.concat_arrays([label_texts(piece) for piece in pieces.values()])
    sizes = [len(piece.labels) for piece in pieces.values()]
    stands_for = _representatives(name, texts, np.repeat(np.arange(len(sizes)), sizes), notes)
    is_kept = stands_for == np.arange(len(texts))
    labels = PackedLabels(texts.filter(to_arrow(is_kept)))
    compact = np.min_scalar_type(-len(labels) - 1)
    new_codes = (np.cumsum(is_kept) - 1).astype(compact)[stands_for]
    recodes = dict(zip(pieces, np.split(new_codes, np.cumsum(sizes)[:-1]), strict=True))
    codes = [
        np.append(recodes[part], compact.type(BLANK_CODE)).take(pieces[part].data)
        if part in pieces
        else np.full(length, BLANK_CODE, compact)
        for part, length in lengths.items()
    ]
    column = Column.from_codes(name, np.concatenate(codes), labels)
    if scales := [recodes[part].tolist() for part, piece in pieces.items() if piece.ordered]:
        if order := _one_order(scales, len(labels)):
            return column.relabel([labels[code] for code in order], labels, ordered=True)
        text = message(
            "The tables do not settle one order for the values of “%(column)s”, so it has none.",
            column=name,
        )
        notes.append(Note("combined", text))
    if sizes[0] < len(labels) <= NATURALLY_ORDERED:
        order = natural_order(list(map(merge_key, labels)))
        return column.relabel([labels[code] for code in order], labels, ordered=False)
    return column


def _representatives(
    name: str, texts: pa.Array, owners: np.ndarray, notes: list[Note]
) -> np.ndarray:
    """For each label, the place of the first that is the same value. `owners` are their parts."""
    order, opens = sort_texts(merge_keys(texts))
    group = np.empty(len(texts), np.intp)
    group[order] = np.cumsum(opens) - 1
    firsts = np.minimum.reduceat(order, np.flatnonzero(opens))[group]
    later = np.flatnonzero(firsts != np.arange(len(texts)))
    differs = to_numpy(pc.not_equal(*(texts.take(to_arrow(at)) for at in (later, firsts[later]))))
    if not differs.any():
        return firsts
    varied = np.flatnonzero(np.isin(group, group[later[differs]]))
    spellings = texts.take(to_arrow(varied))
    # Where one part tells two spellings apart, or the values are keys like aB3x, case has meaning.
    pairs, counts = np.unique(group[varied] * len(texts) + owners[varied], return_counts=True)
    apart = np.isin(group[varied], pairs[counts > 1] // len(texts))
    twins = case_twins(Counter(spellings.filter(to_arrow(~apart)).to_pylist()))
    apart |= bool(twins) and judge_case(twins, PackedLabels(texts)) == "apart"
    alike = varied[places_in(spellings, spellings)]
    firsts[varied[apart]] = alike[apart]
    if len(changed := np.unique(alike[alike != firsts[varied]])[:5].tolist()):
        labels = PackedLabels(texts)
        text = message(
            "In “%(column)s”, the tables spell one value in several ways, which were merged: "
            "%(merges)s.",
            column=name,
            merges=listed([f"“{labels[i][:40]}” → “{labels[firsts[i]][:40]}”" for i in changed], 4),
        )
        notes.append(Note("combined", text))
    return firsts


def _one_order(scales: list[list[int]], size: int) -> list[int] | None:
    """The only order of all the labels that keeps to each scale, if there is just one."""
    steps = {step for scale in scales for step in pairwise(scale)}
    sorter = TopologicalSorter[int](dict.fromkeys(range(size), ()))
    for lower, higher in steps:
        sorter.add(higher, lower)
    try:
        order = list(sorter.static_order())
    except CycleError:
        return None
    return order if steps.issuperset(pairwise(order)) else None
