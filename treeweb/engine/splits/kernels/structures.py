"""The arrays that the kernels share.

Each input column is held as *entries* in rising order of value. An entry is one row in 32 bits:
the row's number in the low `row_bits`, its class above them, and a top bit that is set where a new
value starts. Blanks come first and never have that bit. A search therefore reads one array from
start to end, and never needs the values themselves.
"""

from typing import NamedTuple

import numpy as np

NEW_VALUE = 1 << 31
ROW_AND_CLASS = NEW_VALUE - 1

# How a node splits: by thresholds, where a value equal to one goes to the branch above it; into two
# subsets of the values, as in CART; or multiway, with a branch for each value, as in ID3.
LEAF, CUT, TWO_GROUPS, EACH_VALUE = range(4)

# With up to this many values, EACH_VALUE also gives a branch to those that a node's rows lack.
FEW_VALUES = 255

BATCH = 1024  # entries whose branches are looked up together

NODE = np.dtype(
    [
        ("kind", "i4"),
        ("column", "i4"),
        ("first_child", "i4"),  # the other children follow it
        ("branches", "i4"),
        ("blank_branch", "i4"),
        ("unseen_branch", "i4"),
        ("values_start", "i4"),  # its range of the tree's split values
        ("values_stop", "i4"),
        ("start", "i4"),  # its range of each column's entries, during growth
        ("stop", "i4"),
        ("depth", "i4"),
    ]
)

# The kernels never see values, so a split records each of its values as a row that has it. A cut
# records the two on either side of it. `SplitWorkspace.flatten` looks them up.
SPLIT_VALUE = np.dtype([("row", "i4"), ("column", "i4"), ("branch", "i4")])

# One column's best split. `position` is that of the first entry above a cut, and `information`
# is C4.5's split information.
BEST_SPLIT = np.dtype(
    [("gain", "f8"), ("information", "f8"), ("position", "i4"), ("blanks_left", "i4")]
)
NO_SPLIT = -np.inf  # the gain of a column that cannot split the node


class SortedColumns(NamedTuple):
    """The inputs. The last two are filled only for columns with up to FEW_VALUES values."""

    entries: np.ndarray  # (columns, rows)
    row_bits: int
    distinct: np.ndarray  # (columns,) the number of values, blanks aside
    rank_of_row: np.ndarray  # (columns, rows) 0 for the rows with the lowest value, and so on
    row_of_rank: np.ndarray  # (columns, FEW_VALUES) one row that has each value


class RowFacts(NamedTuple):
    """What an entry has no room for. Each array is (table rows,), or empty where there is none."""

    number: np.ndarray  # the target, if it is a number
    offset: float  # a tree's sums of the number are taken about this
    weights: np.ndarray
    frequencies: np.ndarray  # the cases that each row stands for, which smallest sizes count


# The sums of a number: the weight, and the weighted sums of a distance and of its square.
WEIGHT, FIRST, SECOND = range(3)


class Policy(NamedTuple):
    """The choices that make a method."""

    kinds: np.ndarray  # (columns,) how each is split
    class_weights: np.ndarray  # (classes,); a number has three ones
    entropy: bool  # else Gini. A number always has squared error
    gain_ratio: bool  # with C4.5's other rules for choosing
    mdl_penalty: float  # gain lost for each bit of a split's description length; 1 in C4.5
    min_leaf: int
    max_depth: int
    max_features: float  # the share of the columns that a node draws at random
    seed: int


class GrowingTree(NamedTuple):
    """Arrays that are longer than the tree needs yet, since kernels cannot allocate."""

    nodes: np.ndarray  # of NODE
    sums: np.ndarray  # (nodes, classes or 3)
    cases: np.ndarray  # (nodes,)
    values: np.ndarray  # of SPLIT_VALUE
    pending: np.ndarray  # a stack of the nodes that are still to be split
    used: np.ndarray  # (3,) how much of each is filled: see the indexes below


NODES, VALUES, PENDING = range(3)


class Histogram(NamedTuple):
    """A node's entries of one column in bins. Bin i is `entries[starts[i] : starts[i + 1]]`."""

    starts: np.ndarray  # (bins + 1,)
    sums: np.ndarray  # (bins, classes)
    cases: np.ndarray  # (bins,)
    branch: np.ndarray  # (bins,) where the best split sends each
    key: np.ndarray  # this and the next two are for sorting the bins
    order: np.ndarray
    buckets: np.ndarray


class Scratch(NamedTuple):
    """One thread's working memory. Threads that work on one node share the first three."""

    best: np.ndarray  # (columns,) of BEST_SPLIT
    goes_right: np.ndarray  # a bit for each row, after a split in two; small enough for the cache
    branch_of_row: np.ndarray  # (table rows,) after a split in more than two
    sums: np.ndarray  # (4, classes) NodeSums' total, weights, left and blank
    classes: np.ndarray  # (2, classes) NodeSums' classes and slots
    histogram: Histogram
    block_sums: np.ndarray  # (blocks + 1, classes) the sums before each block; see cuts.py
    block_bounds: np.ndarray  # (blocks,) the least impurity that a cut in each can have
    batch: np.ndarray  # (BATCH,)
    spare: np.ndarray  # room for a node's entries, and one more
