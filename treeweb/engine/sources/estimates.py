"""Figures for an edited tree, from its sample, to show until all rows are counted."""

import numpy as np
from msgspec.structs import replace

from treeweb.engine.sources.address import Address, Guard
from treeweb.engine.sources.counting import Tally, relabelled, totals_of
from treeweb.engine.sources.engines.embedded import DuckDB
from treeweb.engine.sources.sampling import Drawn
from treeweb.engine.splits.totals import Totals
from treeweb.engine.trees.tree import Node, Tree


def estimated(edited: Tree, before: Tree, drawn: Drawn) -> Tree:
    """A node that has the rows of one in `before` keeps its figures. New nodes share out those of
    their parent as the sample does, so all still add up."""
    earlier = {before.path(node.id): node for node in before.nodes}
    known: dict[int, Node | None] = {edited.root.id: before.root}
    for node in edited.nodes:
        known |= {id: known[node.id] and earlier.get(edited.path(id)) for id in node.children}
    nodes = {
        node.id: node.with_totals(same.train, same.aside)
        for node in edited.nodes
        if (same := known[node.id])
    }
    other_amounts = edited.settings.amount_columns != before.settings.amount_columns
    is_estimated = other_amounts or len(nodes) < len(edited.nodes)
    if is_estimated:
        tally = Tally(edited)
        with DuckDB(Address("duckdb"), Guard(folders=())) as engine:
            answer = tally.in_memory(engine, drawn.table, drawn.aside, drawn.weights)
            figures, _blanks = tally.added_up(answer)
        for id, node in nodes.items() if other_amounts else ():
            train, aside = (
                totals_of(edited, side).amounts for side in figures[edited.positions[id]]
            )
            nodes[id] = replace(node, amounts=train, aside_amounts=aside * bool(node.aside_sums))
        for parent in edited.nodes:
            new = [edited.by_id[id] for id in parent.children if not known[id]]
            kept = [nodes[id] for id in parent.children if known[id]]
            sampled = figures[[edited.positions[node.id] for node in new]]
            nodes |= _shared_out(edited, nodes[parent.id], kept, new, sampled) if new else {}
    tree = relabelled(edited, [nodes[node.id] for node in edited.nodes])
    return replace(tree, estimated=is_estimated or before.estimated)


def _shared_out(
    tree: Tree, parent: Node, kept: list[Node], new: list[Node], sampled: np.ndarray
) -> dict[int, Node]:
    sides = []
    for side, name in enumerate(("train", "aside")):
        whole: Totals = getattr(parent, name)
        if not whole.rows:
            sides.append([whole] * len(new))
            continue
        rest = _flat(whole) - sum(_flat(getattr(node, name)) for node in kept)
        parts = np.array([_flat(totals_of(tree, each[side])) for each in sampled])
        sides.append([_like(whole, tree, row) for row in _scaled(parts, rest, whole)])
    return {
        node.id: node.with_totals(replace(train, quantiles=node.quantiles), aside)
        for node, train, aside in zip(new, *sides, strict=True)
    }


def _flat(totals: Totals) -> np.ndarray:
    return np.array([totals.rows, *totals.numbers], dtype=float)


def _scaled(parts: np.ndarray, rest: np.ndarray, whole: Totals) -> np.ndarray:
    """`parts` (nodes, figures), moved in proportion until they add up to `rest`."""
    rows = parts[:, :1] if parts[:, 0].any() else np.ones((len(parts), 1))
    sizes = np.where(parts.any(axis=0), np.abs(parts), rows)
    scaled = parts + (rest - parts.sum(axis=0)) * sizes / sizes.sum(axis=0)
    counts = [0, *(1 + i for i, each in enumerate(whole.sums) if isinstance(each, int))]
    scaled[:, counts] = np.diff(scaled[:, counts].cumsum(axis=0).round(), axis=0, prepend=0)
    return scaled


def _like(whole: Totals, tree: Tree, flat: np.ndarray) -> Totals:
    rows, *numbers = flat.tolist()
    sums = [type(model)(each) for model, each in zip(whole.sums, numbers, strict=False)]
    squares, *amounts = numbers[len(sums) :]
    if not tree.settings.has_weights:
        # Each was rounded by itself, and here they are the same thing.
        rows, sums[0] = (rows, rows) if tree.number else (sum(sums), sums[0])
    return Totals(int(rows), tuple(sums), squares, tuple(amounts))
