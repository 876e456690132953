"""The preparation steps, as the profile pages list them."""

from dataclasses import dataclass

from apps.profiling.forms.steps import editing_form
from apps.profiling.workspace import Workspace
from treeweb.engine.errors import InputError
from treeweb.engine.rules.step_wording import describe_step
from treeweb.engine.tables.steps import AddFormula, Step, step_columns


@dataclass(frozen=True)
class StepLine:
    sentence: str
    fault: InputError | None
    editable: bool


def step_sentence(work: Workspace, step: Step) -> str:
    for column in work.version.columns:
        if column.name in step_columns(step):
            return describe_step(step, column.kind, has_blanks=column.blanks > 0)
    made = {s.name: s.compiled().kind for s in work.choices.steps if isinstance(s, AddFormula)}
    return describe_step(step, made.get(step_columns(step)[0], "category"))


def step_lines(work: Workspace) -> list[StepLine]:
    return [
        StepLine(
            step_sentence(work, step),
            work.faults.get(place),
            place not in work.faults
            or isinstance(step, AddFormula)
            or editing_form(step, work.table_before(place)) is not None,
        )
        for place, step in enumerate(work.choices.steps)
    ]
