"""Synthetic rows that lie among the real ones, for a teacher to label."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from treeweb.engine.splits.flat import cells_of
from treeweb.engine.splits.sample import Sample
from treeweb.engine.tables.table import Column
from treeweb.engine.trees.fitting.auto.forest import ForestTree, vote_shares

# A synthetic row starts as a copy of a real one, its base.
_BORROWED = 0.3  # the share of its cells that it takes from another row of the base's class
_NUDGE = 0.25  # how far its numbers move, in standard deviations
_BASE_VOTE = 0.2  # what the base's class counts, beside the forest's 1


def _of_same_class(y: np.ndarray, bases: np.ndarray, random: np.random.Generator) -> np.ndarray:
    sizes = np.bincount(y)
    places = (np.cumsum(sizes) - sizes)[y[bases]] + random.integers(sizes[y[bases]])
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


def synthetic_inputs(
    sample: Sample, rows: np.ndarray, count: int, seed: int
) -> tuple[list[Column], np.ndarray]:
    """The inputs of these real rows and then of `count` synthetic ones, and for each of those
    the real row that it started from, (count,)."""
    random, y = np.random.default_rng([seed, count]), sample.y[rows]
    bases = np.resize(random.permutation(len(rows)), count)
    lenders = _of_same_class(y, bases, random)
    inputs = []
    for column in sample.inputs:
        real = column.data[rows]
        made = real[np.where(random.random(count) < _BORROWED, lenders, bases)]
        if column.kind != "category":
            made = _nudged(made, real, random)
        inputs.append(replace(column, data=np.concatenate([real, made])))
    return inputs, bases


def with_synthetic_rows(
    sample: Sample, rows: np.ndarray, forest: Sequence[ForestTree], count: int, seed: int
) -> Sample:
    """These real rows with their own classes, followed by `count` synthetic ones."""
    (inputs, bases), y = synthetic_inputs(sample, rows, count, seed), sample.y[rows]
    cells = cells_of(inputs, range(len(inputs)), len(rows) + np.arange(count))
    votes = vote_shares(forest, cells, len(sample.classes))
    votes[np.arange(count), y[bases]] += _BASE_VOTE
    enlarged = sample.with_inputs(inputs, np.concatenate([rows, rows[bases]]))
    enlarged.y[len(rows) :] = votes.argmax(axis=1)
    return enlarged
