"""The Quality page, and the charts that it loads after itself."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST

from apps.accounts.requests import SignedInRequest
from apps.quality.confusion import confusion_context
from apps.quality.forms import MOST_RULES, SizeForm
from apps.quality.sources import awaits_test, chosen_source, sources_of
from apps.quality.tasks import running_cross_validation, start_cross_validation
from apps.trees.models import StoredTree
from apps.trees.remedy import remedy_for
from treeweb.engine.exports.charts.quality import (
    gains_chart,
    lift_chart,
    predicted_chart,
    promise_chart,
    roc_chart,
    size_chart,
)
from treeweb.engine.rules.extraction import rule_count, tree_rules
from treeweb.engine.rules.summary import size_title
from treeweb.engine.rules.targeting import targeting
from treeweb.engine.rules.wording import Wording
from treeweb.engine.trees.quality import number_wording, wording
from treeweb.engine.trees.quality.cross_validation import FEWEST_ROWS
from treeweb.engine.trees.quality.evaluation import Evaluation, column_importance
from treeweb.engine.trees.quality.number_evaluation import NumberEvaluation
from treeweb.engine.trees.quality.ranking import (
    TOP_SHARE,
    Ranking,
    class_of_interest,
    number_curve,
    outcome_ranking,
    rank,
)
from treeweb.engine.trees.tree import Tree
from treeweb.web.queries import chosen_index

COLUMNS_LISTED = 15


@require_GET
def report(request: SignedInRequest, pk: int) -> HttpResponse:
    return report_page(request, StoredTree.objects.get_for(request.user, pk), SizeForm())


def report_page(request: SignedInRequest, stored: StoredTree, size_form: SizeForm) -> HttpResponse:
    tree, wanted = stored.tree, request.GET.get("on", "")
    sources = sources_of(request.user, stored, wanted)
    source = chosen_source(sources, wanted)
    evaluation = source.evaluate()
    has_rows = stored.rows_visible_to(request.user)
    can_validate = (
        has_rows
        and not tree.hand_edited
        and tree.target.cases(tree.root.train) >= FEWEST_ROWS
        and all(each.key != "cross-validation" for each in sources)
    )
    importance = list(column_importance(tree).items())
    context: dict[str, Any] = {
        "stored": stored,
        "tree": tree,
        "sources": sources,
        "source": source,
        "evaluation": evaluation,
        "source_sentence": wording.source_sentence(evaluation),
        "importance_sentence": wording.importance_sentence(tree),
        "rule_count": rule_count(tree),
        "has_rows": has_rows,
        "cells_open": has_rows or source.file is not None,
        "can_validate": can_validate,
        "validate_unasked": has_rows and len(sources) == 1 and awaits_test(stored),
        "job": running_cross_validation(request.user, stored) if can_validate else None,
        "importance": importance[:COLUMNS_LISTED],
        "more_columns": len(importance[COLUMNS_LISTED:]),
        "size_form": size_form,
        "sizes": [point for point in tree.size_curve if point.rules <= MOST_RULES],
    }
    if isinstance(evaluation, NumberEvaluation):
        context["errors"] = _errors(evaluation)
    else:
        context |= _about_classes(tree, evaluation)
        context["chosen_class"] = chosen_index(request.GET, "class", evaluation.classes)
    status = 422 if size_form.errors else 200
    return render(request, "quality/report.html", context, status=status)


def _errors(evaluation: NumberEvaluation) -> dict[str, Any]:
    curve = number_curve(evaluation)
    return {
        "tree": evaluation.distance_text(evaluation.typical_error),
        "baseline": evaluation.distance_text(evaluation.baseline_error),
        "larger": max(evaluation.typical_error, evaluation.baseline_error),
        "sentence": number_wording.error_sentence(evaluation),
        "r2": number_wording.r2_sentence(evaluation),
        "bias": number_wording.bias_sentence(evaluation),
        "spread": number_wording.spread_sentence(evaluation, curve),
        "promise": number_wording.promise_sentence(evaluation, curve),
    }


def _about_classes(tree: Tree, evaluation: Evaluation) -> dict[str, Any]:
    sought = evaluation.class_scores[class_of_interest(evaluation)]
    ranked = outcome_ranking(tree, evaluation)
    return confusion_context(evaluation) | {
        "words": _sentences(tree, evaluation),
        "remedy": remedy_for(tree, evaluation),
        "size_title": size_title(tree.target) if evaluation.weighting else _("Rows"),
        "example": sought,
        "picked": sought.predicted / evaluation.rows,
        "finding": ranked and _finding(evaluation, ranked),
    }


def _finding(evaluation: Evaluation, ranked: Ranking) -> dict[str, Any]:
    return {
        "ranking": ranked,
        "top": TOP_SHARE,
        "gains": wording.gains_sentence(evaluation, ranked),
        "auc": wording.auc_sentence(evaluation, ranked),
        "promise": wording.promise_sentence(evaluation, ranked),
    }


def _sentences(tree: Tree, evaluation: Evaluation) -> dict[str, str]:
    return {
        "accuracy": wording.accuracy_sentence(evaluation),
        "weighting": wording.weighting_sentence(tree, evaluation),
        "sought": wording.sought_sentence(evaluation),
        "confusion": wording.confusion_sentence(evaluation),
        "classes": wording.class_sentence(evaluation),
    }


@require_GET
def ranking(request: SignedInRequest, pk: int) -> HttpResponse:
    stored, wanted = StoredTree.objects.get_for(request.user, pk), request.GET.get("on", "")
    source = chosen_source(sources_of(request.user, stored, wanted), wanted)
    evaluation = source.evaluate()
    if isinstance(evaluation, NumberEvaluation):
        return render(
            request, "quality/predicted.html", {"stored": stored, **_predicted(evaluation)}
        )
    index = chosen_index(request.GET, "class", evaluation.classes)
    index = class_of_interest(evaluation) if index is None else index
    context: dict[str, Any] = {
        "stored": stored,
        "source": source,
        "evaluation": evaluation,
        "index": index,
    }
    if ranked := outcome_ranking(stored.tree, evaluation):
        context |= {"ranking": ranked, "gains": gains_chart(ranked), "roc": roc_chart(ranked)}
        context["promise"] = promise_chart(ranked) if evaluation.is_test else None
        return render(request, "quality/gains.html", context)
    if ranked := rank(evaluation, index):
        context["charts"] = [
            (gains_chart(ranked), wording.gains_sentence(evaluation, ranked)),
            (lift_chart(ranked), wording.lift_sentence(evaluation, ranked)),
            (roc_chart(ranked), wording.roc_sentence(evaluation, ranked)),
        ]
        context["auc"] = ranked.auc
        if order := targeting(tree_rules(stored.tree), evaluation, index):
            premise = Wording(stored.tree).premise
            context["order"] = order
            context["steps"] = [(step, premise(step.rule.conditions)) for step in order.steps]
    response = render(request, "quality/ranking.html", context)
    if request.htmx.trigger == "choose-class":
        address = f"{reverse('quality:report', args=[pk])}?on={source.key}&class={index}"
        response["HX-Replace-Url"] = address
    return response


def _predicted(evaluation: NumberEvaluation) -> dict[str, Any]:
    curve, text = number_curve(evaluation), evaluation.text
    return {
        "predicted": predicted_chart(evaluation),
        "gains": gains_chart(curve) if curve.has_total else None,
        "tenths": [(band, text(band.promised), text(band.rate or 0)) for band in curve.tenths()],
    }


@require_GET
def size_curve(request: SignedInRequest, pk: int) -> HttpResponse:
    tree = StoredTree.objects.get_for(request.user, pk).tree
    return HttpResponse(str(size_chart(tree)) if tree.size_curve else "")


@require_POST
def cross_validate(request: SignedInRequest, pk: int) -> HttpResponse:
    stored = StoredTree.objects.get_for(request.user, pk)
    stored.sample_for(request.user)
    started = start_cross_validation(request.user, stored)
    if request.htmx:
        return render(request, "quality/validating.html", {"job": started})
    return redirect(started)
