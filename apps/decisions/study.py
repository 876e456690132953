"""One view of the sensitivity page: what was asked, and what came of it."""

from dataclasses import dataclass

from django.http import QueryDict

from treeweb.engine.decisions.modelling.fields import stored_number
from treeweb.engine.decisions.modelling.formulas import calculate
from treeweb.engine.decisions.sensitivity.analysis import (
    STEPS,
    Sensitivity,
    Swing,
    one_way,
    tornado,
)
from treeweb.engine.decisions.sensitivity.inputs import all_inputs, model_inputs
from treeweb.engine.decisions.solving.evaluation import Evaluation
from treeweb.engine.errors import InputError
from treeweb.engine.progress import Progress, no_progress, stage

# Node visits that take well under a second. More is left to a job.
QUICK_STEPS = 200_000
SWINGS_KEPT = 40
DEFAULT_SHARE = "20%"


@dataclass(frozen=True)
class Study:
    swings: list[Swing]
    sensitivity: Sensitivity | None
    error: str
    # Inputs that matter less than the `swings` that are kept.
    left_out: int = 0


def asked(query: QueryDict) -> dict[str, str]:
    """A range belongs to the input that it was typed for."""
    question = {name: query.get(name, "").strip() for name in ("input", "low", "high", "share")}
    if query.get("range_of", question["input"]) != question["input"]:
        question |= {"low": "", "high": ""}
    return question


def is_quick(evaluation: Evaluation) -> bool:
    rollbacks = 2 * len(model_inputs(evaluation.figures)) + 10 * STEPS
    return rollbacks * len(evaluation.model.nodes) <= QUICK_STEPS


def study(
    evaluation: Evaluation, question: dict[str, str], progress: Progress = no_progress
) -> Study:
    """With no input chosen, it is the one that matters most."""
    figures, swings = evaluation.figures, []

    def number(typed: str) -> float | None:
        return calculate(stored_number(typed), figures.values) if typed else None

    try:
        share = number((question["share"] or DEFAULT_SHARE).rstrip("% ") + "%") or 0
        if share <= 0:
            raise InputError("Enter a percentage above 0 to vary the inputs by.")
        swings = tornado(figures, share, stage(progress, 0, 0.4))
        inputs = all_inputs(figures)
        # The range of an input of 0 is only a guess, so it does not lead.
        usual = next((swing.varied for swing in swings if swing.varied.base), inputs[0])
        varied = next((found for found in inputs if found.key == question["input"]), usual)
        low, high = number(question["low"]), number(question["high"])
        found, error = one_way(figures, varied, low, high, stage(progress, 0.4, 1)), ""
    except InputError as refusal:
        found, error = None, str(refusal)
    return Study(swings[:SWINGS_KEPT], found, error, len(swings[SWINGS_KEPT:]))
