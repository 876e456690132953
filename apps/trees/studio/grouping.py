"""The part of the split form in which values are grouped into branches."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from django.http import QueryDict

from apps.trees.studio.previews import Branch
from apps.trees.studio.state import whole_number
from treeweb.engine.profiling.headers import searchable
from treeweb.engine.rules.wording import value_caption
from treeweb.engine.splits.sample import Sample
from treeweb.engine.splits.search import ValueCounts
from treeweb.engine.splits.split import CutSplit, GroupSplit, Split
from treeweb.engine.splits.totals import added
from treeweb.engine.tables.conditions import Value
from treeweb.engine.trees.editing import drafts
from treeweb.engine.trees.editing.splits import MAX_BRANCHES
from treeweb.engine.trees.tree import ColumnInfo, Tree

VALUES_SHOWN = 40
BRANCHES_SHOWN = 24
# With more branches than this, a value's branch is typed instead of picked from a row of buttons.
BRANCH_BUTTONS = 5


@dataclass(frozen=True)
class ValueRow:
    position: int
    mix: Branch
    branch: int


@dataclass
class Grouping:
    """Values start in "one" group, in one for "each", or with any other `base` as in `start`.

    The form holds only `moves`, the values that the user has sent elsewhere, so it stays small
    however many values the column has. Its fields number the branches from 1.
    """

    tree: Tree
    sample: Sample
    rows: np.ndarray
    name: str
    present: ValueCounts
    base: str
    start: Split | None
    data: QueryDict

    @property
    def info(self) -> ColumnInfo:
        return self.tree.column_by_name[self.name]

    @cached_property
    def _base_branches(self) -> dict[Value, int]:
        values, start = self.present.values, self.start
        if self.base == "each":
            return {value: i for i, value in enumerate(values)}
        if self.base == "one" or start is None:
            return dict.fromkeys(values, 0)
        if isinstance(start, CutSplit):
            found = np.searchsorted(start.cuts, values, side="right").tolist()
        else:
            known = {value: i for i, group in enumerate(start.groups) for value in group}
            found = [known.get(value, start.unseen_branch) for value in values]
        # Branches for values that are absent here would only be empty.
        place = {branch: i for i, branch in enumerate(sorted(set(found)))}
        return {value: place[branch] for value, branch in zip(values, found, strict=True)}

    @cached_property
    def matches(self) -> list[int]:
        """Positions of the values that the search finds: all, in order, or the largest first."""
        key, values = searchable(self.data.get("search", "")), self.present.values
        positions = list(range(len(values)))
        if len(values) > VALUES_SHOWN:
            positions = np.argsort(-self.sample.sizes(self.present.counts), kind="stable").tolist()
        if not key:
            return positions
        return [i for i in positions if key in searchable(value_caption(self.info, values[i]))]

    @cached_property
    def branch_of(self) -> dict[Value, int]:
        branch_of = dict(self._base_branches)
        if self.data.get("rebase"):
            return branch_of
        earlier = [move.partition(":")[::2] for move in self.data.get("moves", "").split()]
        shown = [
            (name.removeprefix("value-"), number)
            for name, numbers in self.data.lists()
            if name.startswith("value-")
            for number in numbers
        ]
        found = (
            [(str(i), everyone) for i in self.matches]
            if (everyone := self.data.get("move_all"))
            else []
        )
        for moves in (earlier, shown, found):
            numbers = [(whole_number(position), whole_number(number)) for position, number in moves]
            valid = [(position, n - 1) for position, n in numbers if position is not None and n]
            branch_of |= drafts.read_moves(self.present, self.info.kind, valid)
        return branch_of

    @cached_property
    def used(self) -> list[int]:
        return sorted(set(self.branch_of.values()))

    def split(self, blanks: drafts.Blanks) -> GroupSplit:
        # Numbers that the user has left unused are skipped, so there is never an empty group.
        place = {branch: i for i, branch in enumerate(self.used)}
        if isinstance(blanks, int):
            blanks = place.get(blanks, "best")
        branch_of = {value: place[branch] for value, branch in self.branch_of.items()}
        return drafts.group_split(
            self.sample, self.name, self.present, branch_of, max(len(place), 1), blanks
        )

    def _value_rows(self, positions: list[int]) -> list[ValueRow]:
        values, rest = [self.present.values[i] for i in positions], len(positions)
        each_alone = GroupSplit(self.name, (*((value,) for value in values), ()), rest, rest)
        totals = self.sample.branch_totals(each_alone, self.rows)
        whole, rows = added(totals), []
        for position, value, own in zip(positions, values, totals, strict=False):
            mix = Branch.of(self.tree, value_caption(self.info, value), own, whole)
            rows.append(ValueRow(position, mix, self.branch_of[value]))
        return rows

    def context(self) -> dict[str, Any]:
        values, base = self.present.values, self._base_branches
        moved = (
            (i, self.branch_of[v]) for i, v in enumerate(values) if self.branch_of[v] != base[v]
        )
        used = self.used
        spare = next(branch for branch in range(len(used) + 1) if branch not in used)
        choices = sorted([*used, spare]) if len(used) < len(values) else used
        return {
            "grouping": self,
            "moves": " ".join(f"{position}:{branch + 1}" for position, branch in moved),
            "values": self._value_rows(self.matches[:VALUES_SHOWN]),
            "values_not_shown": max(len(self.matches) - VALUES_SHOWN, 0),
            "choices": choices,
            "bulk_choices": [*used[:BRANCHES_SHOWN], spare],
            "spare": spare,
            "as_buttons": len(choices) <= BRANCH_BUTTONS,
            "can_part_all": 2 < len(values) <= MAX_BRANCHES,
        }
