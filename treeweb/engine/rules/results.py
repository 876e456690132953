"""What a row is told by its rule, under the same names in files, the API and programs."""

from collections.abc import Collection, Sequence
from itertools import chain, count

from treeweb.engine.i18n import gettext as _
from treeweb.engine.rules.rule import Rule
from treeweb.engine.tables.values import Kind, date_text
from treeweb.engine.trees.quality.empty_leaves import nearest_with_rows
from treeweb.engine.trees.target import ClassTarget, Result
from treeweb.engine.trees.totals import Segment
from treeweb.engine.trees.tree import Tree

_CONFIDENCE_DECIMALS = 4
_ORDER = ("prediction", "confidence", "low", "high", "rule", "chance", "segment")


def result_kinds(tree: Tree) -> dict[str, Kind]:
    """The names in `rule_results`, each with its type."""
    target = tree.target
    kinds: dict[str, Kind] = {"prediction": target.kind, "rule": "number", **target.own_results}
    if isinstance(target, ClassTarget):
        kinds["confidence"] = "number"
    return {name: kinds[name] for name in _ORDER if name in kinds}


def rule_results(tree: Tree, rule: Rule) -> dict[str, Result]:
    """A date is in seconds, as in a column."""
    target, known = tree.target, _speaker(tree, rule)
    results: dict[str, Result] = {"rule": rule.number}
    if isinstance(target, ClassTarget):
        results["prediction"] = target.prediction(rule)
        results["confidence"] = round(target.confidence(rule), _CONFIDENCE_DECIMALS)
    else:
        results["prediction"] = target.prediction(known)
    if target.own_results:
        name = rule.name or _("Segment %(number)s") % {"number": rule.number}
        results |= target.results(known, name)
    return {name: results[name] for name in _ORDER if name in results}


def json_results(tree: Tree, rule: Rule) -> dict[str, Result]:
    """With dates as text."""
    kinds = result_kinds(tree)
    return {
        name: date_text(float(value)) if kinds[name] == "date" else value
        for name, value in rule_results(tree, rule).items()
    }


def _speaker(tree: Tree, rule: Rule) -> Segment:
    if rule.rows:
        return rule
    return nearest_with_rows(tree, rule.nodes[0]) if rule.nodes else tree.root


def result_notes(tree: Tree) -> list[str]:
    """What a program must say of its results, since their names do not say it all."""
    if tree.number:
        note = _(
            "“prediction” is the segment’s mean. 80% of its training rows lie from “low” to “high”."
        )
        return [note]
    outcome = tree.target.outcome
    return [_("“chance” is that of “%(outcome)s”.") % {"outcome": outcome}] if outcome else []


def free_names(names: Sequence[str], taken: Collection[str]) -> list[str]:
    """The names, all with the first ending that keeps them apart from those taken."""
    endings = chain([""], (f" ({n})" for n in count(2)))
    ending = next(e for e in endings if not any(name + e in taken for name in names))
    return [name + ending for name in names]
