"""Edits. Each takes a model and node ids, and returns a new model."""

from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from treeweb.engine.decisions.modelling.model import REST, Kind, Model, Node, check_model
from treeweb.engine.errors import InputError


def position_of(model: Model, node_id: int) -> int:
    if node_id not in model.positions:
        raise InputError("This node no longer exists.")
    return model.positions[node_id]


def next_id(model: Model) -> int:
    return max(model.positions) + 1


def set_fields(model: Model, changes: Mapping[int, Mapping[str, str]]) -> Model:
    """`changes[id]` has stored text for any of label, probability, payoff, name and note."""
    return _with(model, (replace(node, **changes.get(node.id, {})) for node in model.nodes))


def add_branch(model: Model, node_id: int) -> Model:
    """The new branch has the id `next_id(model)`. An outcome takes the rest, if none does."""
    position = position_of(model, node_id)
    if model.kinds[position] == "end":
        raise InputError("Make this node a decision or a chance before adding branches.")
    taken = any(model.nodes[child].probability == REST for child in model.children[position])
    probability = REST if model.kinds[position] == "chance" and not taken else ""
    return _with(model, [*model.nodes, Node(next_id(model), "end", node_id, "", probability)])


def set_kind(model: Model, node_id: int, kind: Kind) -> Model:
    """An end loses what followed it. Other kinds keep their branches, or start with two."""
    position = position_of(model, node_id)
    if kind == model.kinds[position]:
        return model
    if kind == "end" and position == 0:
        raise InputError("A model starts with a decision or a chance.")
    nodes = list(model.nodes)
    nodes[position] = replace(nodes[position], kind=kind)
    if kind == "end":
        nodes[position] = replace(nodes[position], name="")
        return _with(model, nodes, without=model.subtree(position)[1:])
    branches = model.children[position]
    if not branches:
        nodes += [Node(next_id(model) + i, "end", node_id) for i in range(2)]
        branches = [len(nodes) - 2, len(nodes) - 1]
    if kind == "chance" and not any(nodes[branch].probability for branch in branches):
        nodes[branches[-1]] = replace(nodes[branches[-1]], probability=REST)
    return _with(model, nodes)


def delete_branch(model: Model, node_id: int) -> Model:
    """A node that loses its last branch becomes an end, unless it is the root."""
    position = _branch(model, node_id)
    parent = model.parents[position]
    if parent and len(model.children[parent]) == 1:
        return set_kind(model, model.nodes[parent].id, "end")
    return _with(model, model.nodes, without=model.subtree(position))


def duplicate_branch(model: Model, node_id: int) -> Model:
    """A copy of the branch and all below it, as a last sibling with the id `next_id(model)`."""
    position = _branch(model, node_id)
    top, *below = _copies(model, position)
    if top.probability == REST:
        top = replace(top, probability="")
    return _with(model, [*model.nodes, replace(top, parent=model.nodes[position].parent), *below])


def paste(model: Model, source_id: int, target_id: int) -> Model:
    """Let what follows the source also follow the target, in place of what did."""
    source, target = position_of(model, source_id), position_of(model, target_id)
    if model.kinds[source] == "end":
        raise InputError("Only a decision or a chance can be copied.")
    top, *below = _copies(model, source)
    nodes = list(model.nodes)
    nodes[target] = replace(nodes[target], kind=top.kind, name=top.name)
    nodes += [replace(n, parent=target_id) if n.parent == top.id else n for n in below]
    return _with(model, nodes, without=model.subtree(target)[1:])


def insert_before(model: Model, node_id: int, kind: Kind) -> Model:
    """A new node takes this one's place and id; this one moves to the first of its two branches."""
    position = position_of(model, node_id)
    old, moved_id = model.nodes[position], next_id(model)
    nodes = [replace(n, parent=moved_id) if n.parent == node_id else n for n in model.nodes]
    nodes[position : position + 1] = [
        replace(old, kind=kind, name=""),
        Node(moved_id, old.kind, node_id, name=old.name),
        Node(moved_id + 1, "end", node_id, probability=REST if kind == "chance" else ""),
    ]
    return _with(model, nodes)


def move_branch(model: Model, node_id: int, step: int) -> Model:
    """Swap a branch with the sibling before (-1) or after (1) it."""
    position = _branch(model, node_id)
    siblings = list(model.children[model.parents[position]])
    here = siblings.index(position)
    if not 0 <= here + step < len(siblings):
        return model
    siblings.insert(here + step, siblings.pop(here))
    moved = [below for sibling in siblings for below in model.subtree(sibling)]
    others = sorted(set(range(len(model.nodes))) - set(moved))
    return _with(model, (model.nodes[p] for p in [*others, *moved]))


def _branch(model: Model, node_id: int) -> int:
    if (position := position_of(model, node_id)) == 0:
        raise InputError("The first node is not a branch. Choose one that follows it.")
    return position


def _copies(model: Model, position: int) -> list[Node]:
    """The subtree under new ids; its top has no parent yet."""
    originals = [model.nodes[below] for below in model.subtree(position)]
    new_ids: dict[int | None, int] = {n.id: i for i, n in enumerate(originals, next_id(model))}
    return [replace(n, id=new_ids[n.id], parent=new_ids.get(n.parent)) for n in originals]


def _with(model: Model, nodes: Iterable[Node], without: Iterable[int] = ()) -> Model:
    dropped = set(without)
    kept = tuple(node for position, node in enumerate(nodes) if position not in dropped)
    return check_model(replace(model, nodes=kept))
