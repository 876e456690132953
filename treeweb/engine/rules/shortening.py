"""A short, ordered rule list from a tree, in the manner of C4.5rules.

Each rule sheds the conditions that do not lower its pessimistic error. The surest rules then go
first, and the list keeps only the rules and conditions that put enough training rows right.
"""

import heapq
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from treeweb.engine.errors import InputError
from treeweb.engine.progress import Progress, no_progress, stage
from treeweb.engine.rules.extraction import tree_rules
from treeweb.engine.rules.row_sets import RowSet, RowSets
from treeweb.engine.rules.rule import Rule, RuleSet
from treeweb.engine.splits.sample import Sample
from treeweb.engine.splits.totals import Totals
from treeweb.engine.tables.conditions import Condition
from treeweb.engine.tables.table import Table
from treeweb.engine.trees.editing.edits import set_outcome
from treeweb.engine.trees.prediction import rows_at, rows_passing
from treeweb.engine.trees.quality.intervals import wilson_interval
from treeweb.engine.trees.tree import Tree

# The search looks at no more than this; the figures of the result count every row.
MOST_ROWS = 100_000
MOST_RULES = 3_000
LEAST_PENALTY = 0.6
# The normal deviate of a two-sided 75% interval.
_Z = 1.15


class Draft(NamedTuple):
    conditions: tuple[Condition, ...]
    origin: Rule

    @property
    def label(self) -> int:
        return self.origin.label


def shorten(tree: Tree, sample: Sample, progress: Progress = no_progress) -> RuleSet:
    """`sample` is the one that the tree was trained on. Its set-aside rows play no part.

    The list names the class, so a tree of rates gives that of the same tree with no outcome.
    """
    if tree.number:
        raise InputError("A shortened list names a class, and this tree predicts a number.")
    tree = set_outcome(tree, None)
    if sample.classes != tree.classes or not np.allclose(
        sample.train_sums, tree.root.sums, 1e-9, 0
    ):
        raise InputError("These are not the rows that the tree was trained on.")
    sets = _training_sets(tree, sample)
    own = sorted(tree_rules(tree).rules, key=lambda rule: -tree.target.size(rule))[:MOST_RULES]
    drafts: dict[tuple[frozenset[Condition], int], Draft] = {}
    for done, rule in enumerate(own):
        draft = _generalised(rule, sets)
        drafts.setdefault((frozenset(draft.conditions), draft.label), draft)
        progress(0.5 * done / len(own))
    general = list(_surest_first([d for d in drafts.values() if d.conditions], sets))
    exact = [Draft(rule.conditions, rule) for rule in own if rule.conditions]
    exact = list(_surest_first(exact, sets))

    defaults = sorted(range(len(tree.classes)), key=lambda c: -sets.weight(sets.of_class[c]))[:2]
    starts = [(start, default) for start in (general, exact) for default in defaults]
    # The form that people expect: the exceptions, and the commonest class for the rest.
    starts.append(([draft for draft in exact if draft.label != defaults[0]], defaults[0]))
    penalty = _condition_penalty(tree, len(own), sets.all.bit_count())
    lists: list[tuple[float, list[Draft], int]] = []
    for start, default in starts:
        progress(0.5 + 0.3 * len(lists) / len(starts))
        lists.append((*_pruned(start, default, sets, penalty), default))
    _score, best, default = max(lists, key=lambda found: (found[0], -len(found[1])))
    return _counted(tree, sample, best, default, stage(progress, 0.8, 1))


def deciding_rules(
    conditions: Sequence[Sequence[Condition]], table: Table, progress: Progress = no_progress
) -> np.ndarray:
    """For each row of a prepared table, the position of the first rule that it matches, or -1."""
    found = np.full(len(table), -1)
    waiting = np.arange(len(table))
    for position, tests in enumerate(conditions):
        found[rows_passing(tests, table, waiting)] = position
        waiting = waiting[found[waiting] < 0]
        progress(position / len(conditions))
    return found


def _training_sets(tree: Tree, sample: Sample) -> RowSets:
    rows, classes = _searched_rows(sample), sample.y.copy()
    for leaf in tree.leaves:
        if leaf.label_fixed:
            # Where the user chose the class, agreeing with the user is what counts as right.
            classes[rows_at(tree, leaf.id, sample.table, rows)] = leaf.label
    table = sample.table.select(tree.used_columns).take(rows)
    return RowSets(table, classes[rows], tree.class_target.loss_matrix.class_weights)


def _searched_rows(sample: Sample) -> np.ndarray:
    """Training rows that each count once, so a row comes as often as its weight calls for."""
    rows = sample.train_rows
    size = min(sample.cases(rows), MOST_ROWS)
    if sample.row_weights is not None:
        # Even steps through the weights. With frequencies, that is the table written out.
        ends = sample.row_weights[rows].cumsum()
        return rows[np.searchsorted(ends, (np.arange(size) + 0.5) * (ends[-1] / size))]
    if size < len(rows):
        return np.sort(np.random.default_rng(0).choice(rows, size, replace=False))
    return rows


