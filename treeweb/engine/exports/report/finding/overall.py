"""The first page for a tree that tells no rows apart. All that it knows is the whole."""

from treeweb.engine.exports.palette import WARNING
from treeweb.engine.exports.pdf.blocks import Callout, Headline, KeyFigures
from treeweb.engine.exports.report import cells
from treeweb.engine.exports.report.finding.page import MOST_BARS, FirstPage
from treeweb.engine.exports.report.plots import Bar, Bars
from treeweb.engine.i18n import format_number, format_percent
from treeweb.engine.i18n import gettext as _
from treeweb.engine.rules.wording import brief
from treeweb.engine.trees.target import NumberTarget
from treeweb.engine.trees.tree import Tree


def overall_page(tree: Tree) -> FirstPage:
    target, root = tree.target, tree.root
    words = {"target": brief(target.caption, 60)}
    if isinstance(target, NumberTarget):
        label, value, plot = 0, target.value_text(target.value(root)), _spread(tree, target)
        text, caption = _("Over all rows, %(target)s averages %(value)s"), _("is the mean")
    else:
        label = tree.classes.index(target.outcome) if target.outcome else root.label
        mix = tree.class_target.mix(root)
        words["label"], value = brief(mix[label].name), format_percent(mix[label].share)
        text = _("%(target)s is “%(label)s” for %(value)s of all rows")
        caption = _("of the rows are “%(label)s”")
        commonest = sorted(mix, key=lambda each: -each.share)[:MOST_BARS]
        bars = [Bar(each.name, cells.percent(each.share)) for each in commonest]
        plot = Bars(_("Share of the rows, by class"), bars)
    low, high = map(target.value_text, target.interval(root.train, label))
    words |= {"value": value, "low": low, "high": high}
    lead = _("The tree sets no segment apart, so it gives no reason to treat any rows differently.")
    grounds = [
        _("Counted on the training data: %(size)s.") % {"size": target.size_text(root)},
        _("On more rows like these, expect %(low)s to %(high)s.") % words,
        _("Other columns or more rows may show a difference that these do not."),
    ]
    rows = (format_number(root.rows + root.aside_rows), _("rows of data"))
    return FirstPage(
        Headline(text % words, lead),
        KeyFigures([(value, caption % words), rows]),
        plot,
        Callout(_("Only the overall figure is known"), grounds, WARNING),
    )


def _spread(tree: Tree, target: NumberTarget) -> Bars:
    mean, (low, high) = target.value(tree.root), target.usual_range(tree.root)
    median = target.median(tree.root)
    marks = {
        _("A tenth are above"): high,
        _("Half are above"): mean if median is None else median,
        _("A tenth are below"): low,
    }
    if target.info.is_amount:
        bars = [Bar(name, cells.target_value(tree, value)) for name, value in marks.items()]
        return Bars(_("How the rows are spread"), bars)
    bars = [Bar(name, cells.target_difference(tree, v - mean)) for name, v in marks.items()]
    return Bars(_("How the rows are spread around the mean"), bars)
