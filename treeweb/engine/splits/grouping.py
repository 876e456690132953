"""Rows that belong to one person or firm, and how much less they tell than independent rows."""

import math

import numpy as np

from treeweb.engine.tables.table import Column

_SAME_THROUGHOUT = 0.9


def group_numbers(column: Column) -> np.ndarray:
    """Each row's group, from 0. A row with a blank is a group of its own."""
    blank = column.is_blank()
    values, filled = np.unique(column.data[~blank], return_inverse=True)
    groups = len(values) + np.cumsum(blank) - 1
    groups[~blank] = filled
    return groups


def _pairs(codes: np.ndarray) -> float:
    sizes = np.unique(codes, return_counts=True)[1].astype(float)
    return float(sizes @ (sizes - 1))


def intraclass_correlation(groups: np.ndarray, values: np.ndarray) -> float:
    """1 if the rows of a group always have one value, 0 if no more often than any two rows."""
    codes = np.unique(values, return_inverse=True)[1]
    pairs = _pairs(groups)
    if not pairs or not codes.any():
        return 0.0
    by_chance = _pairs(codes) / (len(codes) * (len(codes) - 1.0))
    alike = _pairs(groups * (codes.max() + 1) + codes) / pairs
    return max((alike - by_chance) / (1 - by_chance), 0.0)


def design_effect(groups: np.ndarray, *columns: np.ndarray) -> float:
    """How many of these rows tell as much as one independent row.

    Kish's for the shares of one column's values, Moulton's for the link between two columns.
    """
    alike = math.prod(intraclass_correlation(groups, values) for values in columns)
    return 1 + _pairs(groups) / len(groups) * alike


def is_attribute(column: Column, groups: np.ndarray) -> bool:
    """Whether the column describes the group and not the row, as a patient's height does."""
    filled = ~column.is_blank()
    return intraclass_correlation(groups[filled], column.data[filled]) >= _SAME_THROUGHOUT
