"""The column, if any, that says which rows belong to one person or firm.

A tree can recognise a person by age and height alone. So a test is too flattering if a person
has both training and test rows, whether or not the identifier is an input.
"""

import numpy as np

from treeweb.engine.profiling.headers import header_hint, identifies_individuals, only_names_people
from treeweb.engine.profiling.identifiers import (
    FEWEST_PEOPLE,
    FEWEST_VALUES,
    are_numbered,
    is_identifier,
)
from treeweb.engine.splits.grouping import group_numbers, is_attribute
from treeweb.engine.tables.table import Column, Table

# Fewer repeated rows than this share are slips of entry, and cannot flatter a test.
_REPEATED = 0.02
_MOSTLY_REPEATED = 0.4
_SCREENED_ROWS = (400, 20_000)


def find_group(table: Table, target: str) -> str | None:
    """If several columns qualify, such as customer and order, the one with the largest groups."""
    outcome = table[target]
    columns = [c for c in table.columns if c is not outcome and c.kind != "date" and not c.ordered]
    found = [column for column in columns if _is_headed_as_individuals(column)] or [
        column for column in columns if _behaves_as_individuals(column, outcome, table)
    ]
    return min(found, key=lambda column: column.distinct).name if found else None


def _repeats(column: Column, share: float = _REPEATED) -> bool:
    """Whether that share of the rows repeat a value. The commonest may mean "unknown"."""
    sizes = np.unique(column.data[~column.is_blank()], return_counts=True)[1]
    again = np.sort(sizes)[:-1] - 1
    several = int(np.count_nonzero(again)) >= FEWEST_VALUES - 1
    return several and int(again.sum()) >= share * len(column)


def _is_headed_as_individuals(column: Column) -> bool:
    if not identifies_individuals(column.name):
        return False
    if only_names_people(column.name):
        says_so = header_hint(column.name) == "identifier"
        return _repeats(column) and (says_so or is_identifier(column))
    # A few people may share a ticket or a phone, and still each be a case.
    return _repeats(column, _MOSTLY_REPEATED) and is_identifier(column)


def _behaves_as_individuals(column: Column, outcome: Column, table: Table) -> bool:
    """Whether each code has one outcome and its own attributes, so that its rows are one case.

    A town or a product sways the outcome of its rows, but does not fix it.
    """
    if not _looks_issued(column):
        return False
    for rows in map(slice, _SCREENED_ROWS):
        if _often_changes_within(column.take(rows), outcome.take(rows)):
            return False
    if column.distinct < FEWEST_PEOPLE or not _repeats(column):
        return False
    groups = group_numbers(column)
    if not is_attribute(outcome, groups) or _is_a_deciding_amount(column, outcome):
        return False
    others = (other for other in table.columns if other is not column and other is not outcome)
    attributes = [other for other in others if is_attribute(other, groups)]
    return len(attributes) >= 2 and any(other.kind != "category" for other in attributes)


def _looks_issued(column: Column) -> bool:
    """By its header, as codes with digits, or as whole numbers counted from 1."""
    hint = header_hint(column.name)
    if column.kind == "category":
        many = len(column.labels) >= FEWEST_PEOPLE
        return many and (hint in ("identifier", "record", "person") or are_numbered(column.labels))
    first = column.data[: _SCREENED_ROWS[0]]
    if hint == "measure" or (first % 1 > 0).any():
        return False
    return hint in ("identifier", "record") or bool((first == 1).any() and not (first < 0).any())


def _is_a_deciding_amount(column: Column, outcome: Column) -> bool:
    """A number without a telling header, whose neighbouring values have the same outcome."""
    if column.kind == "category" or header_hint(column.name):
        return False
    by_value = outcome.data[np.unique(column.data, return_index=True)[1]]
    return int(np.count_nonzero(np.diff(by_value))) < 0.15 * len(by_value)


def _often_changes_within(column: Column, outcome: Column) -> bool:
    """A quick way to rule out most columns: rows that share a value often differ in outcome."""
    known = np.flatnonzero(~column.is_blank() & ~outcome.is_blank())
    order = known[np.argsort(column.data[known], kind="stable")]
    same = np.diff(column.data[order]) == 0
    changes = np.diff(outcome.data[order])[same] != 0
    return bool(changes.sum() > 0.1 * len(changes))
