"""What each column can do at a node: the profile's gain tables and the studio's suggestions."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from treeweb.engine.splits.kernels.structures import EACH_VALUE, TWO_GROUPS
from treeweb.engine.splits.measures import Measures, cut_gains, expected_entropy, measure
from treeweb.engine.splits.policy import make_policy, split_kinds
from treeweb.engine.splits.sample import Sample
from treeweb.engine.splits.split import Split
from treeweb.engine.splits.thresholds import cuts_between, upper_edge
from treeweb.engine.splits.workspace import SplitWorkspace
from treeweb.engine.tables.conditions import Value
from treeweb.engine.threads import parallel_slices

Style = Literal["binary", "each-value"]


@dataclass(frozen=True, eq=False)
class Candidate:
    """`counts` is (branches, classes)."""

    split: Split
    counts: np.ndarray
    measures: Measures


def rank_splits(
    sample: Sample,
    rows: np.ndarray,
    style: Style = "binary",
    criterion: Literal["entropy", "gini"] = "entropy",
    weights: np.ndarray | None = None,
) -> list[Candidate]:
    """The best split of every column that has one on these rows, best first.

    What has an order is cut in two. Other categories are parted in two groups or, in the style
    "each-value", get a branch for each value. Class `weights` steer the search, not the measures.
    """
    if len(rows) < 2 or not sample.columns:
        return []
    kinds = split_kinds(sample.inputs, TWO_GROUPS if style == "binary" else EACH_VALUE)
    weights = np.ones(len(sample.classes)) if weights is None else weights
    policy = make_policy(kinds, weights, entropy=criterion == "entropy", max_depth=1)
    workspace, gains = SplitWorkspace(sample, rows, policy), np.empty(len(kinds))

    def grow_stumps(column_slice: slice) -> dict[int, Candidate]:
        """A tree of depth 1 for each column: root j is split on column j."""
        stumps, scratch = workspace.roots(len(kinds)), workspace.scratch(len(rows))
        for j in range(len(kinds))[column_slice]:
            stumps = workspace.grow(stumps, j, np.array([j]), scratch)
        gains[column_slice] = scratch.best["gain"][column_slice]
        flat, candidates = workspace.flatten(stumps), {}
        for j, split in flat.splits(sample.inputs).items():
            counts = flat.sums[flat.children(j)].astype(np.int64)
            candidates[j] = Candidate(split, counts, measure(counts))
        return candidates

    parts = parallel_slices(grow_stumps, len(kinds), cells=len(rows) * len(kinds))
    by_column = {j: candidate for part in parts for j, candidate in part.items()}
    ranked = workspace.priority[np.argsort(-gains[workspace.priority].round(10), kind="stable")]
    return [by_column[j] for j in ranked.tolist() if j in by_column]


@dataclass(frozen=True, eq=False)
class ValueCounts:
    """The values present, in rising order: `counts` is (values, classes), `blank` (classes,)."""

    values: list[Value]
    counts: np.ndarray
    blank: np.ndarray


def _number_counts(sample: Sample, name: str, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct numbers, and their class counts followed by the blanks'."""
    levels, codes = np.unique(sample.table[name].data[rows], return_inverse=True)
    levels = levels[~np.isnan(levels)]
    return levels, sample.cross_sums(codes, len(levels) + 1, rows)


def value_counts(sample: Sample, column: str, rows: np.ndarray) -> ValueCounts:
    source = sample.table[column]
    if source.kind != "category":
        levels, counts = _number_counts(sample, column, rows)
        return ValueCounts(levels.tolist(), counts[:-1], counts[-1])
    counts = sample.cross_sums(source.data[rows] + np.int32(1), len(source.labels) + 1, rows)
    present = np.flatnonzero(counts[1:].any(axis=1))
    return ValueCounts([source.labels[i] for i in present.tolist()], counts[1:][present], counts[0])


@dataclass(frozen=True, eq=False)
class CutTable:
    """Every cut of a number or date, in rising order, with blanks on their better side.

    `values` are the observed values just above the cuts; `counts` is (cuts, 2, classes).
    """

    cuts: np.ndarray
    values: np.ndarray
    counts: np.ndarray
    expected_entropy: np.ndarray
    gain: np.ndarray
    blank_branch: np.ndarray


def cut_table(sample: Sample, column: str, rows: np.ndarray) -> CutTable:
    levels, counts = _number_counts(sample, column, rows)
    whole, blank = counts.sum(axis=0), counts[-1]
    left = np.cumsum(counts[:-2], axis=0)
    if blank.any():
        blanks_left = cut_gains(left + blank, whole) > cut_gains(left, whole) + 1e-12
    else:
        blanks_left = 2 * left.sum(axis=1) >= len(rows)
    left += blanks_left[:, None] * blank
    sides, above = np.stack([left, whole - left], axis=1), levels[1:].astype(float)
    cuts = cuts_between(upper_edge(levels[:-1]), above, sample.table[column].kind == "date")
    gain = cut_gains(left, whole)
    return CutTable(cuts, above, sides, expected_entropy(sides), gain, 1 - blanks_left)


def distinct_value_limit(sample: Sample) -> int:
    """Threshold ID3's limit on a multiway split: the inputs less one, times the classes."""
    return (len(sample.columns) - 1) * len(sample.classes)


def is_distinct_valued(sample: Sample, column: str) -> bool:
    """Whether the column has too many values to give each a branch."""
    return sample.distinct(column) > distinct_value_limit(sample)
