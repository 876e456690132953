"""Results as sentences, for the pages, the report and the command line alike."""

from collections.abc import Iterable
from typing import NamedTuple

from treeweb.engine.decisions.information.value import Information
from treeweb.engine.decisions.modelling.model import Model
from treeweb.engine.decisions.modelling.naming import (
    amount,
    amounts,
    branch_name,
    chance,
    path_name,
    score_name,
)
from treeweb.engine.decisions.sensitivity.analysis import Flip, Sensitivity
from treeweb.engine.decisions.sensitivity.inputs import Input
from treeweb.engine.decisions.solving.evaluation import Evaluation, Option
from treeweb.engine.i18n import gettext as _
from treeweb.engine.tables.values import listed

_NAMES_SHOWN = 8
_CONDITIONS_SHOWN = 6
_TESTS_SHOWN = 12


class Column(NamedTuple):
    """A column of the table of options. `kind` is "amount", "share" or "ratio"."""

    title: str
    meaning: str
    values: list[float | None]
    kind: str = "amount"

    @property
    def texts(self) -> list[str]:
        known = [value for value in self.values if value is not None]
        shown = map(chance, known) if self.kind == "share" else iter(amounts(known, 3))
        return ["–" if value is None else next(shown) for value in self.values]


def _quoted(names: Iterable[str]) -> str:
    return listed([f"“{name}”" for name in names], _NAMES_SHOWN)


def verdict(evaluation: Evaluation) -> str:
    model = evaluation.model
    best = [branch_name(model, branch) for branch in evaluation.solution.best.get(0, [])]
    if len(best) > 1:
        template = _("It is a tie between %(options)s. %(measure)s: %(value)s.")
    elif best:
        template = _("The best choice is %(options)s. %(measure)s: %(value)s.")
    else:
        template = _("%(measure)s with the best choices: %(value)s.")
    value = amount(evaluation.worth())
    return template % {"options": _quoted(best), "measure": score_name(model), "value": value}


def criterion_sentence(evaluation: Evaluation) -> str:
    figures, is_cost = evaluation.figures, evaluation.model.goal == "cost"
    match evaluation.model.criterion:
        case "utility":
            return _(
                "Options are ranked by the sure amount that is as good as the gamble, with "
                "exponential utility and a risk tolerance of %(tolerance)s."
            ) % {"tolerance": amount(figures.risk_tolerance or 0, 8)}
        case "worst_case":
            return _("Options are ranked by the worst that can happen, however unlikely it is.")
        case "risk_adjusted":
            return (
                _("Strategies are ranked by expected cost + %(weight)s × standard deviation.")
                if is_cost
                else _("Strategies are ranked by expected value − %(weight)s × standard deviation.")
            ) % {"weight": amount(figures.risk_weight or 0, 8)}
    if is_cost:
        return _("Options are ranked by what they cost on average.")
    return _("Options are ranked by what they pay on average.")


def option_columns(evaluation: Evaluation, options: list[Option]) -> list[Column]:
    model = evaluation.model

    def column(title: str, meaning: str, field: str, kind: str = "amount") -> Column:
        return Column(title, meaning, [getattr(option, field) for option in options], kind)

    average = _("The average result, weighted by the probabilities.")
    columns = [column(score_name(model, "expected_value"), average, "expected_value")]
    if evaluation.figures.risk_tolerance:
        sure = _("The sure amount that is as good as this option, given the risk tolerance.")
        columns.append(column(score_name(model, "utility"), sure, "certainty_equivalent"))
    if model.criterion == "risk_adjusted":
        adjusted = _("The average, made worse by the weight of risk times the standard deviation.")
        columns.append(column(score_name(model), adjusted, "score"))
    spread = _("How far results typically lie from the average.")
    relative = _("The standard deviation divided by the size of the average.")
    columns += [
        column(_("Standard deviation"), spread, "std_dev"),
        column(_("Coefficient of variation"), relative, "variation", "ratio"),
    ]
    if model.goal == "gain":
        below_zero = _("The probability that the total is below 0.")
        columns.append(column(_("Chance of loss"), below_zero, "chance_of_loss", "share"))
    return [
        *columns,
        column(_("Worst case"), _("The worst total that can happen."), "worst_case"),
        column(_("Best case"), _("The best total that can happen."), "best_case"),
    ]


def policy(evaluation: Evaluation) -> list[str]:
    """A sentence for each decision on the best path."""
    model, best = evaluation.model, evaluation.solution.best
    conditions: dict[int, tuple[str, ...]] = {0: ()}
    sentences: list[str] = []
    for position in evaluation.lit:
        if position:
            conditions[position] = _conditions(evaluation, position, conditions)
        if position not in best:
            continue
        words = {
            "conditions": _(" and ").join(conditions[position]),
            "options": _quoted(branch_name(model, branch) for branch in best[position]),
        }
        tie = len(best[position]) > 1
        if conditions[position] and tie:
            template = _("If %(conditions)s, choose any of %(options)s: they tie.")
        elif conditions[position]:
            template = _("If %(conditions)s, choose %(options)s.")
        elif tie:
            template = _("Choose any of %(options)s: they tie.")
        else:
            template = _("Then choose %(options)s.") if sentences else _("Choose %(options)s.")
        sentences.append(template % words)
    return sentences


