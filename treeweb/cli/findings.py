"""What `train` says about the tree that it made."""

from collections.abc import Iterator

from treeweb.engine.i18n import format_percent
from treeweb.engine.i18n import gettext as _
from treeweb.engine.rules.amounts import amount_sentence
from treeweb.engine.trees.quality.evaluation import stored_evaluation
from treeweb.engine.trees.quality.ranking import gains_curve
from treeweb.engine.trees.quality.wording import source_sentence, top_phrase, verdict
from treeweb.engine.trees.tree import Tree


def findings(tree: Tree) -> Iterator[str]:
    target, root = tree.target, tree.root
    if tree.settings.has_weights:
        yield _("Learned from: %(size)s.") % {"size": target.size_text(root)}
    if target.ranks:
        yield _overview(tree)
    if tree.settings.amount_columns:
        highest = max(tree.leaves, key=target.value) if target.ranks else root
        opening = _("The highest segment: %(amounts)s") if highest is not root else "%(amounts)s"
        yield opening % {"amounts": amount_sentence(tree, highest.train)}
    if root.aside_rows or tree.number:
        evaluation = stored_evaluation(tree)
        yield verdict(tree, evaluation)
        yield source_sentence(evaluation)


def _overview(tree: Tree) -> str:
    target = tree.target
    overall = target.value(tree.root)
    if target.outcome is None:
        words = {"name": target.name, "mean": target.value_text(overall)}
        whole = _("“%(name)s” averages %(mean)s.") % words
    else:
        words = {"outcome": target.outcome, "share": format_percent(overall)}
        whole = _("Looking for “%(outcome)s”: %(share)s of the rows.") % words
    if not tree.root.split:
        return f"{whole} {_('No segment stands out.')}"
    if target.outcome is None or tree.root.aside_rows:
        values = [target.value(leaf) for leaf in tree.leaves if leaf.rows]
        low, high = map(target.value_text, (min(values), max(values)))
        reach = _("The segments run from %(low)s to %(high)s.")
        return f"{whole} {reach % {'low': low, 'high': high}}"
    curve = gains_curve(tree, stored_evaluation(tree))
    found = _("On the training rows, which are no test, %(finding)s.")
    return f"{whole} {found % {'finding': top_phrase(curve)}}" if curve else whole
