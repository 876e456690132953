"""What the editor's templates draw."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _

from apps.decisions.editor_state import EditorState
from apps.decisions.models import DecisionModel
from treeweb.engine.decisions import wording
from treeweb.engine.decisions.editing.adding_tests import can_be_tested
from treeweb.engine.decisions.modelling.fields import shown_number
from treeweb.engine.decisions.modelling.figures import Problem
from treeweb.engine.decisions.modelling.formulas import is_number
from treeweb.engine.decisions.modelling.model import MAX_FORMULA, MAX_NAME, Model, NamedValue
from treeweb.engine.decisions.modelling.naming import (
    amount,
    branch_name,
    chance,
    kind_name,
    path_name,
    payoff_name,
    place,
    score_name,
)
from treeweb.engine.decisions.modelling.outline import outline, window
from treeweb.engine.exports.decisions.picture import draw_model
from treeweb.engine.tables.values import spelling_key

PAGE_BRANCHES = 40
PROBLEMS_SHOWN = 3
SMALL_MODEL = 20
# In ends: a model that is drawn whole, and how much of a larger one is unfolded at first.
WHOLE, AT_FIRST = 40, 14
# A field grows to this many letters. A longer text is also written out below it.
WIDEST_FIELD = 24


class Field(NamedTuple):
    """An input that saves itself. `result` is what a formula in it comes to."""

    action: str
    target: str
    name: str
    text: str
    error: str = ""
    result: str = ""
    limit: int = MAX_FORMULA

    @property
    def id(self) -> str:
        return "-".join(filter(None, (self.action, self.name, self.target)))

    @property
    def letters(self) -> int:
        return WIDEST_FIELD // 2 if self.is_long else len(self.text)

    @property
    def is_long(self) -> bool:
        return len(self.text) > WIDEST_FIELD

    @property
    def has_remark(self) -> bool:
        return self.is_long or bool(self.error)


class Fault(NamedTuple):
    place: str
    text: str
    node: str
    is_value: bool


def faults(model: Model, problems: list[Problem]) -> list[Fault]:
    return [
        Fault(
            place(model, problem),
            str(problem.message),
            "" if problem.node is None else str(model.nodes[problem.node].id),
            problem.value is not None,
        )
        for problem in problems
    ]


@dataclass
class EditorPage:
    stored: DecisionModel
    state: EditorState

    def __post_init__(self) -> None:
        self.model, self.evaluation = self.stored.model, self.stored.evaluation
        self.position = self.model.positions[self.state.node]
        self._errors = {
            (problem.field, problem.node, problem.value): str(problem.message)
            for problem in self.stored.problems
        }

    def picture(self) -> SafeString:
        positions = self.model.positions
        shown = outline(
            self.model,
            self.position,
            folded={positions[node_id] for node_id in self.state.folded},
            opened={positions[node_id] for node_id in {*self.state.opened, self.state.node}},
            max_ends=WHOLE if self.model.kinds.count("end") <= WHOLE else AT_FIRST,
            max_branches=PAGE_BRANCHES,
        )
        return mark_safe(draw_model(shown, self.evaluation, self.stored.problems).svg)

    def view(self) -> str:
        """The canvas fits the picture anew when this changes: at each step while it is small."""
        return str(min(len(self.model.nodes), SMALL_MODEL))

    def verdict(self) -> str:
        return wording.verdict(self.evaluation) if self.evaluation else ""

    def faults(self) -> list[Fault]:
        return faults(self.model, self.stored.problems[:PROBLEMS_SHOWN])

    def more_faults(self) -> int:
        return max(0, len(self.stored.problems) - PROBLEMS_SHOWN)

    def payoff_name(self) -> str:
        return payoff_name(self.model)

    def score_name(self) -> str:
        return score_name(self.model)

    def criteria(self) -> list[tuple[str, str]]:
        return [
            ("expected_value", _("Average result (expected value)")),
            ("utility", _("Risk tolerance (utility)")),
            ("worst_case", _("Best worst case")),
            ("risk_adjusted", _("Risk-adjusted value")),
        ]

    def settings(self) -> dict[str, Field]:
        typed = {"risk_tolerance": self.model.risk_tolerance, "risk_weight": self.model.risk_weight}
        return {
            name: Field("setting", "", name, shown_number(text), self._error(name))
            for name, text in typed.items()
        }

    @cached_property
    def node(self) -> dict[str, Any]:
        model, position = self.model, self.position
        return self._branch(position) | {
            "path": path_name(model, position),
            "parent": str(model.nodes[position].parent) if position else "",
            "parent_name": branch_name(model, model.parents[position]) if position else "",
            "error": self._error("branches", position),
            "can_be_tested": can_be_tested(model, position),
            "name": self._text_field(position, "name"),
            "note": self._text_field(position, "note"),
        }

    def kinds(self) -> list[tuple[str, str]]:
        kinds = [("decision", kind_name("decision")), ("chance", kind_name("chance"))]
        return [*kinds, ("end", kind_name("end"))] if self.position else kinds

    def copied(self) -> dict[str, str] | None:
        if self.state.copied is None:
            return None
        position = self.model.positions[self.state.copied]
        return {"id": str(self.state.copied), "path": path_name(self.model, position)}

    def event_names(self) -> list[str]:
        names = dict.fromkeys(node.name for node in self.model.nodes if node.kind == "chance")
        return list(filter(None, names))[:50]

    @cached_property
    def branches(self) -> dict[str, Any]:
        children = self.model.children[self.position]
        wanted = None if self.state.branch is None else self.model.positions[self.state.branch]
        shown = window(children, wanted, PAGE_BRANCHES)
        start = children.index(shown[0]) if shown else 0
        end = start + len(shown)
        return {
            "rows": [self._branch(position) for position in shown],
            "first": start + 1,
            "last": end,
            "total": len(children),
            "previous": str(self.model.nodes[children[start - 1]].id) if start else "",
            "next": str(self.model.nodes[children[end]].id) if end < len(children) else "",
        }

    def values(self) -> list[dict[str, Any]]:
        """The last row is blank, for the next value."""
        rows = []
        for index, named in enumerate([*self.model.values, NamedValue("", "")]):
            value_id = str(self.model.value_ids[index])
            row: dict[str, Any] = {"id": value_id, "number": index + 1}
            for name in ("name", "value", "low", "high"):
                text = named.name if name == "name" else shown_number(getattr(named, name))
                row[name] = Field("value", value_id, name, text, self._error(name, value=index))
            if self.evaluation and named.value and not is_number(named.value.lstrip("-")):
                result = amount(self.evaluation.figures.values[spelling_key(named.name)], 7)
                row["value"] = row["value"]._replace(result=result)
            rows.append(row | {"fields": [row[name] for name in ("name", "value", "low", "high")]})
        return rows

    def _error(self, field: str, node: int | None = None, value: int | None = None) -> str:
        return self._errors.get((field, node, value), "")

    def _text_field(self, position: int, name: str) -> Field:
        node = self.model.nodes[position]
        return Field("set", str(node.id), name, getattr(node, name), limit=MAX_NAME)

    def _number_field(self, position: int, name: str, result: str) -> Field:
        node = self.model.nodes[position]
        text = getattr(node, name)
        is_plain = not text or is_number(text.removeprefix("-"))
        error = self._error(name, position)
        return Field(
            "set", str(node.id), name, shown_number(text), error, "" if is_plain else result
        )

    def _branch(self, position: int) -> dict[str, Any]:
        model, evaluation, parent = self.model, self.evaluation, self.model.parents[position]
        probability = payoff = worth = ""
        if evaluation:
            figures = evaluation.figures
            probability = chance(figures.probabilities[position])
            payoff = amount(figures.sign * figures.gains[position])
            worth = amount(evaluation.worth(position))
        row: dict[str, Any] = {
            "id": str(model.nodes[position].id),
            "title": branch_name(model, position),
            "kind": model.kinds[position],
            "kind_name": kind_name(model.kinds[position]),
            "is_outcome": position > 0 and model.kinds[parent] == "chance",
            "worth": worth,
            "label": self._text_field(position, "label"),
            "probability": self._number_field(position, "probability", probability),
            "payoff": self._number_field(position, "payoff", payoff),
        }
        return row | {
            "fields": [row["label"], *[row["probability"]] * row["is_outcome"], row["payoff"]]
        }
