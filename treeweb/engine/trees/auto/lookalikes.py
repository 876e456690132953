"""Made-up rows that lie among the real ones, labelled by a forest."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from treeweb.engine.splits.flat import cells_of
from treeweb.engine.splits.sample import Sample
from treeweb.engine.trees.auto.forest import Voter, vote_shares

_BORROWED = 0.3  # the share of its cells that a lookalike takes from another row of its class
_NUDGE = 0.25  # how far a number moves, in standard deviations
_OWN_VOTE = 0.2  # what the class of the row behind a lookalike counts, beside the forest's 1


def _classmates(y: np.ndarray, models: np.ndarray, random: np.random.Generator) -> np.ndarray:
    sizes = np.bincount(y)
    places = (np.cumsum(sizes) - sizes)[y[models]] + random.integers(sizes[y[models]])
    return np.argsort(y, kind="stable")[places]


def _nudged(numbers: np.ndarray, real: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Each number moves to a real one nearby, so cuts still fall between real values."""
    real = real[~np.isnan(real)]
    levels = np.unique(real)
    if len(levels) < 2:
        return numbers
    # Scaled first, because the squares of very large numbers overflow.
    scale = float(np.abs(levels).max())
    spread = np.std(real / scale, dtype=float) * scale
    moved = numbers + _NUDGE * spread * random.standard_normal(len(numbers))
    nearest = np.searchsorted(levels[:-1] / 2 + levels[1:] / 2, moved)
    return np.where(np.isnan(numbers), numbers, levels[nearest])


def with_lookalikes(
    sample: Sample, rows: np.ndarray, forest: Sequence[Voter], count: int, seed: int
) -> Sample:
    """These real rows with their own classes, followed by `count` lookalikes."""
    random, y = np.random.default_rng([seed, count]), sample.y[rows]
    models = np.resize(random.permutation(len(rows)), count)
    lenders = _classmates(y, models, random)
    inputs = []
    for column in sample.inputs:
        real = column.data[rows]
        made = real[np.where(random.random(count) < _BORROWED, lenders, models)]
        if column.kind != "category":
            made = _nudged(made, real, random)
        inputs.append(replace(column, data=np.concatenate([real, made])))
    cells = cells_of(inputs, range(len(inputs)), len(rows) + np.arange(count))
    votes = vote_shares(forest, cells, len(sample.classes))
    votes[np.arange(count), y[models]] += _OWN_VOTE
    return sample.of_other_rows(inputs, np.concatenate([y, votes.argmax(axis=1)]))
