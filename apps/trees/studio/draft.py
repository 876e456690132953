"""The form in which users shape a split of their own."""

from functools import cached_property
from typing import Any, Literal

import numpy as np
from django.http import QueryDict
from msgspec.structs import replace

from apps.trees.studio.grouping import BRANCHES_SHOWN, VALUES_SHOWN, Grouping
from apps.trees.studio.previews import Preview, gain_words
from apps.trees.studio.state import State, whole_number
from apps.trees.studio.suggestions import ranked_splits
from treeweb.engine.errors import InputError
from treeweb.engine.splits.flat import branches_of
from treeweb.engine.splits.sample import Sample
from treeweb.engine.splits.search import value_counts
from treeweb.engine.splits.split import CutSplit, GroupSplit, Split
from treeweb.engine.trees.editing import drafts
from treeweb.engine.trees.editing.edits import refuse_empty_branch
from treeweb.engine.trees.editing.scores import ScoredSplit
from treeweb.engine.trees.editing.splits import check_split
from treeweb.engine.trees.editing.structure import branch_rows, training_rows
from treeweb.engine.trees.editing.suggesting import Style


class Draft:
    """Starts as the node's own split of the column, or else the suggested one."""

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
        ranked = ranked_splits(self.state, self.sample)
        return ranked[0].split.column if ranked else self.tree.columns[0].name

    def _best(self, style: Style) -> ScoredSplit | None:
        ranked = ranked_splits(self.state, self.sample, style)
        return next((found for found in ranked if found.split.column == self.column.name), None)

    @cached_property
    def _suggestion(self) -> ScoredSplit | None:
        return self._best(self.state.style)

    @property
    def suggested(self) -> Split | None:
        return self._suggestion.split if self._suggestion else None

    @property
    def best_cuts(self) -> CutSplit | None:
        """The suggested ones or, where each value would get a branch, the best single cut."""
        found = self._suggestion if isinstance(self.suggested, CutSplit) else self._best("binary")
        return found.split if found and isinstance(found.split, CutSplit) else None

    @property
    def suggested_gain(self) -> str:
        return gain_words(self._suggestion, self.state.order)[1] if self._suggestion else ""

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
    def _beside_blanks(self) -> np.ndarray:
        """The rows with a value that take the blanks' branch in the split that this starts as."""
        if self.start is None:
            return self.rows[:0]
        blank = self.sample.table[self.column.name].take(self.rows).is_blank()
        branches = branches_of(self.sample.table, self.start, self.rows)
        return self.rows[(branches == self.start.blank_branch) & ~blank]

    @property
    def can_keep_blanks(self) -> bool:
        return self.changes_own_split and self.has_blanks and len(self._beside_blanks) > 0

    @cached_property
    def blanks(self) -> drafts.Blanks | Literal["same"]:
        """With "same" they stay with most of the rows that they are with now."""
        chosen = self.data.get("blanks")
        if chosen in (None, "same") and self.can_keep_blanks:
            return "same"
        if chosen is None and self.start and self.has_blanks and not len(self._beside_blanks):
            return "own"
        branch = whole_number(chosen)
        return "own" if chosen == "own" else "best" if branch is None else branch

    @cached_property
    def cuts_text(self) -> str:
        start = self.start if isinstance(self.start, CutSplit) else self.best_cuts
        cuts = start.cuts if start else ()
        texts = (drafts.cut_text(self.column.kind, cut) for cut in cuts)
        return self.data.get("cuts", drafts.cut_separator().join(texts))

    @cached_property
    def grouping(self) -> Grouping:
        present = value_counts(self.sample, self.column.name, self.rows)
        base = self.data.get("rebase") or self.data.get("base", "")
        best = self._best("binary") if base == "two" else None
        start = best.split if best else self.start
        return Grouping(
            self.tree, self.sample, self.rows, self.column.name, present, base, start, self.data
        )

    @cached_property
    def split(self) -> Split:
        if self.blanks != "same":
            return self._split(self.blanks)
        split = self._split("best")
        sizes = branch_rows(self.sample, split, self._beside_blanks)
        return replace(split, blank_branch=int(sizes.argmax()))

    def _split(self, blanks: drafts.Blanks) -> Split:
        name = self.column.name
        if not self.by_groups:
            cuts = drafts.read_cuts(self.column.kind, self.cuts_text)
            return drafts.cut_split(self.sample, self.rows, name, cuts, blanks)
        return self.grouping.split(blanks)

    def context(self) -> dict[str, Any]:
        """As much of the form as can be worked out, and the reason if it is no valid split."""
        context: dict[str, Any] = {"draft": self, "search": self.data.get("search", "")}
        try:
            if self.by_groups:
                context |= self.grouping.context()
            totals = self.sample.branch_totals(self.split, self.rows)
            preview = Preview.of(self.tree, self.split, totals, BRANCHES_SHOWN)
            used = self.grouping.used if self.by_groups else range(len(totals))
            numbers = [*used, max(used, default=-1) + 1]
            branches = list(zip(numbers, preview.branches, strict=False))
            context |= {
                "preview": preview,
                "gain": gain_words(preview.scored, self.state.order),
                "branches": branches,
                "blank_choices": branches[: len(totals) - (self.blanks == "own")],
            }
            check_split(self.tree, self.split)
            refuse_empty_branch([each.rows for each in totals])
        except InputError as error:
            context["draft_error"] = str(error)
        # The choice for blanks survives a moment in which there is no split to list branches of.
        listed = [number for number, _branch in context.get("blank_choices", ())]
        context["blanks_unlisted"] = isinstance(self.blanks, int) and self.blanks not in listed
        return context
