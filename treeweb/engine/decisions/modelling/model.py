"""A decision model as it is typed and stored. Its numbers are text, so any draft can be kept."""

from functools import cached_property
from typing import Annotated, Literal

import msgspec

from treeweb.engine.errors import InputError
from treeweb.engine.traversal import depth_first

FORMAT_VERSION = 1
MAX_NODES = 20_000
MAX_VALUES = 500
MAX_NAME = 1_000
MAX_FORMULA = 1_000
# The probability of a branch that takes whatever its siblings leave.
REST = "rest"
_NUMBERS = {"probability", "payoff", "value", "low", "high", "risk_tolerance", "risk_weight"}

Kind = Literal["decision", "chance", "end"]
Goal = Literal["gain", "cost"]
Criterion = Literal["expected_value", "utility", "worst_case", "risk_adjusted"]
Name = Annotated[str, msgspec.Meta(max_length=MAX_NAME)]
Formula = Annotated[str, msgspec.Meta(max_length=MAX_FORMULA)]
NodeId = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]


class Node(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A node together with the branch that leads to it.

    `label`, `probability`, `payoff` and `note` belong to the branch. `name` is the question at the
    node; chance nodes of one name are one event.
    """

    id: NodeId
    kind: Kind
    parent: NodeId | None = None
    label: Name = ""
    probability: Formula = ""
    payoff: Formula = ""
    name: Name = ""
    note: Name = ""


class NamedValue(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A number that branches share. `low` and `high` bound it in sensitivity analysis.

    `id` tells it from the others while they are edited. Without one, its place in the list does.
    """

    name: Formula
    value: Formula
    low: Formula = ""
    high: Formula = ""
    id: NodeId | None = None


class Model(msgspec.Struct, frozen=True, dict=True, kw_only=True, forbid_unknown_fields=True):
    """The root is the first of `nodes`, and every other node comes after its parent.

    With the goal "cost", payoffs are costs and lower is better. `risk_weight` is the λ of
    EV − λ × SD.
    """

    format: int = FORMAT_VERSION
    goal: Goal = "gain"
    criterion: Criterion = "expected_value"
    risk_tolerance: Formula = ""
    risk_weight: Formula = "0.5"
    values: tuple[NamedValue, ...] = ()
    nodes: tuple[Node, ...] = (Node(0, "decision"),)

    @cached_property
    def positions(self) -> dict[int, int]:
        """Each node id's place in `nodes`. Calculations address nodes by position."""
        return {node.id: position for position, node in enumerate(self.nodes)}

    @cached_property
    def parents(self) -> list[int]:
        """Each node's parent by position; -1 for the root."""
        return [-1 if node.parent is None else self.positions[node.parent] for node in self.nodes]

    @cached_property
    def children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in self.nodes]
        for position in range(1, len(self.nodes)):
            children[self.parents[position]].append(position)
        return children

    @cached_property
    def branch_numbers(self) -> dict[int, int]:
        """Each node's place among its siblings, from 1."""
        return {child: n for siblings in self.children for n, child in enumerate(siblings, 1)}

    @cached_property
    def kinds(self) -> list[Kind]:
        return [node.kind for node in self.nodes]

    @cached_property
    def value_ids(self) -> list[int]:
        """Each named value's id, and last the one that a new value gets."""
        ids = [place if named.id is None else named.id for place, named in enumerate(self.values)]
        if len(set(ids)) < len(ids):
            ids = list(range(len(ids)))
        return [*ids, max(ids, default=-1) + 1]

    def is_outcome(self, position: int) -> bool:
        return position > 0 and self.kinds[self.parents[position]] == "chance"

    def subtree(self, position: int) -> list[int]:
        """The node and all below it, depth first."""
        return list(depth_first(position, self.children.__getitem__))

    def path(self, position: int) -> list[int]:
        """The nodes from the root down to this one."""
        path = [position]
        while path[-1]:
            path.append(self.parents[path[-1]])
        return path[::-1]


class Builder:
    """Collects the nodes of a model that is put together by code."""

    def __init__(self, question: str = "") -> None:
        self.nodes = [Node(0, "decision", name=question)]

    def add(self, parent: int, kind: Kind, label: str = "", **fields: str) -> int:
        self.nodes.append(Node(len(self.nodes), kind, parent, label, **fields))
        return len(self.nodes) - 1


class _Header(msgspec.Struct):
    format: int


def dump_model(model: Model, indent: int = 0) -> bytes:
    compact = msgspec.json.encode(model)
    return msgspec.json.format(compact, indent=indent) if indent else compact


def load_model(document: bytes | str) -> Model:
    try:
        # Bytes go through the codec that drops the mark which Notepad puts first.
        text = document if isinstance(document, str) else document.decode("utf-8-sig")
        if (version := msgspec.json.decode(text, type=_Header).format) != FORMAT_VERSION:
            raise InputError(
                "This decision model has format %(format)s, which needs a newer TreeWeb.",
                format=version,
            )
        fields = msgspec.json.decode(text)
        for part in (fields, *_listed(fields, "nodes"), *_listed(fields, "values")):
            # Whoever edits the file by hand writes 0.7 for "0.7".
            part |= {
                k: str(part[k]) for k in _NUMBERS & part.keys() if type(part[k]) in (int, float)
            }
        return check_model(msgspec.convert(fields, Model))
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(
            "This is not a decision model saved by TreeWeb: %(cause)s", cause=str(error)
        ) from error


def _listed(fields: dict[str, object], name: str) -> list[dict[str, object]]:
    items = fields.get(name)
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def check_size(nodes: int, values: int = 0) -> None:
    if nodes > MAX_NODES or values > MAX_VALUES:
        raise InputError(
            "A decision model can have at most %(nodes)s nodes and %(values)s named values.",
            nodes=MAX_NODES,
            values=MAX_VALUES,
        )


def check_model(model: Model) -> Model:
    """Refuse what is no tree at all. Faults in the numbers are a draft's: see `find_problems`."""
    check_size(len(model.nodes), len(model.values))
    if not model.nodes or model.nodes[0].parent is not None:
        raise InputError("A decision model must start with its root, the node with no parent.")
    kinds: dict[int | None, Kind] = {}
    for node in model.nodes:
        if node.id in kinds:
            raise InputError("Two nodes have the id %(id)s.", id=str(node.id))
        if kinds and kinds.get(node.parent, "end") == "end":
            raise InputError(
                "The parent of node %(id)s must be a decision or chance node listed before it.",
                id=str(node.id),
            )
        kinds[node.id] = node.kind
    return model
