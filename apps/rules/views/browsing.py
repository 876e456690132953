"""The list of rules."""

from typing import Any

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from apps.accounts.requests import SignedInRequest
from apps.rules.export_forms import ExportForm, ReportWordsForm
from apps.rules.forms import FilterForm
from apps.rules.headings import band_titles, groups, headings, is_crowded
from apps.rules.lines import BandWriter, lines_of
from apps.rules.rule_sets import own_rules, short_rules, start_shortening
from apps.trees.models import StoredTree
from treeweb.engine.exports.code.caveats import unread_columns
from treeweb.engine.rules import summary
from treeweb.engine.rules.amounts import amount_sentence
from treeweb.engine.rules.fallback_routes import fallback_sentences, preparation_sentences
from treeweb.engine.rules.gains import Gains, tenths_note
from treeweb.engine.rules.rule import RuleSet
from treeweb.engine.rules.selection import select_rules
from treeweb.engine.splits.totals import added
from treeweb.engine.trees.quality.wording import top_phrase

PAGE_RULES = 50


@require_safe
def rule_list(request: SignedInRequest, pk: int) -> HttpResponse:
    stored = StoredTree.objects.get_for(request.user, pk)
    own, short = own_rules(stored), short_rules(stored, request.user)
    wants_short = request.GET.get("set") == "short" and not own.gains
    context: dict[str, Any] = {
        "stored": stored,
        "dataset": stored.dataset_for(request.user),
        "own": own,
        "short": short,
        "wants_short": wants_short,
    }
    if rule_set := short if wants_short else own:
        form = FilterForm(own.tree, request.GET)
        context |= {"form": form} | _table(rule_set, form, request.GET.get("page"))
    return render(request, "rules/list.html", context)


@require_POST
def shorten(request: SignedInRequest, pk: int) -> HttpResponse:
    stored = StoredTree.objects.get_for(request.user, pk)
    return redirect(start_shortening(request.user, stored))


def _table(rule_set: RuleSet, form: FilterForm, page_number: str | None) -> dict[str, Any]:
    rule_set = select_rules(rule_set, form.selection())
    page = Paginator(rule_set.shown, PAGE_RULES).get_page(page_number)
    about = _about_gains(rule_set.gains) if rule_set.gains else {}
    return about | {
        "rule_set": rule_set,
        "page": page,
        "lines": lines_of(rule_set, page),
        "shown_rows": rule_set.shown_share,
        "headings": headings(rule_set, form.cleaned_data.get("sort", "")),
        "groups": groups(rule_set),
        "is_crowded": is_crowded(rule_set),
        "amounts": _amounts(rule_set),
        "reading": summary.reading_sentence(rule_set),
        "weighting": summary.weighting_note(rule_set),
        "weights": summary.weights_note(rule_set.tree),
        "doubts": summary.doubt_sentences(rule_set.tree),
        "meanings": summary.figure_meanings(rule_set),
        "steps": preparation_sentences(rule_set.tree),
        "ways": fallback_sentences(rule_set, list(page)),
        "export_form": ExportForm(),
        "words_form": ReportWordsForm.showing(rule_set.tree),
        "unread_columns": unread_columns(rule_set, "sql"),
    }


def _amounts(rule_set: RuleSet) -> str:
    """What the rules that pass the filters hold together, or else the first rule alone."""
    rules = rule_set.shown if rule_set.is_partial else rule_set.shown[:1]
    return amount_sentence(rule_set.tree, added(rule.train for rule in rules)) if rules else ""


def _about_gains(gains: Gains) -> dict[str, Any]:
    target, writer = gains.target, BandWriter(gains)
    tenths = gains.tenths if gains.tree.used_columns else []
    return {
        "gains": gains,
        "overall": target.value_text(target.value(target.whole)),
        "tenths": [list(map(writer.cells, bands)) for bands in tenths],
        "tenth_titles": band_titles(gains),
        "tenths_note": tenths_note(bool(gains.tree.number)),
        "top": top_phrase(gains.rankings[-1]) if tenths else "",
        "is_tested": len(gains.rankings) > 1,
    }
