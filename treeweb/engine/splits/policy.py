"""How a method's choices are put to the kernels."""

from collections.abc import Sequence

import numpy as np

from treeweb.engine.splits.kernels.structures import CUT, Policy
from treeweb.engine.tables.table import Column

_NO_LIMIT = 1 << 30


def has_order(column: Column) -> bool:
    return column.kind != "category" or column.ordered


def split_kinds(columns: Sequence[Column], unordered: int) -> list[int]:
    """Cut what has an order; split the rest in the given way."""
    return [CUT if has_order(column) else unordered for column in columns]


def make_policy(
    kinds: Sequence[int],
    class_weights: np.ndarray,
    *,
    entropy: bool = True,
    gain_ratio: bool = False,
    mdl_penalty: float = 0.0,
    min_leaf: int = 1,
    max_depth: int | None = None,
) -> Policy:
    """Each field always gets the same type, so that the kernels are compiled only once."""
    return Policy(
        np.array(kinds, dtype=np.int64),
        np.array(class_weights, dtype=float),
        bool(entropy),
        bool(gain_ratio),
        float(mdl_penalty),
        min(int(min_leaf), _NO_LIMIT),
        _NO_LIMIT if max_depth is None else min(int(max_depth), _NO_LIMIT),
        max_features=1.0,
        seed=0,
    )
