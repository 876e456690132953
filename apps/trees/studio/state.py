"""What a user is looking at. It travels in the address, so a reload shows the same."""

import zlib
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import Self

from django.http import HttpRequest, QueryDict
from django.utils.http import urlencode, urlsafe_base64_decode, urlsafe_base64_encode

from apps.trees.models import StoredTree
from treeweb.engine.exports.tree_fit import SCREEN, fit_tree, suits_sideways
from treeweb.engine.exports.tree_picture import opening_folds
from treeweb.engine.trees.editing.suggesting import (
    STYLES,
    Order,
    Style,
    default_order,
    default_style,
    orders_for,
)
from treeweb.engine.trees.tree import Node, Tree

PANELS = ("node", "draft", "working", "grow", "describe", "amounts", "rounding")
# For each layout, whether the tree grows sideways. The user's own choice is kept in a cookie.
LAYOUTS, LAYOUT_COOKIE = {"down": False, "right": True}, "tree-layout"
# In cards at the ends of the picture: a tree that stays open as it grows, a larger one, at most.
SMALL_TREE, AT_FIRST, AT_MOST = 14, 8, 1_200
MORE_AT_A_TIME = 4
BRANCHES_DRAWN = 60
PLAIN_IDS = 30
_PACKED, _MOST_UNPACKED = "z", 2**16


def whole_number(text: str | None) -> int | None:
    return int(text) if text and text.isdecimal() and len(text) < 10 else None


def node_of(tree: Tree, text: str | None) -> Node | None:
    number = whole_number(text)
    return None if number is None else tree.by_id.get(number)


def chosen_layout(request: HttpRequest) -> bool | None:
    """Whether this browser's user wants trees sideways; None leaves it to each tree."""
    return LAYOUTS.get(request.COOKIES.get(LAYOUT_COOKIE, ""))


def _text(ids: frozenset[int]) -> str:
    """Ids as in "1.4.9". More than an address should hold go as their gaps, compressed."""
    if len(ids) <= PLAIN_IDS:
        return ".".join(map(str, sorted(ids)))
    gaps = ".".join(str(high - low) for low, high in pairwise([0, *sorted(ids)]))
    return _PACKED + urlsafe_base64_encode(zlib.compress(gaps.encode(), level=9))


def _ids(text: str) -> frozenset[int]:
    if not text.startswith(_PACKED):
        return frozenset(_numbers(text))
    try:
        packed = urlsafe_base64_decode(text.removeprefix(_PACKED))
        gaps = zlib.decompressobj().decompress(packed, _MOST_UNPACKED).decode()
    except ValueError, zlib.error:
        return frozenset()
    return frozenset(accumulate(_numbers(gaps)))


def _numbers(text: str) -> list[int]:
    return [n for n in map(whole_number, text.split(".")) if n is not None]


