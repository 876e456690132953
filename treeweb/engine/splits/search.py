"""What each column can do at a node: the profile's gain tables and the studio's suggestions."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from treeweb.engine.splits.grove import Grove, with_room
from treeweb.engine.splits.kernels.layout import EACH_VALUE, TWO_GROUPS
from treeweb.engine.splits.kernels.steps import OPEN_EACH
from treeweb.engine.splits.measures import Measures, entropy, expected_entropy, measure
from treeweb.engine.splits.policy import make_policy, split_kinds
from treeweb.engine.splits.sample import Sample
from treeweb.engine.splits.split import Split
from treeweb.engine.splits.thresholds import cuts_between, upper_edge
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
    encoding = sample.encoding()
    kinds = split_kinds(sample.inputs, TWO_GROUPS if style == "binary" else EACH_VALUE)
    weights = np.ones(len(sample.classes)) if weights is None else weights
    policy = make_policy(encoding, kinds, weights, entropy=criterion == "entropy")
    grove = Grove(encoding, rows, policy)
    found, moves = grove.new_found(), grove.new_moves()
    room = np.where(grove.coded, encoding.columns.codes, 0) + 2

    def search(hand: slice) -> dict[int, Candidate]:
        chosen = policy.priority[hand]
        nodes = with_room(grove.roots(len(kinds)), int(room[chosen].sum()))
        grove.step(OPEN_EACH, nodes, found, moves, hand=hand)
        tree, candidates = grove.flatten(nodes), {}
        for j, split in tree.splits(sample.inputs).items():
            first, branches = tree.nodes["first_child"][j], tree.nodes["branches"][j]
            counts = tree.counts[first : first + branches].astype(np.int64)
            candidates[j] = Candidate(split, counts, measure(counts))
        return candidates

    hands = parallel_slices(search, len(kinds), cells=len(rows) * len(kinds))
    by_column = {j: candidate for hand in hands for j, candidate in hand.items()}
    ranked = policy.priority[np.argsort(-found["gain"][policy.priority].round(10), kind="stable")]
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
    return levels, sample.cross_counts(codes, len(levels) + 1, rows)


def value_counts(sample: Sample, column: str, rows: np.ndarray) -> ValueCounts:
    source = sample.table[column]
    if source.kind != "category":
        levels, counts = _number_counts(sample, column, rows)
        return ValueCounts(levels.tolist(), counts[:-1], counts[-1])
    counts = sample.cross_counts(source.data[rows] + np.int32(1), len(source.labels) + 1, rows)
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
    sides = np.stack([left, whole - left], axis=1)
    expected = expected_entropy(sides)
    blank_branch = (2 * left.sum(axis=1) < len(rows)).astype(int)
    if blank.any():
        other_sides = sides + np.stack([blank, -blank])
        other = expected_entropy(other_sides)
        blank_branch = (other >= expected - 1e-12).astype(int)
        sides = np.where(blank_branch[:, None, None], sides, other_sides)
        expected = np.where(blank_branch, expected, other)
    above = levels[1:].astype(float)
    cuts = cuts_between(upper_edge(levels[:-1]), above, sample.table[column].kind == "date")
    gain = np.maximum(entropy(whole) - expected, 0)
    return CutTable(cuts, above, sides, expected, gain, blank_branch)


def distinct_value_limit(sample: Sample) -> int:
    """(m - 2) x |Y|, where m counts the columns in use and the target."""
    return (len(sample.columns) - 1) * len(sample.classes)


def is_distinct_valued(sample: Sample, column: str) -> bool:
    """Whether a branch for each of the column's values would spread the tree."""
    return sample.distinct(column) > distinct_value_limit(sample)
