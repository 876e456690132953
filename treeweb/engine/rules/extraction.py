"""A tree's own rules: one for each leaf, with sibling leaves that predict the same merged."""

from collections.abc import Iterator, Sequence

import msgspec

from treeweb.engine.rules.rule import Rule, RuleSet
from treeweb.engine.splits.split import CutSplit, Split
from treeweb.engine.tables.conditions import Condition
from treeweb.engine.traversal import depth_first
from treeweb.engine.trees.editing.splits import joinable_branches
from treeweb.engine.trees.tree import Node, Tree


class _Fork(msgspec.Struct, gc=False):
    """Branches of `parent` that are taken together, and the nodes that they lead to.

    Where they make a rule, `leaf` is one of the leaves below them.
    """

    parent: Node | None
    branches: list[int]
    nodes: list[Node]
    leaf: Node | None


def tree_rules(tree: Tree) -> RuleSet:
    """The rules in the order of their first leaves, numbered from 1."""
    rules: list[Rule] = []
    paths: dict[int, dict[str, Condition]] = {}
    for fork in _forks(tree):
        path = {}
        if fork.parent and (split := fork.parent.split):
            above, condition = paths[fork.parent.id], _branches_condition(split, fork.branches)
            earlier = above.get(split.column)
            path = above | {split.column: earlier & condition if earlier else condition}
        if fork.leaf:
            rules.append(rule_of(fork.nodes, len(rules) + 1, (*path.values(),), fork.leaf.label))
        else:
            paths[fork.nodes[0].id] = path
    return RuleSet(tree, tuple(rules))


def leaf_rules(tree: Tree) -> dict[int, Rule]:
    """For each leaf's id, its rule without the conditions, which take most of the time."""
    rules: dict[int, Rule] = {}
    found = ((fork.nodes, fork.leaf.label) for fork in _forks(tree) if fork.leaf)
    for number, (nodes, label) in enumerate(found, 1):
        below = (each.id for node in nodes for each in tree.subtree(node.id) if not each.children)
        rules |= dict.fromkeys(below, rule_of(nodes, number, (), label))
    return rules


def rule_numbers(tree: Tree) -> dict[int, int]:
    return {leaf: rule.number for leaf, rule in leaf_rules(tree).items()}


def rule_count(tree: Tree) -> int:
    return sum(1 for fork in _forks(tree) if fork.leaf)


def rule_of(nodes: list[Node], number: int, conditions: tuple[Condition, ...], label: int) -> Rule:
    """The rule that stands for these sibling nodes."""
    name = " / ".join(dict.fromkeys(node.name for node in nodes if node.name))
    ids = tuple(node.id for node in nodes)
    return Rule(number, conditions, ids, name, sums=(), label=label).covering(nodes)


def _branches_condition(split: Split, branches: Sequence[int]) -> Condition:
    """What a row must pass to take one of these branches. Ranges among them are neighbours."""
    if len(branches) == 1:
        return split.condition(branches[0])
    blank = split.blank_branch in branches
    if isinstance(split, CutSplit):
        ranges = [branch for branch in branches if branch <= len(split.cuts)]
        low, high = split.condition(ranges[0]).low, split.condition(ranges[-1]).high
        return Condition(split.column, low, high, blank=blank)
    if split.unseen_branch not in branches:
        values = tuple(value for branch in branches for value in split.groups[branch])
        return Condition(split.column, values=values, blank=blank)
    taken = set(branches)
    others = (v for i, group in enumerate(split.groups) if i not in taken for v in group)
    return Condition(split.column, excluded=tuple(others), blank=blank)


def _forks(tree: Tree) -> Iterator[_Fork]:
    """Depth first, down to the nodes whose leaves all predict the same."""
    # For each such node, one of its leaves and the key that they share.
    leaves = {leaf.id: leaf for leaf in tree.leaves}
    keys = {leaf.id: tree.target.rule_key(leaf) for leaf in tree.leaves}
    for node in reversed(tree.nodes):
        shared = {keys.get(child) for child in node.children}
        if len(shared) == 1 and None not in shared:
            leaves[node.id], keys[node.id] = leaves[node.children[0]], shared.pop()

    def below(fork: _Fork) -> list[_Fork]:
        node, forks = fork.nodes[0], []
        if node.split and not fork.leaf:
            for branches in joinable_branches(node.split, [*map(keys.get, node.children)]):
                nodes = [tree.by_id[node.children[branch]] for branch in branches]
                forks.append(_Fork(node, branches, nodes, leaves.get(nodes[0].id)))
        return forks

    return depth_first(_Fork(None, [], [tree.root], leaves.get(tree.root.id)), below)
