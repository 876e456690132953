"""Gradient boosting that tells each row's chance of an outcome, for one tree to learn from."""

from dataclasses import dataclass

import numpy as np

from treeweb.engine.progress import Progress
from treeweb.engine.splits.flat import FlatTree, cells_of
from treeweb.engine.splits.kernels.structures import TWO_GROUPS
from treeweb.engine.splits.policy import make_policy, split_kinds
from treeweb.engine.splits.sample import Sample
from treeweb.engine.threads import parallel_map
from treeweb.engine.trees.fitting.growth import grow_tree
from treeweb.engine.trees.fitting.tuning import held_out_masks

_FOLDS = 4
_ROUNDS, _PATIENCE = 40, 6
_LEARNING_RATE = 0.3
_DEPTH, _MIN_LEAF = 4, 5
_COLUMN_SHARE = 0.5
_L2_PENALTY = 5.0
_MDL_PENALTY = 0.25

# A tree, and what each of its nodes adds to the log odds.
_Stage = tuple[FlatTree, np.ndarray]


def _chances(log_odds: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-log_odds))


@dataclass(frozen=True, eq=False)
class Boosting:
    """The mean of one model for each fold. `held_out` (rows,) has each row's chance by the model
    that did not learn from it."""

    start: float
    stages: list[_Stage]
    models: int
    held_out: np.ndarray

    def chances(self, cells: np.ndarray) -> np.ndarray:
        """For each row of `cells_of`."""

        def total(stages: list[_Stage]) -> np.ndarray:
            steps = (values[tree.leaves_at(cells)] for tree, values in stages)
            return sum(steps, np.zeros(cells.shape[1]))

        totals = parallel_map(total, [self.stages[part::_FOLDS] for part in range(_FOLDS)])
        return _chances(self.start + np.sum(totals, axis=0) / self.models)


def boost(sample: Sample, progress: Progress) -> Boosting:
    """On all rows of a sample whose classes are 0 and 1, the outcome."""
    rows, rate = sample.train_rows, sample.y.mean()
    start = float(np.log(rate / (1 - rate)))
    cells = cells_of(sample.inputs, range(len(sample.columns)), rows)
    masks = held_out_masks(sample, rows, _FOLDS)
    models = parallel_map(lambda mask: _boost_fold(sample, cells, mask, start), masks, progress)
    held_out = _chances(np.select(masks, [log_odds for _stages, log_odds in models]))
    return Boosting(start, [each for stages, _ in models for each in stages], len(masks), held_out)


def _boost_fold(
    sample: Sample, cells: np.ndarray, held_out: np.ndarray, start: float
) -> tuple[list[_Stage], np.ndarray]:
    """The stages up to the one that does best on the held-out rows, and every row's log odds.

    The grower takes classes, not gradients. So each tree grows on rows drawn in proportion to
    their errors, among which a node's mix of classes is its gradient.
    """
    random, y, known = np.random.default_rng(int(held_out.argmax())), sample.y, ~held_out
    policy = make_policy(
        split_kinds(sample.inputs, TWO_GROUPS),
        np.ones(2),
        mdl_penalty=_MDL_PENALTY,
        min_leaf=_MIN_LEAF,
        max_depth=_DEPTH,
    )._replace(max_features=_COLUMN_SHARE)
    stages: list[_Stage] = []
    log_odds = np.full(len(y), start)
    best = np.inf, 0, log_odds
    for number in range(_ROUNDS + 1):
        chances = _chances(log_odds)
        errors = y - chances
        loss = np.logaddexp(0, np.where(y, -log_odds, log_odds)[held_out]).sum()
        best = min(best, (loss, number, log_odds), key=lambda each: each[0])
        if number in (_ROUNDS, best[1] + _PATIENCE):
            break
        sizes = np.abs(errors) * known
        drawn = np.flatnonzero(random.random(len(y)) * sizes.max() <= sizes)
        tree = grow_tree(sample, drawn, policy._replace(seed=int(random.integers(1 << 62))))
        leaves = tree.leaves_at(cells)
        gradient = np.bincount(leaves, errors * known, len(tree))
        curvature = np.bincount(leaves, chances * (1 - chances) * known, len(tree))
        stages.append((tree, _LEARNING_RATE * gradient / (curvature + _L2_PENALTY)))
        log_odds = log_odds + stages[-1][1][leaves]
    return stages[: best[1]], best[2]
