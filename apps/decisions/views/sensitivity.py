"""The Sensitivity page."""

from contextlib import suppress
from typing import Any
from urllib.parse import urlencode

import msgspec
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from apps.accounts.requests import SignedInRequest
from apps.decisions.models import DecisionModel
from apps.decisions.study import DEFAULT_SHARE, Study, asked, is_quick, study
from apps.decisions.tasks import run_study
from apps.decisions.views.job_results import job_result
from apps.decisions.views.results import draft_page
from apps.jobs.running import start_job
from treeweb.engine.decisions import wording
from treeweb.engine.decisions.modelling.fields import shown_number, stored_number
from treeweb.engine.decisions.modelling.naming import amounts, score_name
from treeweb.engine.decisions.sensitivity.inputs import all_inputs, has_unlisted_inputs
from treeweb.engine.decisions.solving.evaluation import Evaluation
from treeweb.engine.errors import InputError
from treeweb.engine.exports.decisions import charts
from treeweb.engine.i18n import message


@require_http_methods(["GET", "POST"])
def sensitivity(request: SignedInRequest, pk: int) -> HttpResponse:
    """A small model is studied at once. For a large one the page posts, and a job does it."""
    stored = DecisionModel.objects.get_for(request.user, pk)
    if (evaluation := stored.evaluation) is None:
        return draft_page(request, stored)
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
    share = question["share"] or DEFAULT_SHARE
    context: dict[str, Any] = {
        "stored": stored,
        "question": question | _range_as_shown(question) | {"share": share},
        "chosen": question["input"],
        "inputs": all_inputs(evaluation.figures),
        "has_unlisted": has_unlisted_inputs(evaluation.figures),
        "is_quick": is_quick(evaluation),
        "measure": score_name(stored.model),
    }
    result = job_result(request, stored)
    if context["is_quick"]:
        context |= _shown(evaluation, study(evaluation, question), question)
    elif result.get("revision") == stored.revision:
        context |= _shown(evaluation, msgspec.convert(result["study"], Study), question)
    return render(request, "decisions/sensitivity.html", context)


def _range_as_shown(question: dict[str, str]) -> dict[str, str]:
    with suppress(InputError):
        return {end: shown_number(stored_number(question[end])) for end in ("low", "high")}
    return {}


def _shown(evaluation: Evaluation, found: Study, question: dict[str, str]) -> dict[str, Any]:
    shown: dict[str, Any] = {"is_done": True, "error": found.error}
    if found.swings:
        shown["tornado"] = charts.tornado_chart(evaluation, found.swings)
        shown["left_out"] = found.left_out
        shown["has_zeros"] = any(swing.varied.base == 0 for swing in found.swings)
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
