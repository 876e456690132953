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
from treeweb.engine.profiling.wording import finding_name, kind_name

ROWS_A_PAGE = 50
ORDER_SHOWN = 12
SORTS: dict[str, tuple[Any, Callable[[ColumnProfile], Any]]] = {
    "name": (_("Column"), lambda column: searchable(column.name)),
    "gain": (_("Gain"), lambda column: column.gain),
    "distinct": (_("Values"), lambda column: column.distinct),
    "blanks": (_("Blanks"), lambda column: column.blanks),
    "expected": (_("Expected entropy"), lambda c: c.measures and c.measures.expected_entropy),
    "information": (_("Split information"), lambda c: c.measures and c.measures.split_information),
    "ratio": (_("Gain ratio"), lambda c: c.measures and c.measures.gain_ratio),
    "gini": (_("Gini gain"), lambda c: c.measures and c.measures.gini_gain),
}


@dataclass(frozen=True)
class Row:
    place: int
    column: ColumnProfile
    used: bool
    distinct_valued: bool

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

    def __init__(self, profile: Profile, selection: Selection, query: QueryDict) -> None:
        self.total = len(profile.inputs)
        self.used = len(selection.columns(profile))
        self.limit = profile.distinct_value_limit(self.used)
        self.top_gain = max((c.gain for c in profile.inputs if c.advised), default=0)
        self.search, self.show = query.get("q", "").strip(), query.get("show", "")
        self.sort = query.get("sort", "")
        if self.sort.removeprefix("-") not in SORTS:
            self.sort = ""

        rows = [
            Row(place, column, selection.uses(column), 0 < self.limit < column.distinct)
            for place, column in enumerate(profile.columns)
            if column.name != profile.target and self._matches(column, selection)
        ]
        rows.sort(key=lambda row: (not row.column.advised, -round(row.column.gain, 10)))
        if self.sort:
            key = SORTS[self.sort.removeprefix("-")][1]
            rows.sort(key=lambda row: key(row.column), reverse=self.sort.startswith("-"))
        self.rows = rows
        self.page = Paginator(rows, ROWS_A_PAGE).get_page(query.get("page"))

    @property
    def has_distinct_valued(self) -> bool:
        return any(row.distinct_valued for row in self.rows)

    def _matches(self, column: ColumnProfile, selection: Selection) -> bool:
        if self.show in ("used", "unused") and selection.uses(column) != (self.show == "used"):
            return False
        return has_words(column.name, self.search)

    @property
    def headings(self) -> list[dict[str, str]]:
        """For each sortable heading, its present direction and the `sort` that a click asks for."""
        current = self.sort or "-gain"
        headings = []
        for name, (title, _key) in SORTS.items():
            direction = {name: "ascending", f"-{name}": "descending"}.get(current, "")
            rising_next = direction == "descending" or (not direction and name == "name")
            ask = name if rising_next else f"-{name}"
            headings.append({"name": name, "title": title, "direction": direction, "ask": ask})
        return headings
