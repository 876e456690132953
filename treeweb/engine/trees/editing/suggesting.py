"""The splits that the studio offers at a node. Each can be taken as it is."""

import numpy as np

from treeweb.engine.splits.sample import Sample
from treeweb.engine.splits.search import Candidate, Style, rank_splits
from treeweb.engine.trees.editing.splits import MAX_BRANCHES


def suggest_splits(sample: Sample, rows: np.ndarray, style: Style) -> list[Candidate]:
    """Best first. A column with too many values for a branch each is parted in two."""
    ranked = rank_splits(sample, rows, style)
    too_wide = {c.split.column for c in ranked if c.split.branch_count > MAX_BRANCHES}
    if not too_wide:
        return ranked
    offered = [c for c in ranked if c.split.column not in too_wide]
    offered += [c for c in rank_splits(sample, rows, "binary") if c.split.column in too_wide]
    return sorted(offered, key=lambda candidate: -round(candidate.measures.gain, 10))
