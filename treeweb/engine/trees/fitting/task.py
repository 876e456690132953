"""What a method is given, and what it hands back."""

from dataclasses import dataclass

import numpy as np

from treeweb.engine.progress import Progress
from treeweb.engine.splits.flat import FlatTree
from treeweb.engine.splits.sample import Sample
from treeweb.engine.trees.fitting.losses import LossMatrix
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.tree import SizePoint


@dataclass(frozen=True, eq=False)
class Task:
    """A tree, or a subtree, to be grown on `rows`, which are row numbers of the sample."""

    sample: Sample
    rows: np.ndarray
    settings: Settings
    loss: LossMatrix
    progress: Progress


# The pruned tree, and the cross-validated accuracy at each size if the method measured it.
Grown = tuple[FlatTree, tuple[SizePoint, ...]]
