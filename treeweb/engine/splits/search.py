"""What each column can do at a node: the profile's gain tables and the studio's suggestions."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from treeweb.engine.splits.kernels.structures import (
    EACH_VALUE,
    TWO_GROUPS,
)
from treeweb.engine.splits.measures import Measures, expected_entropy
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
    """`counts` has the sums of each branch, (branches, classes or 3)."""

    split: Split
    counts: np.ndarray
    measures: Measures


def rank_splits(
    sample: Sample,
    rows: np.ndarray,
    style: Style = "binary",
    criterion: Literal["entropy", "gini"] = "entropy",
    weights: np.ndarray | None = None,
    *,
    kinds: list[int] | None = None,
    min_leaf: int = 1,
    at_observed: bool = False,
) -> list[Candidate]:
    """The best split of every column that has one on these rows, best first.

    What has an order is cut in two. Other categories are parted in two groups or, in the style
    "each-value", get a branch for each value. `kinds` says for each column how it is split, in
    place of the style. Class `weights` steer the search, not the measures.
    A number is searched by the fall in squared error. A cut is a round number between two
    values or, `at_observed`, the higher of them.
    """
    if len(rows) < 2 or not sample.columns:
        return []
    weights = np.ones(sample.width) if weights is None else weights
    kinds = kinds or split_kinds(sample.inputs, TWO_GROUPS if style == "binary" else EACH_VALUE)
    policy = make_policy(
        kinds, weights, entropy=criterion != "gini", min_leaf=min_leaf, max_depth=1
    )
    searched = sample.normalised(rows)
    scale = 1.0 if searched is sample else _weight(sample, rows) / _weight(searched, rows)
    workspace, gains = SplitWorkspace(searched, rows, policy), np.empty(len(kinds))

    def grow_stumps(column_slice: slice) -> dict[int, Candidate]:
        """A tree of depth 1 for each column: root j is split on column j."""
        stumps, scratch = workspace.roots(len(kinds)), workspace.scratch(len(rows))
        for j in range(len(kinds))[column_slice]:
            stumps = workspace.grow(stumps, j, np.array([j]), scratch)
        gains[column_slice] = scratch.best["gain"][column_slice]
        flat, candidates = workspace.flatten(stumps, (), at_observed), {}
        for j, split in flat.splits(sample.inputs).items():
            counts = sample.typed(flat.sums[flat.children(j)] * scale)
            candidates[j] = Candidate(split, counts, sample.measure(counts))
        return candidates

    parts = parallel_slices(grow_stumps, len(kinds), cells=len(rows) * len(kinds))
    by_column = {j: candidate for part in parts for j, candidate in part.items()}
    ranked = workspace.priority[np.argsort(-gains[workspace.priority].round(10), kind="stable")]
    return [by_column[j] for j in ranked.tolist() if j in by_column]


def _weight(sample: Sample, rows: np.ndarray) -> float:
    return float(sample.sizes(sample.sums(rows)))


@dataclass(frozen=True, eq=False)
class ValueCounts:
    """The values present, in rising order: `counts` has the sums of each, (values, classes or
    3), and `blank` those of the blanks."""

    values: list[Value]
    counts: np.ndarray
    blank: np.ndarray


def _number_codes(sample: Sample, name: str, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct numbers, and each row's place among them. Blanks come after the last."""
    levels, codes = np.unique(sample.table[name].data[rows], return_inverse=True)
    return levels[~np.isnan(levels)], codes


def value_counts(sample: Sample, column: str, rows: np.ndarray) -> ValueCounts:
    source = sample.table[column]
    if source.kind != "category":
        levels, codes = _number_codes(sample, column, rows)
        counts = sample.cross_sums(codes, len(levels) + 1, rows)
        return ValueCounts(levels.tolist(), counts[:-1], counts[-1])
    counts = sample.cross_sums(source.data[rows] + np.int32(1), len(source.labels) + 1, rows)
    present = np.flatnonzero(counts[1:].any(axis=1))
    return ValueCounts([source.labels[i] for i in present.tolist()], counts[1:][present], counts[0])


@dataclass(frozen=True, eq=False)
class CutTable:
    """Every cut of a number or date, in rising order, with blanks on their better side.

    `values` are the observed values just above the cuts; `counts` is (cuts, 2, classes or 3).
    `gain` and `expected_entropy` are as in `Measures`.
    """

    cuts: np.ndarray
    values: np.ndarray
    counts: np.ndarray
    expected_entropy: np.ndarray
    gain: np.ndarray
    blank_branch: np.ndarray


def cut_table(sample: Sample, column: str, rows: np.ndarray) -> CutTable:
    levels, codes = _number_codes(sample, column, rows)
    counts = sample.cross_sums(codes, len(levels) + 1, rows)
    whole, blank = counts.sum(axis=0), counts[-1]
    left = np.cumsum(counts[:-2], axis=0)
    if blank.any():
        blanks_left = sample.cut_gains(left + blank, whole) > sample.cut_gains(left, whole) + 1e-12
    else:
        cases = np.bincount(codes, sample.weights.take(rows).frequencies, len(counts))
        blanks_left = 2 * cases[:-2].cumsum() >= cases.sum()
    left += blanks_left[:, None] * blank
    sides, above = np.stack([left, whole - left], axis=1), levels[1:].astype(float)
    cuts = cuts_between(upper_edge(levels[:-1]), above, sample.table[column].kind == "date")
    gain = sample.cut_gains(left, whole)
    entropies = expected_entropy(sides) if sample.classes else np.zeros(len(cuts))
    return CutTable(cuts, above, sides, entropies, gain, 1 - blanks_left)


def distinct_value_limit(sample: Sample) -> int:
    """Threshold ID3's limit on a multiway split: the inputs less one, times the classes."""
    return (len(sample.columns) - 1) * (len(sample.classes) or 2)


def is_distinct_valued(sample: Sample, column: str) -> bool:
    """Whether the column has too many values to give each a branch."""
    return sample.distinct(column) > distinct_value_limit(sample)
