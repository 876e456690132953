"""Profit that depends on a column, such as each customer's own bill."""

import math
import re
from collections.abc import Sequence

import numpy as np

from treeweb.engine.decisions.modelling.fields import stored_number
from treeweb.engine.decisions.modelling.formulas import calculate, names_in
from treeweb.engine.errors import InputError
from treeweb.engine.splits.totals import Totals
from treeweb.engine.tables.values import spelling_key
from treeweb.engine.trees.tree import Tree


def class_amounts(tree: Tree, totals: Totals, column: str) -> np.ndarray:
    """The total of one of the tree's amounts in each class. A blank counts as the average."""
    target, place = tree.class_target, tree.settings.amount_columns.index(column)
    if not totals.rows:
        return np.zeros(len(tree.classes))
    sums, filled = map(np.array, target.amount_sums(totals, place))
    average = target.amounts(tree.root)[place].average or 0.0
    return sums + (np.array(totals.sums) - filled) * average


def linear_payoff(typed: str, columns: Sequence[str]) -> tuple[float, dict[str, float]]:
    """From "30% * bill - 10" to its constant and its margin on each column that it uses.

    A name may stand in square brackets, and must if it holds a sign. A segment knows only its
    totals, so a payoff that is not linear in the columns is refused.
    """
    by_key = {spelling_key(column): column for column in columns}

    def stand_in(found: re.Match[str]) -> str:
        if (column := by_key.get(spelling_key(found[1].strip()))) is None:
            raise InputError("“%(name)s” is no column that a payoff can use.", name=found[1])
        name = f"column №{columns.index(column)}"
        by_key[spelling_key(name)] = column
        return name

    text = stored_number(re.sub(r"\[([^]]*)\]", stand_in, typed))
    used = sorted(names_in(text) & by_key.keys())
    if not used:
        return calculate(text, {}), {}

    def at(point: np.ndarray) -> float:
        return calculate(text, dict(zip(used, point.tolist(), strict=True)))

    refusal = InputError(
        "“%(text)s” cannot be totalled. Multiply each column by a number only, as in "
        "30%% * [%(name)s] - 10.",
        text=typed,
        name=by_key[used[0]],
    )
    # Far from 1, so that a large constant does not swallow a small margin.
    step, probe = 2.0**20, np.sqrt(np.arange(len(used)) + 2) * 1e6
    at(probe)  # An unknown name is the first thing to report.
    try:
        constant = at(np.zeros(len(used)))
        slopes = np.array([(at(point) - constant) / step for point in step * np.eye(len(used))])
    except InputError as error:
        raise refusal from error
    tolerance = 1e-9 * (abs(constant) + np.abs(slopes) @ probe)
    if not math.isclose(at(probe), constant + slopes @ probe, abs_tol=tolerance):
        raise refusal
    margins = dict.fromkeys((by_key[key] for key in used), 0.0)
    for key, slope in zip(used, slopes.tolist(), strict=True):
        margins[by_key[key]] += float(f"{slope:.12g}")
    return constant, margins
