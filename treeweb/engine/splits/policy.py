"""How a method's choices are put to the kernels."""

from collections.abc import Sequence

import numpy as np

from treeweb.engine.splits.encoding import Encoding
from treeweb.engine.splits.kernels.layout import CUT, Policy
from treeweb.engine.tables.table import Column

NO_LIMIT = 1 << 30


def has_order(column: Column) -> bool:
    return column.kind != "category" or column.ordered


def split_kinds(columns: Sequence[Column], unordered: int) -> list[int]:
    """Cut what has an order; split the rest in the given way."""
    return [CUT if has_order(column) else unordered for column in columns]


def make_policy(
    encoding: Encoding,
    kinds: Sequence[int],
    weights: np.ndarray,
    *,
    entropy: bool = True,
    gain_ratio: bool = False,
    choice_cost: float = 0.0,
    min_leaf: int = 1,
    max_depth: int | None = None,
) -> Policy:
    return Policy(
        np.array(kinds, dtype=np.int64),
        np.argsort(encoding.distinct, kind="stable"),
        np.array(weights, dtype=float),
        bool(entropy),
        bool(gain_ratio),
        float(choice_cost),
        min(int(min_leaf), NO_LIMIT),
        NO_LIMIT if max_depth is None else min(int(max_depth), NO_LIMIT),
        tried=1.0,
        seed=0,
    )
