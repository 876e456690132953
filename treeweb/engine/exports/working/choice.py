"""The working of a choice: among the cuts of one column, and among the columns."""

from collections.abc import Sequence
from decimal import Decimal
from functools import partial

import numpy as np

from treeweb.engine.exports.working.parts import (
    LINES_WRITTEN,
    Formula,
    Part,
    Step,
    Table,
    Words,
    figure,
    from_log,
    more_lines,
)
from treeweb.engine.i18n import format_number, format_percent
from treeweb.engine.i18n import gettext as _
from treeweb.engine.rules.wording import shown_cut
from treeweb.engine.splits.sample import Sample
from treeweb.engine.splits.split import CutSplit, Split
from treeweb.engine.splits.totals import Totals
from treeweb.engine.trees.editing.cut_ranges import cut_sums
from treeweb.engine.trees.editing.scores import Order, ScoredSplit, average_gain, reaches
from treeweb.engine.trees.tree import Tree

_CUTS_LISTED = 15


def score_name(order: Order, is_number: bool) -> str:
    return {
        "lasting": _("Gain beyond luck"),
        "gain": _("Explained") if is_number else _("Gain"),
        "ratio": _("Gain ratio"),
        "gini": _("Gini gain"),
        "test": _("Adjusted p"),
    }[order]


def score_text(scored: ScoredSplit, order: Order) -> str:
    if order == "test":
        return from_log(scored.log_p)
    score = scored.score(order)
    return format_percent(score) if scored.is_number else format_number(score, 4)


def choice_step(tree: Tree, ranked: Sequence[ScoredSplit], order: Order) -> Step:
    """`ranked` has each column's best split, best first, and is not empty."""
    is_number, shown = ranked[0].is_number, ranked[:LINES_WRITTEN]
    parts: list[Part] = []
    header, chosen = [_("Column"), score_name(order, is_number)], True
    lines = [[tree.caption(each.split.column), score_text(each, order)] for each in shown]
    if order == "ratio":
        average = average_gain(ranked)
        words = _(
            "C4.5 takes the highest gain ratio among the columns whose gain is at least the "
            "average. A cut counts with its corrected gain, and only if some of that is left."
        )
        parts = [Words(words), Formula(_("Average gain"), [], figure(average))]
        header, chosen = [header[0], _("Gain"), _("Enough?"), header[1]], reaches(shown[0], average)
        for line, each in zip(lines, shown, strict=True):
            line[1:1] = figure(each.net_gain), _("Yes") if reaches(each, average) else _("No")
    elif order == "test":
        header.insert(1, "F" if is_number else _("Chi-square"))
        for line, each in zip(lines, shown, strict=True):
            line.insert(1, format_number(each.test.statistic, 3))
    table = Table(header, lines, 0 if chosen else None)
    return Step(_("Which column does best?"), [*parts, table, *more_lines(len(ranked))])


def cut_step(
    tree: Tree, sample: Sample, rows: np.ndarray, split: Split, order: Order
) -> Step | None:
    """For a split with one cut. It names cells, so it is only for those who may see the rows."""
    if not isinstance(split, CutSplit) or len(split.cuts) != 1:
        return None
    column, [cut] = sample.table[split.column], split.cuts
    values, sides = cut_sums(sample, rows, split)
    place = int(np.searchsorted(values, cut)) - 1
    if not 0 <= place < len(sides):
        return None
    shown = partial(shown_cut, column.kind, split.cuts)
    # The text of a float32 is the number that was in the file.
    below, above = (Decimal(str(value)) for value in values[place : place + 2])
    middle, cells = float((below + above) / 2), column.data[sample.train_rows]
    # C4.5 prints the highest value of the whole table that is not above the middle.
    highest = cells[(cells <= middle) & (cells < values[place + 1])].max(initial=values[place])
    others = sorted({float(below), float(str(highest)), middle})
    words = _(
        "A textbook may write the cut “< %(cut)s” in another way: %(others)s. They all part the "
        "same rows, since none here lies between %(below)s and %(above)s."
    ) % {
        "cut": shown(cut),
        "others": ", ".join(f"“≤ {shown(each)}”" for each in others),
        "below": shown(float(below)),
        "above": shown(float(above)),
    }
    parts: list[Part] = [Words(words)]
    if 1 < len(sides) <= _CUTS_LISTED:
        by, is_number = order if order == "gini" else "gain", sample.number is not None
        names = [f"< {shown(float(str(value)))}" for value in values[1:]]
        names[place] = f"< {shown(cut)}"
        scored = (
            ScoredSplit(split, [Totals(sums=tuple(side)) for side in both], is_number)
            for both in sides.tolist()
        )
        lines = [[name, score_text(each, by)] for name, each in zip(names, scored, strict=True)]
        parts.insert(
            0, Table([tree.caption(split.column), score_name(by, is_number)], lines, place)
        )
    return Step(_("Where is “%(column)s” cut?") % {"column": tree.caption(split.column)}, parts)
