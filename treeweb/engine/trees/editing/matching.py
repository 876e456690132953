"""Which branch of a changed split carries on which branch of the old one."""

import numpy as np
lazy from scipy.optimize import linear_sum_assignment

from treeweb.engine.splits.flat import partition
from treeweb.engine.splits.sample import Sample
from treeweb.engine.splits.split import Split
from treeweb.engine.trees.editing.structure import branch_rows


def match_branches(sample: Sample, old: Split, new: Split, rows: np.ndarray) -> list[int | None]:
    """For each new branch the old one that has much the same rows, or None. None is used twice.

    A pair scores the rows that it shares as a share of the one branch plus as a share of the
    other. So a branch with the same rows always finds itself, and the two sides of a single cut
    stay its two sides however far it moves.
    """
    parts = partition(sample.table, new, rows)
    shared = np.array([branch_rows(sample, old, part) for part in parts])
    scores = sum(shared / shared.sum(axis=axis, keepdims=True).clip(min=1) for axis in (0, 1))
    matches: list[int | None] = [None] * new.branch_count
    for branch, source in zip(*linear_sum_assignment(scores, maximize=True), strict=True):
        if shared[branch, source]:
            matches[branch] = int(source)
    return matches