def _conditions(
    evaluation: Evaluation, position: int, known: dict[int, tuple[str, ...]]
) -> tuple[str, ...]:
    """What has happened on the way: outcomes, and choices where the policy left one open."""
    model, parent = evaluation.model, evaluation.model.parents[position]
    if model.kinds[position] == "end" or len(evaluation.solution.best.get(parent, ())) == 1:
        return known[parent]
    node, event = model.nodes[position], model.nodes[parent].name
    words = {"event": event, "branch": branch_name(model, position)}
    if model.kinds[parent] == "decision":
        text = _("you chose “%(branch)s”") % words
    else:
        text = (_("%(event)s is “%(branch)s”") if event else _("“%(branch)s” happens")) % words
    conditions = (*known[parent], f"{text} ({node.note})" if node.note else text)
    return conditions if len(conditions) <= _CONDITIONS_SHOWN else ("…", *conditions[2:])


def information_sentences(information: Information, sign: int) -> list[str]:
    words = {
        "informed": amount(sign * information.informed),
        "uninformed": amount(sign * information.uninformed),
        "tests": amount(information.from_tests),
        "beyond": amount(information.beyond_best),
        "evpi": amount(information.evpi),
    }
    if not information.evpi:
        return [
            _("Perfect information is worth nothing here: it would not change the best choice.")
        ]
    sentences = [
        _(
            "Perfect information is worth %(evpi)s. Knowing every outcome before deciding, the "
            "average result would be %(informed)s instead of %(uninformed)s."
        )
    ]
    if information.from_tests:
        sentences.append(
            _(
                "That compares with deciding blind. The information that the model already offers "
                "earns %(tests)s of it after its cost, so pay at most %(beyond)s for anything "
                "better."
            )
        )
    else:
        sentences.append(_("No forecast or study can be worth more than that on average."))
    return [sentence % words for sentence in sentences]


def test_sentences(information: Information) -> list[str]:
    """A sentence for each of the first tests that the model offers."""
    sentences = []
    for test in information.tests[:_TESTS_SHOWN]:
        if test.net > 0:
            template = _(
                "“%(test)s” is worth %(worth)s and costs %(cost)s, so it gains %(net)s on average."
            )
        elif test.net < 0:
            template = _(
                "“%(test)s” is worth %(worth)s and costs %(cost)s, so it loses %(net)s on average."
            )
        else:
            template = _("“%(test)s” is worth %(worth)s, which is just what it costs.")
        words = {"worth": test.worth, "cost": test.cost, "net": abs(test.net)}
        name = path_name(information.model, test.position)
        sentences.append(template % ({k: amount(v) for k, v in words.items()} | {"test": name}))
    return sentences


def information_assumptions(information: Information, hints: bool = True) -> list[str]:
    """`hints` tell someone who can edit the model how to change what is assumed."""
    shared = [event for event in information.events.linked if len(event.branches) > 1]
    assumptions = []
    if same := [event.name for event in shared]:
        text = _("Each of these is taken as one event wherever it occurs: %(names)s.")
        hint = _("Give its chance nodes different names if they are separate events.")
        assumptions.append(text % {"names": _quoted(dict.fromkeys(same))} + f" {hint}" * hints)
    if varying := [event.name for event in shared if event.varies]:
        assumptions.append(
            _("The probabilities of %(names)s depend on the outcomes that come before them.")
            % {"names": _quoted(dict.fromkeys(varying))}
        )
    if assumptions:
        return [*assumptions, _("All other chance nodes are independent of each other.")]
    hint = _("Give chance nodes the same name and outcomes if they are one event.")
    return [_("Every chance node is taken as a separate, independent event.") + f" {hint}" * hints]


def input_value(varied: Input, value: float, digits: int = 7) -> str:
    return chance(value, digits - 1) if varied.is_chance else amount(value, digits)


def flip_sentence(model: Model, sensitivity: Sensitivity, flip: Flip) -> str:
    # The first branch that differs says it all: the others lie below it or flip with it.
    decisions = {model.parents[branch] for branch in flip.below}
    flipped = decisions & {model.parents[branch] for branch in flip.above}
    below, above = (
        _quoted(path_name(model, b) for b in branches if not flipped or model.parents[b] in flipped)
        for branches in (flip.below, flip.above)
    )
    return _("At %(value)s the best choice flips: %(below)s below it, %(above)s above it.") % {
        "value": input_value(sensitivity.varied, flip.at),
        "below": below,
        "above": above,
    }


def sensitivity_sentences(model: Model, sensitivity: Sensitivity) -> list[str]:
    sentences = [flip_sentence(model, sensitivity, flip) for flip in sensitivity.flips]
    if not sentences:
        ends = (sensitivity.points[0].at, sensitivity.points[-1].at)
        low, high = (input_value(sensitivity.varied, end) for end in ends)
        text = _("The best choice stays the same from %(low)s to %(high)s.")
        sentences.append(text % {"low": low, "high": high})
    if sensitivity.first_choice_only:
        sentences.append(_("Later decisions flip too often to list. Narrow the range to see them."))
    return sentences
