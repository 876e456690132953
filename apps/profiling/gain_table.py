"""The page of the gain table that the address asks for."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.core.paginator import Paginator
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from apps.profiling.choices import Selection
from treeweb.engine.profiling.headers import has_words, searchable
from treeweb.engine.profiling.profile import ColumnProfile, Profile
from treeweb.engine.profiling.wording import finding_name, kind_name, strength_name

ROWS_A_PAGE = 50
ORDER_SHOWN = 12
type Sorts = dict[str, tuple[Any, Callable[[ColumnProfile], Any]]]
MAIN: Sorts = {
    "name": (_("Column"), lambda column: searchable(column.name)),
    "gain": (_("How much it tells"), lambda column: column.gain),
    "distinct": (_("Values"), lambda column: column.distinct),
    "blanks": (_("Blanks"), lambda column: column.blanks),
}
MORE_FOR_CLASSES: Sorts = {
    "expected": (_("Expected entropy"), lambda c: c.measures and c.measures.expected_entropy),
    "information": (_("Split information"), lambda c: c.measures and c.measures.split_information),
    "ratio": (_("Gain ratio"), lambda c: c.measures and c.measures.gain_ratio),
    "gini": (_("Gini gain"), lambda c: c.measures and c.measures.gini_gain),
}
MORE_FOR_A_NUMBER: Sorts = {
    "between": (_("Between groups"), lambda c: c.variance and c.variance.between),
    "luck": (_("By luck"), lambda c: c.variance and c.variance.by_luck),
    "left": (_("Spread left"), lambda c: c.variance and c.variance.spread_left),
}


@dataclass(frozen=True)
class Row:
    place: int
    column: ColumnProfile
    used: bool
    distinct_valued: bool
    profile: Profile

    @property
    def strength(self) -> str:
        return strength_name(self.profile.share_told(self.column), self.column.within_chance)

    @property
    def spread_left(self) -> str:
        unit, variance = self.profile.unit, self.column.variance
        return unit.distance_text(variance.spread_left) if unit and variance else ""

    @property
    def kind(self) -> str:
        return kind_name(self.column.kind)

    @property
    def finding(self) -> str:
        return finding_name(self.column.advice.finding) if self.column.advice else ""

    @property
    def order_text(self) -> str:
        order = self.column.order
        return ", ".join(order if len(order) <= ORDER_SHOWN else (*order[:6], "…", *order[-3:]))


class GainTable:
    """Reads `q`, `show`, `sort` and `page`. With no `sort`, columns advised against come last."""

    def __init__(
        self, profile: Profile, selection: Selection, query: QueryDict, all_figures: bool = False
    ) -> None:
        more = MORE_FOR_A_NUMBER if profile.unit else MORE_FOR_CLASSES
        sorts, self.all_figures = MAIN | more, all_figures
        self.shown = sorts if all_figures else MAIN
        self.total = len(profile.inputs)
        self.used = len(selection.columns(profile))
        self.limit = profile.distinct_value_limit(self.used)
        self.top_gain = max((c.gain for c in profile.inputs if c.advised), default=0)
        self.search, self.show = query.get("q", "").strip(), query.get("show", "")
        self.sort = query.get("sort", "")
        if self.sort.removeprefix("-") not in sorts:
            self.sort = ""

        rows = [
            Row(place, column, selection.uses(column), 0 < self.limit < column.distinct, profile)
            for place, column in enumerate(profile.columns)
            if column.name not in (profile.target, *profile.reserved)
            and self._matches(column, selection)
        ]
        rows.sort(key=lambda row: (not row.column.advised, -round(row.column.gain, 10)))
        if self.sort:
            key = sorts[self.sort.removeprefix("-")][1]
            rows.sort(key=lambda row: key(row.column), reverse=self.sort.startswith("-"))
        self.rows = rows
        self.page = Paginator(rows, ROWS_A_PAGE).get_page(query.get("page"))

    @property
    def has_distinct_valued(self) -> bool:
        return any(row.distinct_valued for row in self.rows)

    @property
    def has_lucky(self) -> bool:
        return any(row.column.gain and row.column.within_chance for row in self.rows)

    def _matches(self, column: ColumnProfile, selection: Selection) -> bool:
        if self.show in ("used", "unused") and selection.uses(column) != (self.show == "used"):
            return False
        return has_words(column.name, self.search)

    @property
    def headings(self) -> list[dict[str, str]]:
        """For each sortable heading, its present direction and the `sort` that a click asks for."""
        current = self.sort or "-gain"
        headings = []
        for name, (title, _key) in self.shown.items():
            direction = {name: "ascending", f"-{name}": "descending"}.get(current, "")
            rising_next = direction == "descending" or (not direction and name == "name")
            ask = name if rising_next else f"-{name}"
            headings.append({"name": name, "title": title, "direction": direction, "ask": ask})
        return headings
