"""The order in which a program tries the rules: the first test that passes decides.

A tree's rules are nested under its top splits, so that a row meets few tests. Languages limit
nesting, so below some depth the rules follow one another.
"""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from treeweb.engine.rules.rule import Rule, RuleSet
from treeweb.engine.tables.conditions import Condition
from treeweb.engine.trees.tree import Tree


class Test(NamedTuple):
    """A row that passes gets the `rule`, or goes on to the `inner` tests. With neither, it belongs
    to a rule that is not exported, and gets no answer."""

    conditions: tuple[Condition, ...]
    rule: Rule | None = None
    inner: Sequence[Test] = ()


class _Placed(NamedTuple):
    rule: Rule
    line: list[int]  # The ids of the first nodes on the way from the root to the rule's node.


def outline(rule_set: RuleSet, deepest: int, flat_up_to: int) -> list[Test]:
    """At most `deepest` tests lie inside each other. Up to `flat_up_to` rules are not nested."""
    shown = {rule.number for rule in rule_set.shown}
    if rule_set.kind == "short":
        needed = rule_set.rules[: max(shown, default=0)]
        return [Test(rule.conditions, rule if rule.number in shown else None) for rule in needed]
    tree = rule_set.tree
    lines = {tree.root.id: [tree.root.id]}
    for node in tree.nodes:
        line = lines[node.id]
        for child in node.children:
            lines[child] = [*line, child] if len(line) < deepest else line
    placed = [_Placed(r, lines[r.nodes[0]]) for r in rule_set.rules if r.number in shown]
    return _nested(tree, placed, 1, {}, flat_up_to)


def _nested(
    tree: Tree, placed: list[_Placed], level: int, passed: dict[str, Condition], flat_up_to: int
) -> list[Test]:
    tests = []
    nests = len(placed) > flat_up_to
    for below, run in groupby(placed, lambda p: p.line[level : level + 1 if nests else level]):
        group = list(run)
        if below and len(group) > 1:
            parent, branch = tree.parents[below[0]]
            assert parent.split is not None
            guard = parent.split.condition(branch)
            earlier = passed.get(guard.column)
            known = {**passed, guard.column: guard if earlier is None else earlier & guard}
            tests.append(Test((guard,), inner=_nested(tree, group, level + 1, known, flat_up_to)))
            continue
        for rule, _line in group:
            tests.append(Test(tuple(c for c in rule.conditions if passed.get(c.column) != c), rule))
    return tests
