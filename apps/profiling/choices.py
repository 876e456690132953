"""What a person has chosen on the profile pages."""

import msgspec

from treeweb.engine.profiling.profile import ColumnProfile, Profile
from treeweb.engine.tables.steps import (
    DeriveFromDate,
    FilterRows,
    OrderCategories,
    Step,
    step_column,
)

MOST_QUESTIONS = 5


class Selection(msgspec.Struct):
    """The choices that belong to one target.

    `ticks` has only the columns that the person ruled on; the others follow the advice. `options`
    is the train form as it was last sent.
    """

    ticks: dict[str, bool] = {}
    options: dict[str, str] = {}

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

    @property
    def selection(self) -> Selection:
        return self.selections.setdefault(self.target or "", Selection())

    def remove_step(self, place: int) -> int:
        """Remove it, and later steps on the values that it made. Gives the number of those."""
        removed, later = self.steps[place], self.steps[place + 1 :]
        kept = later
        if not isinstance(removed, FilterRows | OrderCategories):
            made = removed.name if isinstance(removed, DeriveFromDate) else removed.column
            kept = tuple(step for step in later if step_column(step) != made)
        self.steps = self.steps[:place] + kept
        return len(later) - len(kept)
