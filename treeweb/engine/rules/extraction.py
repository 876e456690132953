"""A tree's own rules: one for each leaf, with sibling leaves of one class merged."""

from collections.abc import Iterator, Sequence

from treeweb.engine.rules.rule import Rule, RuleSet
from treeweb.engine.splits.split import CutSplit, Split
from treeweb.engine.tables.conditions import Condition
from treeweb.engine.trees.tree import Node, Tree

# Branches of one split that are taken together, with the nodes that they lead to.
Fork = tuple[list[int], list[Node]]


def tree_rules(tree: Tree) -> RuleSet:
    """The rules in the order of their first leaves, numbered from 1."""
    classes, by_id = _single_classes(tree), tree.by_id
    rules: list[Rule] = []
    pending: list[tuple[list[Node], dict[str, Condition]]] = [([tree.root], {})]
    while pending:
        nodes, path = pending.pop()
        node = nodes[0]
        if node.id in classes:
            rules.append(_rule(len(rules) + 1, tuple(path.values()), classes[node.id], nodes))
            continue
        split = node.split
        assert split is not None
        column, earlier = split.column, path.get(split.column)
        if isinstance(split, CutSplit) and (halves := _halves(split, earlier)):
            left, right = node.children
            pending.append(([by_id[right]], path | {column: halves[1]}))
            path[column] = halves[0]
            pending.append(([by_id[left]], path))
            continue
        for branches, children in reversed(_forks(tree, node, classes)):
            condition = _branches_condition(split, branches)
            merged = condition if earlier is None else earlier & condition
            pending.append((children, path | {column: merged}))
    return RuleSet(tree, tuple(rules))


def leaf_rules(tree: Tree) -> dict[int, Rule]:
    """For each leaf's id, its rule without the conditions, which take most of the time."""
    rules = {}
    for number, (label, nodes) in enumerate(_rule_nodes(tree), 1):
        rule = _rule(number, (), label, nodes)
        for node in nodes:
            for below in tree.subtree(node.id) if node.children else (node,):
                if not below.children:
                    rules[below.id] = rule
    return rules


def rule_numbers(tree: Tree) -> dict[int, int]:
    return {leaf: rule.number for leaf, rule in leaf_rules(tree).items()}


def rule_count(tree: Tree) -> int:
    return sum(1 for _ in _rule_nodes(tree))


def _halves(split: CutSplit, earlier: Condition | None) -> tuple[Condition, Condition] | None:
    """The two sides of one cut within a range: nearly every split of a large tree, made quickly."""
    if len(split.cuts) != 1 or split.blank_branch > 1:
        return None
    cut, low, high, blank = split.cuts[0], None, None, True
    if earlier is not None:
        low, high, blank = earlier.low, earlier.high, earlier.blank
        is_within = (low is None or low < cut) and (high is None or cut < high)
        if not is_within or earlier.values is not None or earlier.excluded:
            return None
    return (
        Condition(split.column, low, cut, None, (), blank and split.blank_branch == 0),
        Condition(split.column, cut, high, None, (), blank and split.blank_branch == 1),
    )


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


def _rule_nodes(tree: Tree) -> Iterator[tuple[int, list[Node]]]:
    classes = _single_classes(tree)
    pending = [[tree.root]]
    while pending:
        nodes = pending.pop()
        if nodes[0].id in classes:
            yield classes[nodes[0].id], nodes
        else:
            pending += [children for _, children in reversed(_forks(tree, nodes[0], classes))]


def _single_classes(tree: Tree) -> dict[int, int]:
    """The class of each node whose leaves all predict the same. Such a node acts as a leaf."""
    classes: dict[int, int] = {}
    for node in reversed(tree.nodes):
        if not node.children:
            classes[node.id] = node.label
            continue
        label = classes.get(node.children[0])
        if label is None or label != classes.get(node.children[-1]):
            continue
        if {*map(classes.get, node.children)} == {label}:
            classes[node.id] = label
    return classes


def _forks(tree: Tree, node: Node, classes: dict[int, int]) -> list[Fork]:
    """The node's branches, those of one class together wherever one condition can say so."""
    if len(node.children) == 2:
        left, right = node.children
        return [([0], [tree.by_id[left]]), ([1], [tree.by_id[right]])]
    forks: list[Fork] = []
    latest: dict[int | None, Fork] = {}
    ranges = len(node.split.cuts) + 1 if isinstance(node.split, CutSplit) else 0
    for branch, child in enumerate(node.children):
        label = classes.get(child)
        fork = None if label is None else latest.get(label)
        if fork is None or (branch < ranges and fork[0][-1] != branch - 1):
            fork = latest[label] = ([], [])
            forks.append(fork)
        fork[0].append(branch)
        fork[1].append(tree.by_id[child])
    return forks


def _rule(number: int, conditions: tuple[Condition, ...], label: int, nodes: list[Node]) -> Rule:
    if len(nodes) == 1:
        node = nodes[0]
        return Rule(number, conditions, label, node.counts, node.aside, (node.id,), node.name)
    return Rule(
        number,
        conditions,
        label,
        counts=_added([node.counts for node in nodes]),
        aside=_added([node.aside for node in nodes if node.aside]),
        nodes=tuple(node.id for node in nodes),
        name=" / ".join(dict.fromkeys(node.name for node in nodes if node.name)),
    )


def _added(counts: list[tuple[int, ...]]) -> tuple[int, ...]:
    return tuple(map(sum, zip(*counts, strict=True)))
