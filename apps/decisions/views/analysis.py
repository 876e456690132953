"""The pages that read a model: results and sensitivity."""

from typing import Any
from urllib.parse import urlencode

import msgspec
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from apps.accounts.requests import SignedInRequest
from apps.decisions.editor_page import faults
from apps.decisions.models import DecisionModel
from apps.decisions.study import DEFAULT_SHARE, Study, asked, is_quick, study
from apps.decisions.tasks import run_study
from apps.decisions.views.job_results import job_result
from apps.jobs.running import start_job
from treeweb.engine.decisions import wording
from treeweb.engine.decisions.evaluation import Evaluation, evaluate
from treeweb.engine.decisions.information import value_of_information
from treeweb.engine.decisions.inputs import all_inputs, has_unlisted_inputs
from treeweb.engine.decisions.naming import amount, amounts, chance
from treeweb.engine.decisions.sensitivity import MAX_LINES
from treeweb.engine.errors import InputError
from treeweb.engine.exports import decision_charts as charts
from treeweb.engine.i18n import message

OPTIONS_SHOWN = 50
PAGE_SENTENCES = 50
OUTCOMES_SHOWN = 30


def _draft(request: SignedInRequest, stored: DecisionModel) -> HttpResponse:
    context = {"stored": stored, "faults": faults(stored.model, stored.problems[:10])}
    return render(request, "decisions/draft.html", context)


@require_safe
def results(request: SignedInRequest, pk: int) -> HttpResponse:
    stored = DecisionModel.objects.get_for(request.user, pk)
    if (evaluation := stored.evaluation) is None:
        return _draft(request, stored)
    options = evaluation.leading_options(OPTIONS_SHOWN)
    columns = wording.option_columns(evaluation, options)
    sentences = Paginator(wording.policy(evaluation), PAGE_SENTENCES)
    context = {
        "stored": stored,
        "verdict": wording.verdict(evaluation),
        "criterion": wording.criterion_sentence(evaluation),
        "columns": columns,
        "rows": [
            (option, [(column, text) for column, text in zip(columns, texts, strict=True)])
            for option, *texts in zip(options, *(column.texts for column in columns), strict=True)
        ],
        "option_count": len(evaluation.options),
        "page": sentences.get_page(request.GET.get("page")),
    }
    return render(request, "decisions/results.html", context)


@require_safe
def risk(request: SignedInRequest, pk: int) -> HttpResponse:
    stored = DecisionModel.objects.get_for(request.user, pk)
    evaluation = stored.evaluation or evaluate(stored.model)
    options = evaluation.leading_options(MAX_LINES)
    context = {
        "plain": charts.profile_chart(stored.model, options),
        "cumulative": charts.cumulative_chart(stored.model, options),
        "profiles": [
            (option, [(amount(total), chance(p)) for total, p in option.profile[:OUTCOMES_SHOWN]])
            for option in options
        ],
        "option_count": len(evaluation.options),
    }
    return render(request, "decisions/risk.html", context)


@require_safe
def information(request: SignedInRequest, pk: int) -> HttpResponse:
    stored = DecisionModel.objects.get_for(request.user, pk)
    figures = (stored.evaluation or evaluate(stored.model)).figures
    try:
        found = value_of_information(figures)
    except InputError as error:
        return render(request, "decisions/information.html", {"error": str(error)})
    events = found.by_event[: charts.MAX_BARS]
    worths = amounts([worth for _name, worth in events], 3)
    context = {
        "stored": stored,
        "sentences": wording.information_sentences(found, figures.sign),
        "assumptions": wording.information_assumptions(found),
        "events": [(*pair, text) for pair, text in zip(events, worths, strict=True)],
        "whole": found.beyond_best,
    }
    return render(request, "decisions/information.html", context)


@require_http_methods(["GET", "POST"])
def sensitivity(request: SignedInRequest, pk: int) -> HttpResponse:
    """A small model is studied at once. For a large one the page posts, and a job does it."""
    stored = DecisionModel.objects.get_for(request.user, pk)
    if (evaluation := stored.evaluation) is None:
        return _draft(request, stored)
    question = asked(request.POST if request.method == "POST" else request.GET)
    if request.method == "POST":
        title = message("Varying the numbers of “%(name)s”", name=stored.name)
        return redirect(
            start_job(
                run_study,
                request.user,
                title,
                back_url=request.path,
                about=stored,
                pk=pk,
                question=question,
            )
        )
    context: dict[str, Any] = {
        "stored": stored,
        "question": question | {"share": question["share"] or DEFAULT_SHARE},
        "chosen": question["input"],
        "inputs": all_inputs(evaluation.figures),
        "has_unlisted": has_unlisted_inputs(evaluation.figures),
        "is_quick": is_quick(evaluation),
        "measure": wording.score_name(stored.model),
    }
    result = job_result(request, stored)
    if context["is_quick"]:
        context |= _shown(evaluation, study(evaluation, question), question)
    elif result.get("revision") == stored.revision:
        context |= _shown(evaluation, msgspec.convert(result["study"], Study), question)
    return render(request, "decisions/sensitivity.html", context)


def _shown(evaluation: Evaluation, found: Study, question: dict[str, str]) -> dict[str, Any]:
    shown: dict[str, Any] = {"is_done": True, "error": found.error}
    if found.swings:
        shown["tornado"] = charts.tornado_chart(evaluation, found.swings)
        shown["widest"] = found.swings[0].size
        scores = iter(amounts([end.score for s in found.swings for end in (s.low, s.high)], 2))
        sizes = amounts([swing.size for swing in found.swings], 1)
        shown["swings"] = [
            {
                "swing": swing,
                "query": urlencode({"input": swing.varied.key, "share": question["share"]}),
                "ends": [
                    wording.input_value(swing.varied, p.at, 4) for p in (swing.low, swing.high)
                ],
                "scores": [next(scores), next(scores)],
                "size": size,
            }
            for swing, size in zip(found.swings, sizes, strict=True)
        ]
    if one_way := found.sensitivity:
        varied, ends = one_way.varied, (one_way.points[0].at, one_way.points[-1].at)
        shown |= {
            "chosen": varied.key,
            "now": "" if varied.base is None else wording.input_value(varied, varied.base),
            "range": [wording.input_value(varied, end) for end in ends],
            "chart": charts.sensitivity_chart(evaluation.model, one_way),
            "sentences": wording.sensitivity_sentences(evaluation.model, one_way),
        }
    return shown
