"""Names for rules. One of a tree's own rules has the name of the nodes that it stands for."""

from msgspec.structs import replace

from treeweb.engine.errors import InputError
from treeweb.engine.rules.rule import Rule
from treeweb.engine.rules.wording import one_line
from treeweb.engine.trees.editing.edits import MAX_NAME
from treeweb.engine.trees.editing.structure import with_nodes
from treeweb.engine.trees.tree import Tree


def checked_name(name: str) -> str:
    name = " ".join(one_line(name).split())
    if len(name) > MAX_NAME:
        raise InputError("A name has at most %(limit)s characters.", limit=MAX_NAME)
    return name


def with_rule_name(tree: Tree, rule: Rule, name: str) -> Tree:
    name = checked_name(name)
    return with_nodes(tree, [replace(tree.by_id[id], name=name) for id in rule.nodes])
