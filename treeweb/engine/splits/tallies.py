"""The totals of every node of a tree, from the node that each row ends in."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from treeweb.engine.splits.flat import FlatTree
from treeweb.engine.splits.kernels.routing import add_up, find_quantiles
from treeweb.engine.splits.measures import crosstab
from treeweb.engine.splits.totals import Totals
from treeweb.engine.threads import parallel_map

if TYPE_CHECKING:
    from treeweb.engine.splits.sample import Sample

# The shares of the weight at which the quantiles are read. The median is the middle of two values,
# as in a spreadsheet, and the outer two keep at least 80% between them.
_SHARES = np.array([0.1, 0.5, 0.5, 0.9]) + 1e-11 * np.array([1, -1, 1, -1])


def counted(tree: FlatTree, sample: Sample, rows: np.ndarray) -> FlatTree:
    """The tree with the cases and sums of these rows."""
    leaves = tree.leaves_of(sample.inputs, rows)
    cases = tree.added_up(np.bincount(leaves, sample.weights.take(rows).frequencies, len(tree)))
    sums = tree.added_up(sample.cross_sums(leaves, len(tree), rows))
    return replace(tree, cases=cases.astype(np.int64), sums=sums)


def tally(sample: Sample, ends: np.ndarray, parents: np.ndarray, rows: np.ndarray) -> list[Totals]:
    """`ends` (rows,) is each row's node. `parents` (nodes,) come before their children, and a node
    without one has -1."""
    size, ends = len(parents), ends.astype(np.int64, copy=False)

    def upwards(sums: np.ndarray) -> np.ndarray:
        added = np.array(sums[:, None] if sums.ndim == 1 else sums, dtype=float, order="C")
        add_up(parents, added)
        return added.astype(sums.dtype).reshape(sums.shape)

    weights = sample.weights.take(rows)
    sums = upwards(sample.cross_sums(ends, size, rows))
    fields = [upwards(np.bincount(ends, minlength=size)).tolist(), map(tuple, sums.tolist())]
    if sample.has_only_counts:
        return list(map(Totals, *fields, strict=True))
    squares = np.zeros(size)
    if weights.sampling is not None:
        squares = np.bincount(ends, weights.sampling * weights.combined, size).astype(float)
    each = np.ones(len(rows)) if weights.combined is None else weights.combined
    fields.append(upwards(squares).tolist())
    fields.append(map(tuple, upwards(_amounts(sample, ends, size, rows, each)).tolist()))
    if sample.number is not None:
        found = _quantiles(parents, ends, sample.number[rows], each, sums[:, 0])
        fields.append(
            (low, (below + above) / 2, high) if weight else ()
            for weight, (low, below, above, high) in zip(sums[:, 0], found.tolist(), strict=True)
        )
    return list(map(Totals, *fields, strict=True))


def _quantiles(
    parents: np.ndarray,
    ends: np.ndarray,
    values: np.ndarray,
    weights: np.ndarray,
    sizes: np.ndarray,
) -> np.ndarray:
    """Each node's values at `_SHARES`. The cores each sort the rows of one range of values."""
    middle = np.median(values[:: len(values) // 1000 + 1]) if len(values) else 0.0

    def in_order(rows: np.ndarray) -> tuple[np.ndarray, ...]:
        rows = rows[np.argsort(values[rows])]
        return ends[rows], values[rows], weights[rows]

    halves = parallel_map(in_order, map(np.flatnonzero, (values < middle, values >= middle)))
    found = np.zeros((len(sizes), len(_SHARES)))
    joined = map(np.concatenate, zip(*halves, strict=True))
    find_quantiles(parents, *joined, np.outer(sizes, _SHARES), found)
    return found


def _amounts(
    sample: Sample, ends: np.ndarray, size: int, rows: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    shape = size, max(len(sample.classes), 1)
    classes = sample.y[rows] if sample.classes else np.zeros(len(rows), dtype=np.int8)
    parts = [np.zeros((size, 0))]
    for name in sample.amounts:
        values = sample.table[name].data[rows].astype(float)
        parts.append(crosstab(ends, classes, shape, weights * np.nan_to_num(values)))
        parts.append(crosstab(ends, classes, shape, weights * ~np.isnan(values)))
    return np.concatenate(parts, axis=1)
