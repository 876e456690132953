"""What a row is told by its rule, under the same names in files, the API and programs."""

from collections.abc import Collection, Sequence
from itertools import chain, count

from treeweb.engine.i18n import gettext as _
from treeweb.engine.rules.rule import Rule
from treeweb.engine.tables.values import Kind
from treeweb.engine.trees.target import Result
from treeweb.engine.trees.totals import Segment
from treeweb.engine.trees.tree import Tree

_CONFIDENCE_DECIMALS = 4


def result_kinds(tree: Tree) -> dict[str, Kind]:
    """The names in `rule_results`, each with its type."""
    usual: dict[str, Kind] = {"prediction": "category", "confidence": "number", "rule": "number"}
    return usual | tree.target.own_results


def rule_results(tree: Tree, rule: Rule) -> dict[str, Result]:
    target = tree.target
    return {
        "prediction": target.prediction(rule),
        "confidence": round(target.confidence(rule), _CONFIDENCE_DECIMALS),
        "rule": rule.number,
        **own_results(tree, rule),
    }


def own_results(tree: Tree, rule: Rule) -> dict[str, Result]:
    """Those that only this kind of tree gives."""
    if not tree.target.own_results:
        return {}
    name = rule.name or _("Segment %(number)s") % {"number": rule.number}
    return tree.target.results(rule if rule.rows else _rows_above(tree, rule), name)


def _rows_above(tree: Tree, rule: Rule) -> Segment:
    """The nearest node that has rows speaks for a rule with none."""
    above = tree.ancestors(rule.nodes[0]) if rule.nodes else []
    return next((tree.by_id[id] for id in reversed(above) if tree.by_id[id].rows), tree.root)


def result_notes(tree: Tree) -> list[str]:
    """What a program must say of its results, since `chance` does not name its outcome."""
    outcome = tree.target.outcome
    return [_("“chance” is that of “%(outcome)s”.") % {"outcome": outcome}] if outcome else []


def free_names(names: Sequence[str], taken: Collection[str]) -> list[str]:
    """The names, all with the first ending that keeps them apart from those taken."""
    endings = chain([""], (f" ({n})" for n in count(2)))
    ending = next(e for e in endings if not any(name + e in taken for name in names))
    return [name + ending for name in names]
