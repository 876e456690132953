"""The form in which users shape a split of their own."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from django.http import QueryDict

from apps.trees.studio.state import State, whole_number
from apps.trees.studio.suggestions import Branch, Preview, ranked_splits
from treeweb.engine.errors import InputError
from treeweb.engine.profiling.headers import searchable
from treeweb.engine.rules.wording import shown_value
from treeweb.engine.splits.sample import Sample
from treeweb.engine.splits.search import Candidate, Style, ValueCounts, value_counts
from treeweb.engine.splits.split import CutSplit, GroupSplit, Split
from treeweb.engine.tables.conditions import Value
from treeweb.engine.trees.editing import drafts
from treeweb.engine.trees.editing.edits import refuse_empty_branch
from treeweb.engine.trees.editing.splits import MAX_BRANCHES, check_split
from treeweb.engine.trees.editing.structure import training_rows

VALUES_SHOWN = 40
BRANCHES_SHOWN = 24
# With more branches than this, a value's branch is typed instead of picked from a row of buttons.
BRANCH_BUTTONS = 5


@dataclass(frozen=True)
class ValueRow:
    position: int
    mix: Branch
    branch: int


class Draft:
    """Starts as the node's own split of the column, or else the suggested one.

    Of a grouping the form holds only `moves`, the values that the user has sent elsewhere, so it
    stays small however many values the column has. Its fields number the branches from 1.
    """

    def __init__(self, state: State, sample: Sample, data: QueryDict) -> None:
        self.state, self.sample, self.data = state, sample, data
        self.tree, self.node = state.tree, state.node
        self.column = self.tree.column_by_name[state.column or self._first_column()]
        self.rows = training_rows(self.tree, sample, self.node.id)

    def _first_column(self) -> str:
        if self.node.split:
            return self.node.split.column
        if not self.tree.columns:
            raise InputError("This tree has no columns to split by.")
        ranked = ranked_splits(self.tree, self.sample, self.node, self.state.style)
        return ranked[0].split.column if ranked else self.tree.columns[0].name

    def _best(self, style: Style) -> Candidate | None:
        ranked = ranked_splits(self.tree, self.sample, self.node, style)
        return next((found for found in ranked if found.split.column == self.column.name), None)

    @cached_property
    def _suggestion(self) -> Candidate | None:
        return self._best(self.state.style)

    @property
    def suggested(self) -> Split | None:
        return self._suggestion.split if self._suggestion else None

    @property
    def suggested_gain(self) -> float | None:
        return self._suggestion.measures.gain if self._suggestion else None

    @property
    def changes_own_split(self) -> bool:
        return self.node.split is not None and self.node.split.column == self.column.name

    @cached_property
    def start(self) -> Split | None:
        return self.node.split if self.changes_own_split else self.suggested

    @cached_property
    def has_blanks(self) -> bool:
        return bool(self.sample.table[self.column.name].take(self.rows).blanks)

    @cached_property
    def can_choose_mode(self) -> bool:
        """Numbers with few values, such as region codes, can be grouped as well as cut."""
        if self.column.kind == "category":
            return False
        few = self.sample.distinct(self.column.name) <= VALUES_SHOWN
        return few or isinstance(self.start, GroupSplit)

    @cached_property
    def by_groups(self) -> bool:
        if self.can_choose_mode and "mode" in self.data:
            return self.data["mode"] == "groups"
        return self.column.kind == "category" or isinstance(self.start, GroupSplit)

    @cached_property
    def blanks(self) -> drafts.Blanks:
        chosen = self.data.get("blanks")
        if chosen is None and self.start is not None and self.has_blanks:
            split = self.start
            alone = split.condition(split.blank_branch).values == ()
            if alone or self.changes_own_split:
                return "own" if alone else split.blank_branch
        branch = whole_number(chosen)
        return "own" if chosen == "own" else "best" if branch is None else branch

    @cached_property
    def cuts_text(self) -> str:
        start = self.start if isinstance(self.start, CutSplit) else self.suggested
        cuts = start.cuts if isinstance(start, CutSplit) else ()
        texts = (drafts.cut_text(self.column.kind, cut) for cut in cuts)
        return self.data.get("cuts", drafts.cut_separator().join(texts))

    @cached_property
    def present(self) -> ValueCounts:
        return value_counts(self.sample, self.column.name, self.rows)

    @cached_property
    def base(self) -> str:
        """What the moves start from: "one" group, the best "two", one for "each", or `start`."""
        return self.data.get("rebase") or self.data.get("base", "")

    @cached_property
    def _base_branches(self) -> dict[Value, int]:
        values, start = self.present.values, self.start
        if self.base == "two" and (best := self._best("binary")):
            start = best.split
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
            positions = np.argsort(-self.present.counts.sum(axis=1), kind="stable").tolist()
        if not key:
            return positions
        return [i for i in positions if key in searchable(shown_value(self.column.kind, values[i]))]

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
            branch_of |= drafts.read_moves(self.present, self.column.kind, valid)
        return branch_of

    @cached_property
    def split(self) -> Split:
        name = self.column.name
        if not self.by_groups:
            cuts = drafts.read_cuts(self.column.kind, self.cuts_text)
            return drafts.cut_split(self.sample, self.rows, name, cuts, self.blanks)
        # Numbers that the user has left unused are skipped, so there is never an empty group.
        place = {branch: i for i, branch in enumerate(sorted(set(self.branch_of.values())))}
        blanks = self.blanks
        if isinstance(blanks, int):
            blanks = place.get(blanks, "best")
        branch_of = {value: place[branch] for value, branch in self.branch_of.items()}
        return drafts.group_split(name, self.present, branch_of, max(len(place), 1), blanks)

    def context(self) -> dict[str, Any]:
        """As much of the form as can be worked out, and the reason if it is no valid split."""
        context: dict[str, Any] = {"draft": self, "search": self.data.get("search", "")}
        try:
            if self.by_groups:
                context |= self._groups_context()
            counts = self.sample.branch_counts(self.split, self.rows)
            preview = Preview.of(self.tree, self.split, counts, BRANCHES_SHOWN)
            used = sorted(set(self.branch_of.values())) if self.by_groups else range(len(counts))
            numbers = [*used, max(used, default=-1) + 1]
            branches = list(zip(numbers, preview.branches, strict=False))
            context |= {
                "preview": preview,
                "branches": branches,
                "blank_choices": branches[: len(counts) - (self.blanks == "own")],
            }
            check_split(self.tree, self.split)
            refuse_empty_branch(counts)
        except InputError as error:
            context["draft_error"] = str(error)
        # The choice for blanks survives a moment in which there is no split to list branches of.
        listed = [number for number, _branch in context.get("blank_choices", ())]
        context["blanks_unlisted"] = isinstance(self.blanks, int) and self.blanks not in listed
        return context

    def _groups_context(self) -> dict[str, Any]:
        values, counts, base = self.present.values, self.present.counts, self._base_branches
        moved = (
            (i, self.branch_of[v]) for i, v in enumerate(values) if self.branch_of[v] != base[v]
        )
        kind, used = self.column.kind, sorted(set(self.branch_of.values()))
        spare = next(branch for branch in range(len(used) + 1) if branch not in used)
        choices = sorted([*used, spare]) if len(used) < len(values) else used
        return {
            "moves": " ".join(f"{position}:{branch + 1}" for position, branch in moved),
            "values": [
                ValueRow(
                    i,
                    Branch.of(self.tree, shown_value(kind, values[i]), counts[i].tolist()),
                    self.branch_of[values[i]],
                )
                for i in self.matches[:VALUES_SHOWN]
            ],
            "values_not_shown": max(len(self.matches) - VALUES_SHOWN, 0),
            "choices": choices,
            "bulk_choices": [*used[:BRANCHES_SHOWN], spare],
            "spare": spare,
            "as_buttons": len(choices) <= BRANCH_BUTTONS,
            "can_part_all": 2 < len(values) <= MAX_BRANCHES,
        }
