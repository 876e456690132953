"""What a segment holds of the columns that a tree totals or averages, as figures and in words."""

from treeweb.engine.i18n import format_percent
from treeweb.engine.i18n import gettext as _
from treeweb.engine.rules.wording import one_line
from treeweb.engine.splits.totals import Totals
from treeweb.engine.tables.units import Unit
from treeweb.engine.trees.target import Amount
from treeweb.engine.trees.tree import Tree


def is_totalled(tree: Tree, column: str) -> bool:
    """Otherwise the column is only averaged, as an age would be."""
    return column in (tree.settings.amounts or ())


def amount_sides(tree: Tree) -> tuple[bool, ...]:
    """The values of `of_outcome` that apply: all rows, then any that have the outcome."""
    return (False,) if tree.target.sought is None else (False, True)


def leading_figure(tree: Tree, amount: Amount, of_outcome: bool = False) -> float | None:
    """The total or else the average, in all rows or in those with the outcome."""
    if is_totalled(tree, amount.column):
        return amount.outcome_total if of_outcome else amount.total
    return amount.outcome_average if of_outcome else amount.average


def amount_title(tree: Tree, column: str, of_outcome: bool = False) -> str:
    """ "loan", or "loan in “bad” rows"."""
    if not of_outcome or tree.target.sought is None:
        return one_line(tree.caption(column))
    words = {"name": tree.caption(column), "label": tree.class_captions[tree.target.sought]}
    return one_line(_("%(name)s in “%(label)s” rows") % words)


def amount_text(tree: Tree, column: str, value: float | None) -> str:
    """In the column's own unit."""
    return "–" if value is None else tree.units.get(column, Unit()).text(value)


def amount_sentence(tree: Tree, totals: Totals, whole: Totals | None = None) -> str:
    """As in "4.0% of the rows hold 19.2% of “loan” ($1,250,000)." Empty without amounts."""
    target, sentences = tree.target, []
    for amount in target.amounts(totals, whole):
        total = amount_text(tree, amount.column, amount.total)
        if not is_totalled(tree, amount.column):
            template = _("“%(name)s” averages %(average)s in these rows.")
        elif amount.share is None:
            template = _("%(rows)s of the rows have a total “%(name)s” of %(total)s.")
        else:
            template = _("%(rows)s of the rows hold %(share)s of “%(name)s” (%(total)s).")
        words = {
            "rows": format_percent(target.share(totals, whole)),
            "name": tree.caption(amount.column),
            "total": total,
            "share": format_percent(amount.share or 0),
            "average": amount_text(tree, amount.column, amount.average),
        }
        sentences.append(template % words)
        if target.sought is not None and amount.outcome_share and is_totalled(tree, amount.column):
            template = _("Of all “%(name)s” in “%(label)s” rows, they hold %(share)s (%(total)s).")
            words["label"] = tree.class_captions[target.sought]
            words["share"] = format_percent(amount.outcome_share)
            words["total"] = amount_text(tree, amount.column, amount.outcome_total)
            sentences.append(template % words)
    return " ".join(sentences)
