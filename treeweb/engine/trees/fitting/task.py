"""What a method is given, and what it hands back."""

from dataclasses import dataclass, replace

import numpy as np

from treeweb.engine.progress import Progress, stage
from treeweb.engine.splits.flat import FlatTree
from treeweb.engine.splits.sample import Sample
from treeweb.engine.trees.fitting.losses import Loss
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.tree import SizePoint


@dataclass(frozen=True, eq=False)
class Task:
    """A tree, or a subtree, to be grown on `rows`, which are row numbers of the sample."""

    sample: Sample
    rows: np.ndarray
    settings: Settings
    loss: Loss
    progress: Progress

    def between(self, start: float, stop: float) -> Task:
        """The task as a stage of its own progress."""
        return replace(self, progress=stage(self.progress, start, stop))

    @property
    def cases(self) -> int:
        return self.sample.cases(self.rows)


# The pruned tree, and the quality at each size if the method measured it.
Grown = tuple[FlatTree, tuple[SizePoint, ...]]
