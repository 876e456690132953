"""What a person has chosen on the profile pages."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, Literal

import msgspec
from msgspec import UNSET
from msgspec.structs import replace

from treeweb.engine.profiling.profile import ColumnProfile, Profile
from treeweb.engine.tables.captions import Caption
from treeweb.engine.tables.steps import (
    BandNumber,
    FilterRows,
    MergeCategories,
    Step,
    made_column,
    step_columns,
)
from treeweb.engine.trees.settings import Settings

MOST_QUESTIONS = 5


class Selection(msgspec.Struct):
    """The choices that belong to one target.

    `ticks` has only the columns that the person ruled on; the others follow the advice. `options`
    is the train form as it was last sent. `aim` overrules whether a number is predicted as one.
    """

    ticks: dict[str, bool] = {}
    options: dict[str, str | list[str]] = {}
    aim: Literal["", "number", "classes"] = ""

    def uses(self, column: ColumnProfile) -> bool:
        return self.ticks.get(column.name, column.advised)

    def columns(self, profile: Profile) -> list[ColumnProfile]:
        return [column for column in profile.inputs if self.uses(column)]

    def tick(self, column: ColumnProfile, use: bool) -> None:
        if use != self.uses(column):
            self.ticks[column.name] = use

    def open_leaks(self, profile: Profile) -> list[tuple[int, ColumnProfile]]:
        """The likely leaks that are still to be asked about, with their places in the table.

        A table in which dozens of columns decide the class is easy rather than leaky, so only the
        most suspect few are asked about.
        """
        leaks = [
            (place, column)
            for place, column in enumerate(profile.columns)
            if column.advice and column.advice.finding == "leak"
        ]
        leaks.sort(key=lambda leak: (leak[1].advised, -leak[1].gain))
        return [leak for leak in leaks[:MOST_QUESTIONS] if leak[1].name not in self.ticks]


class Choices(msgspec.Struct):
    target: str | None = None
    steps: tuple[Step, ...] = ()
    selections: dict[str, Selection] = {}
    weight: str = ""
    sampling_weight: str = ""
    # Whether the person has said what a row counts for, be it one case.
    weights_settled: bool = False
    captions: dict[str, Caption] = {}
    # A digest of the form that last changed the steps, to know it if it comes again.
    last_form: str = ""

    @property
    def selection(self) -> Selection:
        return self.selections.setdefault(self.target or "", Selection())

    @property
    def basis(self) -> Settings:
        """The settings on which the profile depends."""
        is_banded = any(isinstance(s, BandNumber) and s.column == self.target for s in self.steps)
        return Settings(
            self.target or "",
            (),
            self.steps,
            aim=UNSET if is_banded else self.selection.aim or UNSET,
            weight=self.weight or UNSET,
            sampling_weight=self.sampling_weight or UNSET,
        )

    def depends_on(self, name: str) -> bool:
        read = (each for step in self.steps for each in step_columns(step))
        return name in (self.target, self.weight, self.sampling_weight, *read)

    def remove_step(self, place: int) -> list[Step]:
        """Remove it, and later steps on the ranges or the column that it made. Gives those."""
        removed, later = self.steps[place], self.steps[place + 1 :]
        gone = {removed.column if isinstance(removed, BandNumber) else made_column(removed)}
        lost = []
        for step in later:
            if not gone.isdisjoint(step_columns(step)):
                lost.append(step)
                gone.add(made_column(step))
        self.steps = (*self.steps[:place], *(step for step in later if step not in lost))
        self.weight = "" if self.weight in gone else self.weight
        self.sampling_weight = "" if self.sampling_weight in gone else self.sampling_weight
        return lost

    def spell_out(self, merge: MergeCategories, start: int, labels: Sequence[str]) -> bool:
        """Have the steps from `start` name a removed merge's parts. Gives whether any changed.

        They then pick the same rows as before. `labels` are the column's without the merge.
        """
        before = self.steps
        self.steps = (*before[:start], *_unmerged(before[start:], merge, labels))
        return self.steps != before


def _unmerged(
    later: Sequence[Step], merge: MergeCategories, labels: Sequence[str]
) -> Iterator[Step]:
    parts = dict.fromkeys((*merge.values, *([merge.into] if merge.into in labels else [])))

    def spelt_out(values: Iterable[Any]) -> tuple[Any, ...]:
        groups = (parts if value == merge.into else [value] for value in values)
        return tuple(dict.fromkeys(chain.from_iterable(groups)))

    for place, step in enumerate(later):
        if merge.column not in step_columns(step):
            yield step
        elif isinstance(step, FilterRows):
            was = step.condition
            kept = was.values and spelt_out(was.values)
            now = replace(was, values=kept, excluded=spelt_out(was.excluded))
            yield replace(step, condition=now)
        elif isinstance(step, MergeCategories) and merge.into in step.values:
            # This merge takes the parts in, so the steps after it find what they found before.
            yield replace(step, values=spelt_out(step.values))
            yield from later[place + 1 :]
            return
        else:
            if isinstance(step, MergeCategories) and step.into == merge.into:
                parts[merge.into] = None
            yield step
