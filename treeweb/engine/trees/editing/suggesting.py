"""The splits that the studio offers at a node. Each can be taken as it is."""

import math
from dataclasses import dataclass
from typing import Any, Literal, Self, get_args

import numpy as np

from treeweb.engine.splits.chaid import Grouping, best_grouping
from treeweb.engine.splits.kernels.structures import CUT, EACH_VALUE, TWO_GROUPS
from treeweb.engine.splits.policy import split_kinds
from treeweb.engine.splits.sample import Sample
from treeweb.engine.splits.search import Candidate, rank_splits
from treeweb.engine.splits.split import GroupSplit
from treeweb.engine.threads import parallel_map
from treeweb.engine.trees.editing.scorer import Scorer
from treeweb.engine.trees.editing.scores import Order, ScoredSplit, in_order
from treeweb.engine.trees.editing.splits import MAX_BRANCHES
from treeweb.engine.trees.fitting.chaid import ChaidSearch
from treeweb.engine.trees.fitting.methods import id3_kinds
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.tree import Tree

Style = Literal["binary", "each-value", "grouped"]
STYLES: tuple[Style, ...] = get_args(Style)
# In a smaller table, such as a textbook's, luck could explain almost any gain.
FEWEST_CASES_TO_JUDGE = 100
# Where a branch must not be tiny, it has this share of the node's cases, or this many.
_BRANCH_SHARE, _BRANCH_CASES = 0.05, 50
_C45_CASES, _C45_CUT_CASES = 2, 25


def default_style(tree: Tree) -> Style:
    """That of the tree's method, unless the tree already has a branch for each of many values."""
    if tree.settings.method == "chaid":
        return "grouped"
    splits = (node.split for node in tree.nodes if isinstance(node.split, GroupSplit))
    fanned = any(len(s.groups) > 2 and all(len(group) == 1 for group in s.groups) for s in splits)
    return "binary" if tree.settings.method in ("auto", "cart") and not fanned else "each-value"


def orders_for(tree: Tree) -> tuple[Order, ...]:
    return get_args(Order) if tree.classes else ("lasting", "gain", "test")


def default_order(tree: Tree) -> Order:
    """The measure by which the tree's method chooses."""
    match tree.settings.method:
        case "auto":
            cases = tree.target.cases(tree.root.train + tree.root.aside)
            return "lasting" if cases >= FEWEST_CASES_TO_JUDGE else "gain"
        case "chaid":
            return "test"
        case _ if not tree.classes:
            return "gain"
        case "c45":
            return "ratio"
        case "cart":
            return "gini" if tree.settings.criterion != "entropy" else "gain"
    return "gini" if tree.settings.criterion == "gini" else "gain"


@dataclass(frozen=True)
class Search:
    """How splits are looked for. `settings` are those few of a tree's that bear on it."""

    style: Style
    order: Order
    settings: Settings

    @classmethod
    def of(cls, tree: Tree, style: Style | None = None, order: Order | None = None) -> Self:
        """Without a choice, as the tree's method does."""
        own = tree.settings
        limits: dict[str, Any] = {
            "min_samples_leaf": own.min_samples_leaf,
            "alpha_merge": own.alpha_merge,
        }
        settings = Settings(own.target, (), method=own.method, **limits)
        return cls(style or default_style(tree), order or default_order(tree), settings)


def suggest_splits(sample: Sample, rows: np.ndarray, search: Search) -> list[ScoredSplit]:
    """The best split of each column that has one, best first."""
    if len(rows) < 2:
        return []
    scorer = Scorer(sample, rows, search.order)
    if search.style == "grouped":
        found = [scorer.grouped(each) for each in _groupings(sample, rows, search.settings)]
    else:
        found = [scorer.scored(c.split, c.counts) for c in _candidates(sample, rows, search)]
    # A tie goes to the column with fewer values, then to the earlier one.
    names = sorted(sample.columns, key=sample.distinct)
    places = {name: place for place, name in enumerate(names)}
    return in_order(sorted(found, key=lambda each: places[each.split.column]), search.order)


def _fair_branch(sample: Sample, rows: np.ndarray) -> int:
    return min(max(int(_BRANCH_SHARE * sample.cases(rows)), 1), _BRANCH_CASES)


def _groupings(sample: Sample, rows: np.ndarray, settings: Settings) -> list[Grouping]:
    if settings.method == "chaid":
        return ChaidSearch(sample, sample.train_rows, settings).ranked(rows)
    fewest = settings.min_samples_leaf or _fair_branch(sample, rows)
    found = parallel_map(lambda c: best_grouping(sample, c, rows, min_leaf=fewest), sample.columns)
    return [each for each in found if each]


def _candidates(sample: Sample, rows: np.ndarray, search: Search) -> list[Candidate]:
    """A column with too many values for a branch each is parted in two."""
    method, order = search.settings.method, search.order
    kinds = in_two = split_kinds(sample.inputs, TWO_GROUPS)
    is_id3 = search.style == "each-value" and method in ("id3", "threshold-id3")
    if search.style == "each-value":
        kinds = id3_kinds(sample, method) if is_id3 else split_kinds(sample.inputs, EACH_VALUE)
    fewest = _C45_CASES if order == "ratio" else 1
    if sample.number is not None and order != "gain":
        # Otherwise the best split of a skewed number parts its one largest value from the rest.
        fewest = _fair_branch(sample, rows)
    fewest = search.settings.min_samples_leaf or fewest
    criterion: Literal["gini", "entropy"] = "gini" if order in ("gini", "test") else "entropy"

    def found(kinds: list[int], min_leaf: int = fewest) -> dict[str, Candidate]:
        ranked = rank_splits(
            sample, rows, criterion=criterion, kinds=kinds, min_leaf=min_leaf, at_observed=is_id3
        )
        return {candidate.split.column: candidate for candidate in ranked}

    best = found(kinds)
    if order == "ratio" and CUT in kinds:
        # C4.5 keeps a tenth of an average class on either side of a cut, up to a limit.
        tenth = min(math.ceil(0.1 * sample.cases(rows) / len(sample.classes)), _C45_CUT_CASES)
        cut = {name for name, kind in zip(sample.columns, kinds, strict=True) if kind == CUT}
        best = found(kinds, max(fewest, tenth)) | {n: c for n, c in best.items() if n not in cut}
    if too_wide := {name for name, c in best.items() if c.split.branch_count > MAX_BRANCHES}:
        best = found(in_two) | {name: c for name, c in best.items() if name not in too_wide}
    return list(best.values())
