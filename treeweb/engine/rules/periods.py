"""Each segment's rate or mean by month or quarter, and in how many periods it held."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from treeweb.engine.errors import InputError
from treeweb.engine.i18n import gettext as _
from treeweb.engine.rules.extraction import rule_numbers, tree_rules
from treeweb.engine.rules.rule import Rule
from treeweb.engine.splits.sample import Sample
from treeweb.engine.splits.totals import Totals, added
from treeweb.engine.tables.values import DAY
from treeweb.engine.trees.prediction import leaf_positions
from treeweb.engine.trees.target import Target
from treeweb.engine.trees.tree import Tree

type Span = Literal["month", "quarter", "year"]
MONTHS: dict[Span, int] = {"month": 1, "quarter": 3, "year": 12}
# Only the latest are shown, of the largest segments.
MOST_PERIODS, MOST_SEGMENTS = 24, 200


class Cell(NamedTuple):
    """`held` is None with too few rows to tell."""

    totals: Totals
    value: float | None
    held: bool | None


@dataclass(frozen=True)
class Trend:
    """A segment, or with no `rule` all rows, in each period."""

    rule: Rule | None
    value: float
    cells: list[Cell]

    @property
    def held(self) -> int:
        return sum(cell.held is True for cell in self.cells)

    @property
    def tested(self) -> int:
        return sum(cell.held is not None for cell in self.cells)


@dataclass(frozen=True, eq=False)
class Periods:
    """`trends` are ranked by their value. `left_out` counts the rows that no period shown has."""

    span: Span
    names: list[str]
    whole: Trend
    trends: list[Trend]
    left_out: int

    def as_json(self) -> dict[str, object]:
        def cells(trend: Trend) -> list[dict[str, object]]:
            return [{"rows": c.totals.rows, "value": c.value, "held": c.held} for c in trend.cells]

        rules = [{"number": t.rule and t.rule.number, "periods": cells(t)} for t in self.trends]
        return {"by": self.span, "periods": self.names, "all": cells(self.whole), "rules": rules}


def date_columns(tree: Tree, sample: Sample) -> list[str]:
    dates = (c for c in sample.table.columns if c.kind == "date" and c.blanks < len(c))
    return [column.name for column in dates if column.name != tree.target.name]


def periods(
    tree: Tree, sample: Sample, target: Target, column: str, span: Span | None = None
) -> Periods:
    """Of the training and set-aside rows. Without a `span`, the shortest that shows them all."""
    rows, dates = np.concatenate([sample.train_rows, sample.aside_rows]), sample.table[column]
    count, rows = len(rows), rows[~dates.is_blank()[rows]]
    if dates.kind != "date" or not len(rows):
        raise InputError("“%(name)s” has no dates to compare by.", name=dates.name)
    days = (dates.data[rows] // DAY).astype(np.int64).astype("datetime64[D]")
    months = days.astype("datetime64[M]").astype(np.int64)
    if span is None:
        seen = np.unique(months)
        fitting = (s for s in MONTHS if len(np.unique(seen // MONTHS[s])) <= MOST_PERIODS)
        span = next(fitting, "year")
    shown = np.unique(months // MONTHS[span])[-MOST_PERIODS:]
    recent = months // MONTHS[span] >= shown[0]
    rows, places = rows[recent], np.searchsorted(shown, months[recent] // MONTHS[span])

    rules = sorted(tree_rules(tree).rules, key=lambda rule: -rule.rows)[:MOST_SEGMENTS]
    place_of, numbers = {rule.number: i for i, rule in enumerate(rules)}, rule_numbers(tree)
    of_node = np.array([place_of.get(numbers.get(n.id, 0), len(rules)) for n in tree.nodes])
    codes = of_node[leaf_positions(tree, sample.table, rows)] * len(shown) + places
    totals = sample.cross_totals(codes, (len(rules) + 1) * len(shown), rows)
    grid = [totals[start : start + len(shown)] for start in range(0, len(totals), len(shown))]
    trends = [_trend(tree, target, rule, own) for rule, own in zip(rules, grid, strict=False)]
    return Periods(
        span,
        [_name(int(period), span) for period in shown],
        _trend(tree, target, None, list(map(added, zip(*grid, strict=True)))),
        sorted((t for t in trends if any(c.totals.rows for c in t.cells)), key=lambda t: -t.value),
        count - len(rows),
    )


def _trend(tree: Tree, target: Target, rule: Rule | None, totals: list[Totals]) -> Trend:
    """A period held if it lies in the range that the other periods together lead one to expect."""
    cells = []
    for i, own in enumerate(totals):
        others = added([Totals(), *totals[:i], *totals[i + 1 :]])
        held = target.held(tree.root.with_totals(others, own))
        cells.append(Cell(own, target.value(own) if own.rows else None, held))
    return Trend(rule, target.value(added(totals)), cells)


def _name(period: int, span: Span) -> str:
    years, month = divmod(period * MONTHS[span], 12)
    if span == "quarter":
        return _("%(year)s Q%(quarter)s") % {"year": 1970 + years, "quarter": month // 3 + 1}
    return f"{1970 + years}-{month + 1:02}" if span == "month" else str(1970 + years)
