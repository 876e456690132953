"""The working of a grouping and of its test: the table, each merge, and the adjusted p."""

import math

import numpy as np

from treeweb.engine.exports.working.parts import (
    LINES_WRITTEN,
    Formula,
    Part,
    Step,
    Table,
    Words,
    amount,
    branch_names,
    from_log,
    joined_terms,
    more_lines,
    sums_table,
)
from treeweb.engine.i18n import format_number
from treeweb.engine.i18n import gettext as _
from treeweb.engine.rules.wording import branch_text
from treeweb.engine.splits.chaid import ALPHA, Grouping
from treeweb.engine.splits.split import CutSplit, Split
from treeweb.engine.trees.editing.scores import ScoredSplit
from treeweb.engine.trees.editing.splits import join_branches
from treeweb.engine.trees.tree import Tree

_RARE = 1e-6


def p_text(log_p: float) -> str:
    """An adjusted p in plain words, then as a figure."""
    if log_p > math.log(ALPHA):
        words = _("Could be luck (adjusted p = %(p)s).")
    elif log_p < math.log(_RARE):
        words = _("Luck gives this less than once in a million (adjusted p = %(p)s).")
    else:
        words = _("Luck gives this about once in %(times)s (adjusted p = %(p)s).")
    times = float(f"{math.exp(min(-log_p, 20)):.2g}")
    return words % {"p": from_log(log_p), "times": format_number(times)}


def significance_steps(tree: Tree, scored: ScoredSplit) -> list[Step]:
    steps = _merging_steps(tree, scored.grouping) if scored.grouping else []
    column = tree.caption(scored.split.column)
    table = sums_table(tree, column, branch_names(tree, scored.split), scored.sums)
    if not math.isclose(scored.scale, 1):
        words = _("The test counts these rows as worth %(size)s independent ones.")
        table.append(Words(words % {"size": format_number(scored.size * scored.scale, 1)}))
    test = _f_test(scored) if scored.is_number else _chi_square(scored)
    title = _("Do the branches of “%(column)s” differ?") % {"column": column}
    return [*steps, Step(title, [*table, *test]), *_adjustment(scored)]


def _merging_steps(tree: Tree, grouping: Grouping) -> list[Step]:
    start = grouping.start
    table = sums_table(
        tree, tree.caption(start.column), branch_names(tree, start), grouping.start_sums
    )
    steps = [
        Step(
            _("Which groups does “%(column)s” start with?")
            % {"column": tree.caption(start.column)},
            table,
        )
    ]
    if not grouping.merges:
        return [*steps, Step(_("Which are merged?"), [Words(_("None of them is merged."))])]
    reasons = {"alike": _("alike"), "too small": _("too few rows"), "too many": _("too many bands")}
    lines = [
        [
            _group_name(tree, start, merge.first),
            _group_name(tree, start, merge.second),
            from_log(merge.log_p),
            reasons[merge.reason],
        ]
        for merge in grouping.merges[:LINES_WRITTEN]
    ]
    words = _(
        "The two groups that differ least are merged, while their difference could be luck. Values "
        "with an order merge only with their neighbours."
    )
    merges: list[Part] = [Words(words), Table([_("Group"), _("Merged with"), "p", _("Why")], lines)]
    return [*steps, Step(_("Which are merged?"), [*merges, *more_lines(len(grouping.merges))])]


def _group_name(tree: Tree, start: Split, group: tuple[int, ...]) -> str:
    into = [0 if branch in group else 1 for branch in range(start.branch_count)]
    if isinstance(start, CutSplit):
        # The ranges on either side of the group stay apart, and so keep its bounds.
        own = [group[0] if branch in group else branch for branch in range(start.branch_count)]
        into = np.unique(own, return_inverse=True)[1].tolist()
    column = tree.column_by_name[start.column]
    return branch_text(join_branches(start, into), into[group[0]], column, 4)


def _chi_square(scored: ScoredSplit) -> list[Part]:
    sums, test = scored.sums * scored.scale, scored.test
    sums = sums[np.ix_(sums.any(axis=1), sums.any(axis=0))]
    expected = np.outer(sums.sum(axis=1), sums.sum(axis=0)) / sums.sum()
    cells = zip(sums.flat[: LINES_WRITTEN + 1], expected.flat, strict=False)
    terms = (
        f"({amount(seen)} − {format_number(due, 2)})²/{format_number(due, 2)}"
        for seen, due in cells
    )
    words = _(
        "If the branches did not differ, a cell would hold its row's total times its column's "
        "total, over all. Chi-square adds up (found − expected)² / expected."
    )
    shape = "({} − 1) × ({} − 1)".format(*sums.shape)
    return [
        Words(words),
        Formula(_("Chi-square"), joined_terms(terms), format_number(test.statistic, 3)),
        Formula(_("Degrees of freedom"), [shape], amount(test.degrees)),
        Formula("p", [], from_log(test.log_p)),
    ]


def _f_test(scored: ScoredSplit) -> list[Part]:
    test = scored.test
    words = _(
        "F sets the share of the squared error that lies between the branches against the share "
        "within them, each over its degrees of freedom."
    )
    terms = [
        f"({amount(scored.gain)}/{amount(test.degrees)})",
        f"/ ({amount(1 - scored.gain)}/{amount(test.error_degrees)})",
    ]
    return [
        Words(words),
        Formula("F", terms, format_number(test.statistic, 3)),
        Formula("p", [], from_log(test.log_p)),
    ]


def _adjustment(scored: ScoredSplit) -> list[Step]:
    """None without the node's rows, which tell how many values the column has."""
    if scored.ways is None:
        return []
    ways = from_log(math.log(scored.ways))
    words = _(
        "The best of many groupings looks better than it is. So p is multiplied by the number of "
        "ways to make this many groups of the column's values (Bonferroni), up to 1."
    )
    terms = [f"{from_log(scored.test.log_p)} × {ways}"]
    adjusted = Formula(_("Adjusted p"), terms, from_log(scored.log_p), True)
    return [Step(_("Could it be luck?"), [Words(words), adjusted, Words(p_text(scored.log_p))])]
