"""The shortened list in a file of exported rules. It cannot be made again without the rows."""

import codecs
from collections import defaultdict
from collections.abc import Sequence

import msgspec

from treeweb.engine.errors import InputError
from treeweb.engine.rules.naming import checked_name
from treeweb.engine.rules.rule import Rule, RuleSet
from treeweb.engine.splits.split import CutSplit
from treeweb.engine.tables.conditions import Value
from treeweb.engine.trees.schema_checks import add_up_to, is_valid_segment
from treeweb.engine.trees.tree import Tree


class ExportedRules(msgspec.Struct):
    """What the file holds beside its tree."""

    rule_set: str = "tree"
    shortened_list: tuple[Rule, ...] | None = None

    def short_rules(self, tree: Tree) -> RuleSet | None:
        """Raises InputError unless the list could have been made from this tree."""
        if (rules := self.shortened_list) is None:
            return None
        if tree.target.ranks or not (
            _is_list(rules, tree) and add_up_to(rules, tree.root) and _uses_tree_splits(rules, tree)
        ):
            raise _damaged()
        named = (msgspec.structs.replace(rule, name=checked_name(rule.name)) for rule in rules)
        return RuleSet(tree, tuple(named), "short")


def load_exported_rules(document: bytes) -> ExportedRules:
    try:
        return msgspec.json.decode(document.removeprefix(codecs.BOM_UTF8), type=ExportedRules)
    except msgspec.DecodeError as error:
        raise _damaged() from error


def _damaged() -> InputError:
    return InputError("The shortened list in this file does not fit its tree. Export it again.")


def _is_list(rules: Sequence[Rule], tree: Tree) -> bool:
    """Numbered from 1, and only the last is the default."""
    return bool(rules) and all(
        rule.number == number
        and bool(rule.conditions) == (number < len(rules))
        and is_valid_segment(rule, tree)
        and all(node in tree.by_id for node in rule.nodes)
        for number, rule in enumerate(rules, 1)
    )


def _uses_tree_splits(rules: Sequence[Rule], tree: Tree) -> bool:
    """Whether each condition has only cuts and values of the tree's splits on its column."""
    cuts: dict[str, set[float | None]] = defaultdict(lambda: {None})
    values: dict[str, set[Value]] = defaultdict(set)
    for split in filter(None, (node.split for node in tree.nodes)):
        if isinstance(split, CutSplit):
            cuts[split.column].update(split.cuts)
        else:
            values[split.column].update(*split.groups)
    return all(
        test.column in tree.used_columns
        and {test.low, test.high} <= cuts[test.column]
        and {*(test.values or ()), *test.excluded} <= values[test.column]
        for rule in rules
        for test in rule.conditions
    )