def _condition_penalty(tree: Tree, rules: int, rows: int) -> float:
    """How many more rows a condition must put right to stay.

    The mistakes that the tree leaves show how much a condition can gain by luck. Where they are
    few for each rule, as with many clean classes, small rules are real and the penalty stays low.
    """
    mistakes = sum(map(tree.target.loss, tree.leaves)) * (rows / tree.target.size(tree.root))
    return max(min(math.sqrt(mistakes) / 12, mistakes / rules / 2), LEAST_PENALTY)


def _pessimistic_error(covered: RowSet, label: int, sets: RowSets) -> float:
    """The upper end of Wilson's interval for the share of the rows that a rule gets wrong."""
    weight = sets.weight(covered)
    if not weight:
        return 1.0
    rows = covered.bit_count()
    wrong = max(1 - sets.weight(covered & sets.of_class[label]) / weight, 0.0)
    return wilson_interval(wrong * rows, rows, z=_Z)[1]


def _generalised(rule: Rule, sets: RowSets) -> Draft:
    conditions = rule.conditions
    error = _pessimistic_error(sets.passing_all(conditions, sets.all), rule.label, sets)
    while len(conditions) > 1:
        wider = sets.passing_all_but_one(conditions, sets.all)
        least, place = min(
            (_pessimistic_error(rows, rule.label, sets), place) for place, rows in enumerate(wider)
        )
        if least > error:
            break
        conditions, error = conditions[:place] + conditions[place + 1 :], least
    return Draft(conditions, rule)


def _surest_first(drafts: Sequence[Draft], sets: RowSets) -> Iterator[Draft]:
    """Each rule is judged on the rows that the rules before it leave, when its turn comes."""
    left = sets.all
    queue = [(0.0, place) for place in range(len(drafts))]
    while queue:
        _stale, place = heapq.heappop(queue)
        draft = drafts[place]
        covered = sets.passing_all(draft.conditions, left)
        error = _pessimistic_error(covered, draft.label, sets)
        if queue and error > queue[0][0]:
            heapq.heappush(queue, (error, place))
        elif covered & sets.of_class[draft.label]:
            left ^= covered
            yield draft


def _pruned(
    drafts: list[Draft], default: int, sets: RowSets, penalty: float
) -> tuple[float, list[Draft]]:
    """The list's score (rows right less penalties) and the rules that are worth their penalty."""
    # Clear losers go first, so that no rule is dropped for the sake of one that goes later.
    for asked in (0.0, penalty / 2, penalty):
        size = math.inf
        while size > (size := sum(len(draft.conditions) for draft in drafts)):
            drafts, right = _pruned_once(drafts, default, sets, asked)
    return sets.weight(right) - penalty * size, drafts


def _pruned_once(
    drafts: list[Draft], default: int, sets: RowSets, penalty: float
) -> tuple[list[Draft], RowSet]:
    """One pass from the last rule to the first. Also gives the rows that the list gets right."""
    reaching = [sets.all]
    for draft in drafts[:-1]:
        reaching.append(reaching[-1] ^ sets.passing_all(draft.conditions, reaching[-1]))
    kept, right_later = [], sets.of_class[default]
    for draft, rows in zip(reversed(drafts), reversed(reaching), strict=False):
        own = sets.of_class[draft.label]
        won, lost = rows & own & ~right_later, rows & right_later & ~own
        conditions, gain = _trimmed(draft.conditions, won, lost, sets, penalty)
        if gain > penalty * len(conditions):
            kept.append(Draft(conditions, draft.origin))
            covered = sets.passing_all(conditions, sets.all)
            right_later = (covered & own) | (right_later & ~covered)
    return kept[::-1], right_later


def _trimmed(
    conditions: tuple[Condition, ...], won: RowSet, lost: RowSet, sets: RowSets, penalty: float
) -> tuple[tuple[Condition, ...], float]:
    """The conditions worth keeping, and the rule's gain: covered `won` rows less `lost` ones."""

    def gain_of(covered: RowSet) -> float:
        return sets.weight(covered & won) - sets.weight(covered & lost)

    gain = gain_of(sets.passing_all(conditions, sets.all))
    while len(conditions) > 1:
        wider = sets.passing_all_but_one(conditions, sets.all)
        most, place = max((gain_of(rows), place) for place, rows in enumerate(wider))
        if most < gain - penalty:
            break
        conditions, gain = conditions[:place] + conditions[place + 1 :], most
    return conditions, gain


def _counted(
    tree: Tree, sample: Sample, drafts: Sequence[Draft], default: int, progress: Progress
) -> RuleSet:
    deciding = deciding_rules([*(d.conditions for d in drafts), ()], sample.table, progress)
    rules = [
        Rule(i, d.conditions, d.origin.nodes, sums=(), label=d.label)
        for i, d in enumerate(drafts, 1)
    ]
    rules.append(Rule(len(rules) + 1, (), sums=(), label=default))
    train, aside = (
        sample.cross_totals(deciding[rows], len(rules), rows)
        for rows in (sample.train_rows, sample.aside_rows)
    )
    aside = aside if len(sample.aside_rows) else [Totals()] * len(rules)
    return RuleSet(tree, tuple(map(Rule.with_totals, rules, train, aside, strict=True)), "short")
