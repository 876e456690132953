"""The form in which a user describes a test."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from django.http import QueryDict
from django.utils.translation import gettext as _

from treeweb.engine.decisions.editing.adding_tests import MAX_RESULTS, Subject, Trial
from treeweb.engine.decisions.modelling.fields import stored_name, stored_number
from treeweb.engine.decisions.modelling.naming import branch_name, chance, path_name


class Row(NamedTuple):
    """An outcome, its probability now, and the name and text of a field for each result."""

    outcome: str
    prior: str
    cells: list[tuple[str, str]]


@dataclass
class TrialForm:
    """Keeps what was typed. A column left wholly empty is no result."""

    subject: Subject
    data: QueryDict

    @property
    def name(self) -> str:
        return self.data.get("name", _("Test"))

    @property
    def cost(self) -> str:
        return self.data.get("cost", "")

    @cached_property
    def results(self) -> list[str]:
        names = self.data.getlist("result") or [_("Positive"), _("Negative")]
        return [*names, *[""] * ("more" in self.data)][:MAX_RESULTS]

    @cached_property
    def rows(self) -> list[Row]:
        figures, rows = self.subject.figures, []
        for outcome in self.subject.outcomes:
            node_id = figures.model.nodes[outcome].id
            fields = (f"rate-{node_id}-{column}" for column in range(len(self.results)))
            cells = [(field, self.data.get(field, "")) for field in fields]
            name, prior = branch_name(figures.model, outcome), figures.probabilities[outcome]
            rows.append(Row(name, chance(prior), cells))
        return rows

    @property
    def has_room(self) -> bool:
        return len(self.results) < MAX_RESULTS

    @property
    def tested(self) -> str:
        return self.subject.event.name or path_name(
            self.subject.figures.model, self.subject.position
        )

    @property
    def options(self) -> list[str]:
        return [branch_name(self.subject.figures.model, option) for option in self.subject.options]

    def trial(self) -> Trial:
        rates = [[stored_number(text) for _field, text in row.cells] for row in self.rows]
        results = list(map(stored_name, self.results))
        used = [i for i, result in enumerate(results) if result or any(row[i] for row in rates)]
        return Trial(
            stored_name(self.name, 100),
            stored_number(self.cost),
            [results[i] for i in used],
            [[row[i] for i in used] for row in rates],
        )
