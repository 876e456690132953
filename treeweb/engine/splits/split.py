"""A split: the way from a node to its branches. Every row takes exactly one."""

from typing import TYPE_CHECKING

import msgspec

from treeweb.engine.tables.conditions import Condition, Value

# As in `conditions`, numpy is loaded only where there are rows.
if TYPE_CHECKING:
    import numpy as np

    from treeweb.engine.tables.table import Column, Table


class CutSplit(msgspec.Struct, frozen=True, gc=False, tag_field="kind", tag="cuts"):
    """Rising cuts of a number or date: branch i takes `cuts[i-1] <= x < cuts[i]`.

    Blanks take `blank_branch`; one past the last range gives them a branch of their own. With no
    cuts, that parts the filled cells from the blank ones.
    """

    column: str
    cuts: tuple[float, ...]
    blank_branch: int

    @property
    def branch_count(self) -> int:
        return max(len(self.cuts), self.blank_branch) + 1

    def condition(self, branch: int) -> Condition:
        if branch > len(self.cuts):
            return Condition(self.column, values=(), blank=True)
        low = self.cuts[branch - 1] if branch else None
        high = self.cuts[branch] if branch < len(self.cuts) else None
        return Condition(self.column, low, high, blank=branch == self.blank_branch)

    def branches(self, column: Column) -> np.ndarray:
        """The branch of each row."""
        import numpy as np

        # Cuts are few, so a comparison with each is many times faster than a search among them.
        branches = np.zeros(len(column.data), dtype=np.int32)
        for cut in np.array(self.cuts, dtype=np.float64):
            branches += column.data >= cut
        branches[column.is_blank()] = self.blank_branch
        return branches


class GroupSplit(msgspec.Struct, frozen=True, gc=False, tag_field="kind", tag="groups"):
    """A group of values for each branch: labels, or numbers that are treated as labels.

    A value in no group takes `unseen_branch`. A branch for blanks alone has an empty group.
    """

    column: str
    groups: tuple[tuple[Value, ...], ...]
    blank_branch: int
    unseen_branch: int

    @property
    def branch_count(self) -> int:
        return len(self.groups)

    def condition(self, branch: int) -> Condition:
        blank = branch == self.blank_branch
        if branch != self.unseen_branch:
            return Condition(self.column, values=self.groups[branch], blank=blank)
        others = (v for i, group in enumerate(self.groups) if i != branch for v in group)
        return Condition(self.column, excluded=tuple(others), blank=blank)

    def branches(self, column: Column) -> np.ndarray:
        """The branch of each row."""
        import numpy as np

        branch_of = {value: i for i, group in enumerate(self.groups) for value in group}
        if column.kind == "category":
            by_code = [branch_of.get(label, self.unseen_branch) for label in column.labels]
            return np.array([*by_code, self.blank_branch])[column.data]
        levels, codes = np.unique(column.data, return_inverse=True)
        by_level = np.array([branch_of.get(v, self.unseen_branch) for v in levels.tolist()], int)
        return np.where(column.is_blank(), self.blank_branch, by_level[codes])


Split = CutSplit | GroupSplit


def partition(table: Table, split: Split, rows: np.ndarray) -> list[np.ndarray]:
    """The rows of each branch."""
    import numpy as np

    branches = split.branches(table[split.column].take(rows))
    ends = np.bincount(branches, minlength=split.branch_count).cumsum().tolist()
    rows = rows[branches.astype(np.min_scalar_type(split.branch_count)).argsort(kind="stable")]
    return [rows[start:stop] for start, stop in zip([0, *ends], ends, strict=False)]