@dataclass(frozen=True)
class State:
    """`tree` is the stored tree `grown`, as it is shown: joined, unless `each_step` is asked for.

    `opened` and `closed` are the splits on view; one in neither is new to the picture.
    `sideways` is None until the picture has a direction, which it then keeps through edits.
    """

    grown: Tree
    each_step: bool
    tree: Tree
    node: Node
    focus: Node
    opened: frozenset[int]
    closed: frozenset[int]
    style: Style
    order: Order
    panel: str
    column: str
    sideways: bool | None

    @classmethod
    def read(cls, stored: StoredTree, data: QueryDict, before: Tree | None = None) -> Self:
        """A node that is not shown gives way to its nearest ancestor in the tree `before`."""
        grown, each_step = stored.tree, data.get("steps") == "1"
        tree = grown if each_step else stored.joined_tree

        def find(name: str) -> Node | None:
            old = node_of(before or grown, data.get(name))
            line = [old.id, *reversed((before or grown).ancestors(old.id))] if old else []
            return next((tree.by_id[i] for i in line if i in tree.by_id), None)

        focus = find("focus") or tree.root
        node = find("node") or focus
        if focus.id not in (node.id, *tree.ancestors(node.id)):
            focus = tree.root
        panel, column = data.get("panel", ""), data.get("column", "")
        return cls(
            grown,
            each_step,
            tree,
            node,
            focus,
            _ids(data.get("opened", "")),
            _ids(data.get("closed", "")),
            next((each for each in STYLES if each == data.get("style")), default_style(grown)),
            next(
                (each for each in orders_for(tree) if each == data.get("order")),
                default_order(tree),
            ),
            panel if panel in PANELS else "node",
            column if column in tree.column_by_name else "",
            LAYOUTS.get(data.get("layout", "")),
        )

    def folding(self, node: Node) -> Self:
        """A selection that would be folded away moves up to the fold."""
        selected = node if node.id in self.tree.ancestors(self.node.id) else self.node
        return replace(self, node=selected, closed=self.closed | {node.id})

    def unfolding(self, node: Node) -> Self:
        return replace(self, closed=self.closed - {node.id}, opened=self.opened | {node.id})

    def settled(self, everything: bool = False, chosen: bool | None = None) -> Self:
        """With every split on view either opened or closed, and the selected node on view.

        A picture opens with what fits a screen. `chosen` is the direction that the user wants.
        """
        state = self if chosen is None else self._turned(chosen)
        if state.focus.split and state.focus.id not in state.opened and not everything:
            state = state._fitted()
        state = state._with_folds(everything)
        if state.sideways is None and state.focus.split:
            sideways = suits_sideways(state.tree, state.focus.id, state.closed, state.hidden)
            state = replace(state, sideways=sideways)
        return state

    def _fitted(self) -> Self:
        """Only the way to the selected node is opened beyond what fits."""
        tree, focus = self.tree, self.focus.id
        splits = frozenset(node.id for node in tree.subtree(focus) if node.split)
        hidden = replace(self, opened=splits).hidden
        folded, sideways = fit_tree(tree, *SCREEN, focus, hidden, self.sideways)
        opened, closed = splits - folded, self.closed | (folded - self.opened)
        return replace(self, opened=self.opened | opened, closed=closed, sideways=sideways)

    def _turned(self, sideways: bool) -> Self:
        """Folds that the user has not touched are fitted afresh to the new direction."""
        unfolded = replace(self, opened=frozenset(), closed=frozenset())
        is_fitted = self.sideways == (not sideways) and unfolded.settled().opened == self.opened
        return replace(unfolded if is_fitted else self, sideways=sideways)

    def _with_folds(self, everything: bool) -> Self:
        tree, path = self.tree, frozenset(self.tree.ancestors(self.node.id))
        branch = tree.subtree(self.focus.id)
        seen = [node for node in branch if node.id in self.opened]
        # A leaf on view that has just been split opens, however many branches it has.
        fresh = {child for node in seen for child in node.children} & {self.node.id}
        ends = 1 + sum(len(node.children) - 1 for node in seen if node.children)
        if everything or ends > AT_MOST:
            folds = opening_folds(tree, self.focus.id, AT_MOST, path)
        else:
            leaves = sum(node.split is None for node in branch)
            limit = leaves if leaves <= SMALL_TREE else max(AT_FIRST, ends + MORE_AT_A_TIME)
            wanted = self.opened | path | fresh
            folds = opening_folds(tree, self.focus.id, limit, wanted, self.closed - path)
        # Folds outside the focus wait for the whole tree to be shown again.
        outside = tree.by_id.keys() - {node.id for node in branch}
        opened, closed, pending = outside & self.opened, outside & self.closed, [self.focus.id]
        while pending:
            node = tree.by_id[pending.pop()]
            if node.id in folds:
                closed.add(node.id)
            elif node.split:
                opened.add(node.id)
                pending.extend(node.children)
        return replace(self, opened=frozenset(opened), closed=frozenset(closed))

    @property
    def hidden(self) -> set[int]:
        """The smallest branches of splits that have too many to draw."""
        hidden: set[int] = set()
        for node_id in self.opened:
            children = self.tree.by_id[node_id].children
            if len(children) > BRANCHES_DRAWN:
                by_size = sorted(children, key=lambda child: -self.tree.by_id[child].rows)
                hidden.update(by_size[BRANCHES_DRAWN:])
        return hidden - {self.node.id, *self.tree.ancestors(self.node.id)}

    @property
    def fields(self) -> dict[str, str]:
        """What the page sends back with every request."""
        return {
            "node": str(self.node.id),
            "focus": "" if self.focus is self.tree.root else str(self.focus.id),
            "style": self.style,
            "order": self.order,
            "steps": "1" if self.each_step else "",
            "layout": next((name for name, way in LAYOUTS.items() if way == self.sideways), ""),
            "opened": _text(self.opened),
            "closed": _text(self.closed),
        }

    @property
    def query(self) -> str:
        fields = self.fields
        if self.style == default_style(self.grown):
            del fields["style"]
        if self.order == default_order(self.tree):
            del fields["order"]
        if self.panel != "node":
            fields |= {"panel": self.panel, "column": self.column}
        return urlencode({name: value for name, value in fields.items() if value})
