"""A split: the way from a node to its branches. Every row takes exactly one."""

import msgspec

from treeweb.engine.tables.conditions import Condition, Value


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


Split = CutSplit | GroupSplit
