"""The splits that the studio offers at a node. Each can be taken as it is."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from treeweb.engine.profiling.chance import chance_gain_of_branches, chance_gain_of_cut
from treeweb.engine.splits.policy import has_order
from treeweb.engine.splits.sample import Sample
from treeweb.engine.splits.search import Candidate, rank_splits
from treeweb.engine.splits.split import GroupSplit
from treeweb.engine.splits.totals import Totals
from treeweb.engine.trees.editing.splits import MAX_BRANCHES
from treeweb.engine.trees.editing.structure import branch_rows
from treeweb.engine.trees.tree import Tree

Style = Literal["binary", "each-value"]
STYLES: tuple[Style, ...] = get_args(Style)
Order = Literal["lasting", "gain"]
# In a smaller table, such as a textbook's, luck could explain almost any gain.
FEWEST_ROWS_TO_JUDGE = 100


@dataclass(frozen=True, eq=False)
class Suggestion(Candidate):
    """`luck` is the gain that a column of as many values stays under, 19 times in 20, when it
    has nothing to do with the target."""

    luck: float
    totals: list[Totals]

    @property
    def lasting_gain(self) -> float:
        """The gain beyond luck, which can be counted on to hold on new rows."""
        return max(round(self.measures.gain - self.luck, 10), 0.0)


def default_style(tree: Tree) -> Style:
    """That of the tree's method, unless the tree already has a branch for each of many values."""
    splits = (node.split for node in tree.nodes if isinstance(node.split, GroupSplit))
    fanned = any(len(s.groups) > 2 and all(len(group) == 1 for group in s.groups) for s in splits)
    return "binary" if tree.settings.method in ("auto", "cart") and not fanned else "each-value"


def orders_for(tree: Tree) -> tuple[Order, ...]:
    return get_args(Order)


def default_order(tree: Tree) -> Order:
    rows = tree.root.rows + tree.root.aside_rows
    return "lasting" if rows >= FEWEST_ROWS_TO_JUDGE else "gain"


def suggest_splits(sample: Sample, rows: np.ndarray, style: Style) -> list[Suggestion]:
    """Highest gain first. A column with too many values for a branch each is parted in two."""
    ranked = rank_splits(sample, rows, style)
    if too_wide := {c.split.column for c in ranked if c.split.branch_count > MAX_BRANCHES}:
        ranked = [c for c in ranked if c.split.column not in too_wide]
        ranked += [c for c in rank_splits(sample, rows, "binary") if c.split.column in too_wide]
        ranked.sort(key=lambda candidate: -round(candidate.measures.gain, 10))
    return [
        Suggestion(
            c.split, c.counts, c.measures, _luck(sample, rows, c), brief_totals(sample, rows, c)
        )
        for c in ranked
    ]


def brief_totals(sample: Sample, rows: np.ndarray, candidate: Candidate) -> list[Totals]:
    """Each branch's rows and sums, without the amounts and quantiles that take time to find."""
    sizes = branch_rows(sample, candidate.split, rows).tolist()
    return list(map(Totals, sizes, map(tuple, candidate.counts.tolist()), strict=True))


def in_order(suggestions: list[Suggestion], order: Order) -> list[Suggestion]:
    """`suggestions` come highest gain first."""
    if order == "gain":
        return suggestions
    # Where nothing lasts, a split loses on new rows about what luck gave it on these.
    return sorted(suggestions, key=lambda s: (-s.lasting_gain, 2 * s.luck - s.measures.gain))


def _luck(sample: Sample, rows: np.ndarray, candidate: Candidate) -> float:
    column, whole = sample.table[candidate.split.column], candidate.counts.sum(axis=0)
    if has_order(column):
        return chance_gain_of_cut(whole, min(sample.distinct(column.name), len(rows)) - 1)
    # No grouping of the values gains more than a branch for each.
    return chance_gain_of_branches(whole, np.bincount(column.data[rows] + np.int32(1)))
