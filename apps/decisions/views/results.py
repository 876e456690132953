"""The Results page, and the parts that it loads after itself."""

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from apps.accounts.requests import SignedInRequest
from apps.decisions.editor_page import faults
from apps.decisions.models import DecisionModel
from treeweb.engine.decisions import wording
from treeweb.engine.decisions.information.value import value_of_information
from treeweb.engine.decisions.modelling.naming import amount, amounts, chance
from treeweb.engine.decisions.sensitivity.analysis import MAX_LINES
from treeweb.engine.decisions.solving.evaluation import evaluate
from treeweb.engine.errors import InputError
from treeweb.engine.exports.decisions import charts

OPTIONS_SHOWN = 50
PAGE_SENTENCES = 50
OUTCOMES_SHOWN = 30


def draft_page(request: SignedInRequest, stored: DecisionModel) -> HttpResponse:
    context = {"stored": stored, "faults": faults(stored.model, stored.problems[:10])}
    return render(request, "decisions/draft.html", context)


@require_safe
def results(request: SignedInRequest, pk: int) -> HttpResponse:
    stored = DecisionModel.objects.get_for(request.user, pk)
    if (evaluation := stored.evaluation) is None:
        return draft_page(request, stored)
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
        "tests": wording.test_sentences(found),
        "sentences": wording.information_sentences(found, figures.sign),
        "assumptions": wording.information_assumptions(found),
        "events": [(*pair, text) for pair, text in zip(events, worths, strict=True)],
        "whole": found.beyond_best,
    }
    return render(request, "decisions/information.html", context)
