"""Which of several predictions of the same rows is best, and which are level with it."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import msgspec
import numpy as np
from msgspec.structs import replace

from treeweb.engine.i18n import Message
from treeweb.engine.splits.measures import shares
from treeweb.engine.splits.sample import Sample
from treeweb.engine.trees.fitting.losses import loss_matrix
from treeweb.engine.trees.quality.cross_validation import Trial
from treeweb.engine.trees.quality.evaluation import Evaluation
from treeweb.engine.trees.quality.intervals import Z_95, Interval
from treeweb.engine.trees.quality.number_evaluation import NumberEvaluation
from treeweb.engine.trees.quality.ranking import rank
from treeweb.engine.trees.settings import Method, Settings

Standing = Literal["best", "level", "behind"]


class Entry(msgspec.Struct, frozen=True):
    """One tree's result, or the `problem` that left it without one.

    `standing` is "level" where chance could explain the gap to the best. `cost` is that of its
    mistakes, as a share of the cheapest single guess's. Where an outcome is looked for, `interval`
    is that of `auc`, not of `accuracy`, and `found` is the outcome's share in the top rows. For a
    number it is that of the typical `error`.
    """

    method: Method
    rules: int = 0
    columns: int = 0
    accuracy: float = 0.0
    interval: Interval = (0.0, 1.0)
    mean_recall: float = 0.0
    cost: float | None = None
    beats_guessing: bool = False
    standing: Standing | None = None
    problem: Message | None = None
    auc: float | None = None
    found: float | None = None
    error: float | None = None
    r2: float | None = None


@dataclass(frozen=True, eq=False)
class Contender:
    entry: Entry
    trial: Trial

    @property
    def of_classes(self) -> Evaluation:
        assert isinstance(self.trial.evaluation, Evaluation)
        return self.trial.evaluation


@dataclass(frozen=True, eq=False)
class _Evidence:
    """What each row of a trial weighs, and adds to a variance."""

    trial: Trial

    @cached_property
    def weights(self) -> np.ndarray:
        combined = self.trial.weights.combined
        return np.ones(len(self.trial.rows)) if combined is None else combined

    @cached_property
    def squares(self) -> np.ndarray:
        sampling = self.trial.weights.sampling
        squares = self.weights if sampling is None else self.weights * sampling
        return squares * self.trial.evaluation.design_effect

    def mean_variance(self, values: np.ndarray, among: np.ndarray | slice = slice(None)) -> float:
        """The squared standard error of these values' mean."""
        values, weights, squares = values[among], self.weights[among], self.squares[among]
        distances = values - np.average(values, weights=weights)
        size = weights.sum() ** 2 / squares.sum()
        return float(squares @ distances**2 / weights.sum() ** 2 * size / max(size - 1, 1))

    def clearly_less(self, losses: np.ndarray, others: np.ndarray) -> bool:
        """A paired test on the rows where the losses differ. With equal costs it is McNemar's."""
        gaps = others - losses
        if not gaps.any():
            return False
        gaps /= np.abs(gaps).max()
        variance = self.squares @ gaps**2
        # The correction for continuity is one row's worth of the gaps.
        step = self.squares @ np.abs(gaps) / (self.weights @ (gaps != 0))
        step /= self.trial.evaluation.design_effect
        return bool(self.weights @ gaps - step > Z_95 * math.sqrt(variance))

    def by_loss(self, losses: dict[Contender, np.ndarray]) -> dict[Contender, Standing]:
        totals = {c: float(f"{self.weights @ loss:.12g}") for c, loss in losses.items()}
        best = min(losses, key=lambda c: (totals[c], c.entry.rules))
        behind = {c: self.clearly_less(losses[best], loss) for c, loss in losses.items()}
        return {c: "best" if c is best else "behind" if behind[c] else "level" for c in losses}


