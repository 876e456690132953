"""The columns that every segment totals or averages, in a report's tables."""

from itertools import batched

from treeweb.engine.exports.pdf.blocks import Block, Cell, Detailed, Grid, Heading
from treeweb.engine.exports.report import cells
from treeweb.engine.i18n import gettext as _
from treeweb.engine.rules.amounts import is_totalled, leading_figure
from treeweb.engine.rules.rule import RuleSet
from treeweb.engine.rules.wording import Wording, brief
from treeweb.engine.trees.target import Amount
from treeweb.engine.trees.totals import Segment
from treeweb.engine.trees.tree import Tree

_COLUMNS_OF_A_TABLE = 4


def amount_heading(tree: Tree, column: str) -> Cell:
    return Detailed(brief(column, 30), _("Total") if is_totalled(tree, column) else _("Average"))


def amount_cell(tree: Tree, amount: Amount) -> Cell:
    return cells.amount(tree, amount.column, leading_figure(tree, amount))


def amount_blocks(rule_set: RuleSet, wording: Wording) -> list[Block]:
    """Every amount of every shown rule, which the table of rules has no room for."""
    tree = rule_set.tree
    if not tree.settings.amount_columns:
        return []
    names = [(str(r.number), r.name or wording.premise(r.conditions)) for r in rule_set.shown]
    names.append(("", _("All rows")))
    lines = [_amount_cells(tree, segment) for segment in (*rule_set.shown, tree.root)]
    tables: list[Block] = []
    for places in batched(range(len(lines[-1])), _COLUMNS_OF_A_TABLE, strict=False):
        header: list[Cell] = [
            "#",
            _("Segment") if rule_set.gains else _("If"),
            *(lines[-1][place][0] for place in places),
        ]
        rows = [
            [*name, *(line[place][1] for place in places)]
            for name, line in zip(names, lines, strict=True)
        ]
        widths = cells.column_widths(header, rows)
        note = _("A percentage is the rule’s part of the column’s total on the training rows.")
        note *= bool(tree.settings.amounts)
        tables.append(
            Grid(header, rows, "rl".ljust(len(header), "r"), widths, note, [len(rows) - 1])
        )
    return [Heading(_("Amounts"), 2), *tables]


def _amount_cells(tree: Tree, segment: Segment) -> list[tuple[Cell, Cell]]:
    """Each figure with its heading: for all the segment's rows, then for those of the outcome."""
    sought, found = tree.target.sought, list[tuple[Cell, Cell]]()
    for amount in tree.target.amounts(segment):
        name = amount.column
        kinds = [(_("Total"), _("Average"), amount.total, amount.share, amount.average)]
        if sought is not None:
            label = {"label": brief(tree.class_captions[sought], 20)}
            titles = _("Total of “%(label)s”") % label, _("Average of “%(label)s”") % label
            figures = amount.outcome_total or 0.0, amount.outcome_share, amount.outcome_average
            kinds.append((*titles, *figures))
        for total_title, average_title, total, share, average in kinds:
            if is_totalled(tree, name):
                cell = Detailed(cells.amount(tree, name, total), cells.percent(share))
                found.append((Detailed(brief(name, 30), total_title), cell))
            if name in (tree.settings.averages or ()):
                title = Detailed(brief(name, 30), average_title)
                found.append((title, cells.amount(tree, name, average)))
    return found
