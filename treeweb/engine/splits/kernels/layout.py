"""The arrays that the kernels share.

An *entry* is one row in 32 bits: the row number in the low `row_bits`, its class above them and,
in a sorted column, a top bit that says "my value is higher than that of the entry before". Blanks
come first and never carry that bit. So a search reads one array in order, and no values at all.
"""

from typing import NamedTuple

import numpy as np

NEW_VALUE = 1 << 31
ENTRY_BITS = NEW_VALUE - 1

# How a column is held: as codes of one or four bytes (0 is a blank), or as sorted entries.
NARROW, WIDE, SORTED = 0, 1, 2

# How a column is split, and so how a node routes. Only a hand-made split has MANY_CUTS.
LEAF, CUT, TWO_GROUPS, EACH_VALUE, MANY_CUTS = 0, 1, 2, 3, 4

NO_SPLIT = -np.inf

NODE = np.dtype(
    [
        ("cut", "f8"),
        ("kind", "i4"),
        ("column", "i4"),
        ("first_child", "i4"),
        ("branches", "i4"),
        ("blank_branch", "i4"),
        ("unseen_branch", "i4"),
        ("group_start", "i4"),  # its values in the pool of grouped values
        ("group_stop", "i4"),
        ("start", "i4"),  # its rows in the workspace
        ("stop", "i4"),
        ("depth", "i4"),
        ("below", "i4"),  # the rows (sorted column) or codes on either side of the cut; -1: none
        ("above", "i4"),
    ],
    align=True,
)

# A column's best split at a node. `gain` is the fall in impurity times the node's weight.
FOUND = np.dtype(
    [("gain", "f8"), ("information", "f8"), ("position", "i4"), ("blanks_left", "i4")], align=True
)


class Columns(NamedTuple):
    """The encoded inputs. Column j is row `slot[j]` of the array that `store[j]` names."""

    store: np.ndarray
    slot: np.ndarray
    codes: np.ndarray  # how many codes the column has, the blank's included
    narrow: np.ndarray
    wide: np.ndarray
    row_bits: int


class Cells(NamedTuple):
    """Rows to route, as (columns, rows). A column is in one array; its other row is never touched.

    `numbers` has values or label indexes, with NaN for a blank. `codes` has the label indexes that
    fit in a byte, with -1 for a blank.
    """

    numbers: np.ndarray
    codes: np.ndarray
    in_codes: np.ndarray


class Policy(NamedTuple):
    """The choices that make a method."""

    kinds: np.ndarray  # how each column is split
    priority: np.ndarray  # the columns, those that win ties first
    weights: np.ndarray  # of each class
    entropy: bool  # else Gini
    gain_ratio: bool  # with C4.5's other rules for choosing
    choice_cost: float  # gain forfeited for each bit that it takes to name a column's split
    min_leaf: int
    max_depth: int
    tried: float  # the share of the columns that a node draws at random; 1 but in a forest
    seed: int


class Workspace(NamedTuple):
    """The entries being grown on. A node owns the same range of `rows` and of each of `orders`."""

    rows: np.ndarray
    orders: np.ndarray


class Nodes(NamedTuple):
    """A growing tree. `used` counts the nodes, the grouped values and the pending nodes."""

    table: np.ndarray
    counts: np.ndarray
    group_code: np.ndarray
    group_branch: np.ndarray
    pending: np.ndarray
    used: np.ndarray


class Mix(NamedTuple):
    """The classes present at a node, renumbered from 0: `local` maps a class to its number."""

    local: np.ndarray
    totals: np.ndarray
    weights: np.ndarray
    left: np.ndarray  # the counts left of the split under trial
    blank: np.ndarray


class Items(NamedTuple):
    """The values of one coded column that are present at a node, with their class counts."""

    tally: np.ndarray  # by code and class; all zero between uses
    code: np.ndarray
    size: np.ndarray
    counts: np.ndarray
    branch: np.ndarray
    trial: np.ndarray
    key: np.ndarray
    order: np.ndarray
    by_code: np.ndarray  # all zero between uses


class Blocks(NamedTuple):
    """A sorted column in blocks: class counts before each, and the most that a cut in it gains."""

    counts: np.ndarray
    bound: np.ndarray


class Moves(NamedTuple):
    """Where each row goes: one bit for two branches, which stays in cache, else a number."""

    bits: np.ndarray
    branch: np.ndarray