def by_error(sample: Sample, contenders: list[Contender]) -> dict[Contender, Entry]:
    assert sample.number is not None
    evidence, actual = _Evidence(contenders[0].trial), sample.number[contenders[0].trial.rows]
    losses = {c: (actual - c.trial.predicted) ** 2 for c in contenders}
    standings = evidence.by_loss(losses)

    def judged(contender: Contender) -> Entry:
        evaluation = contender.trial.evaluation
        assert isinstance(evaluation, NumberEvaluation)
        error = evaluation.typical_error
        # That of the mean squared error, in its own unit so that fourth powers stay in range.
        reach = Z_95 * math.sqrt(evidence.mean_variance(losses[contender] / (error**2 or 1)))
        return replace(
            contender.entry,
            error=error,
            r2=evaluation.r2,
            interval=(error * math.sqrt(max(1 - reach, 0)), error * math.sqrt(1 + reach)),
            beats_guessing=evaluation.beats_baseline,
            standing=standings[contender],
        )

    return {contender: judged(contender) for contender in contenders}


def by_mistakes(
    sample: Sample, settings: Settings, contenders: list[Contender]
) -> dict[Contender, Entry]:
    evidence, actual = _Evidence(contenders[0].trial), sample.y[contenders[0].trial.rows]
    sizes = np.bincount(actual, evidence.weights, len(sample.classes))
    loss = loss_matrix(settings, sample.classes, sample.train_sums)
    guessing = loss.matrix[actual, loss.label(sizes, None)]
    losses = {c: loss.matrix[actual, c.trial.predicted] for c in contenders}
    standings = evidence.by_loss(losses)

    def judged(contender: Contender) -> Entry:
        evaluation, loss = contender.of_classes, losses[contender]
        cost, of_guessing = (float(evidence.weights @ each) for each in (loss, guessing))
        return replace(
            contender.entry,
            accuracy=evaluation.accuracy,
            interval=evaluation.interval,
            mean_recall=evaluation.balanced_accuracy,
            cost=cost / of_guessing if of_guessing else None,
            beats_guessing=evidence.clearly_less(loss, guessing)
            if settings.is_weighted
            else evaluation.beats_baseline,
            standing=standings[contender],
        )

    return {contender: judged(contender) for contender in contenders}


def by_ranking(
    sample: Sample, entries: dict[Contender, Entry], index: int
) -> dict[Contender, Entry]:
    """The entries with their AUC, and with standings by DeLong's paired test."""
    trial = next(iter(entries)).trial
    evidence, has_outcome = _Evidence(trial), sample.y[trial.rows] == index
    placements = {
        c: _placements(
            c.of_classes.priorities(index)[c.trial.leaves], has_outcome, evidence.weights
        )
        for c in entries
    }
    rankings = {c: ranking for c in entries if (ranking := rank(c.of_classes, index))}
    best = max(rankings, key=lambda c: (round(rankings[c].auc, 12), -c.entry.rules))

    def margin(placed: np.ndarray) -> float:
        sides = has_outcome, ~has_outcome
        return Z_95 * math.sqrt(sum(evidence.mean_variance(placed, side) for side in sides))

    def judged(contender: Contender) -> Entry:
        ranking, reach = rankings[contender], margin(placements[contender])
        gap = round(rankings[best].auc - ranking.auc, 12)
        behind = gap > margin(placements[best] - placements[contender])
        return replace(
            entries[contender],
            auc=ranking.auc,
            interval=(max(ranking.auc - reach, 0.0), min(ranking.auc + reach, 1.0)),
            found=ranking.gain_at(),
            beats_guessing=ranking.beats_chance,
            standing="best" if contender is best else "behind" if behind else "level",
        )

    return {contender: judged(contender) for contender in entries}


def _placements(chances: np.ndarray, has_outcome: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each row, the share of the other side's rows that it is rightly ordered with."""
    levels, level = np.unique(chances, return_inverse=True)
    found, others = (
        shares(np.bincount(level[side], weights[side], len(levels)))
        for side in (has_outcome, ~has_outcome)
    )
    others_below, found_above = others.cumsum() - others / 2, 1 - found.cumsum() + found / 2
    return np.where(has_outcome, others_below[level], found_above[level])
