"""The list of rules."""

from typing import Any, get_args

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from apps.accounts.requests import SignedInRequest
from apps.rules.export_forms import ExportForm, ReportWordsForm
from apps.rules.forms import FilterForm
from apps.rules.lines import line_of
from apps.rules.rule_sets import own_rules, short_rules, start_shortening
from apps.trees.models import StoredTree
from treeweb.engine.exports.code.caveats import unread_columns
from treeweb.engine.rules import summary
from treeweb.engine.rules.fallback_routes import fallback_sentences, preparation_sentences
from treeweb.engine.rules.gains import Gains, tenths_note
from treeweb.engine.rules.rule import RuleSet
from treeweb.engine.rules.selection import Selection, SortKey, select_rules
from treeweb.engine.rules.wording import Wording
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
        context |= {"form": form} | _table(rule_set, form.selection(), request.GET.get("page"))
    return render(request, "rules/list.html", context)


@require_POST
def shorten(request: SignedInRequest, pk: int) -> HttpResponse:
    stored = StoredTree.objects.get_for(request.user, pk)
    return redirect(start_shortening(request.user, stored))


def _table(rule_set: RuleSet, selection: Selection, page_number: str | None) -> dict[str, Any]:
    rule_set = select_rules(rule_set, selection)
    page = Paginator(rule_set.shown, PAGE_RULES).get_page(page_number)
    wording = Wording(rule_set.tree)
    about = _about_gains(rule_set.gains) if rule_set.gains else {}
    return about | {
        "rule_set": rule_set,
        "page": page,
        "lines": [line_of(rule_set, rule, wording) for rule in page],
        "shown_rows": rule_set.shown_share,
        "headings": _headings(selection, rule_set),
        "reading": summary.reading_sentence(rule_set),
        "weighting": summary.weighting_note(rule_set),
        "doubts": summary.doubt_sentences(rule_set.tree),
        "meanings": summary.figure_meanings(rule_set),
        "steps": preparation_sentences(rule_set.tree),
        "ways": fallback_sentences(rule_set, list(page)),
        "export_form": ExportForm(),
        "words_form": ReportWordsForm.showing(rule_set.tree),
        "unread_columns": unread_columns(rule_set, "sql"),
    }


def _about_gains(gains: Gains) -> dict[str, Any]:
    tenths = gains.tenths if gains.tree.used_columns else []
    bands = [band for each in gains.by_leaf.values() for band in (each.train, each.aside) if band]
    return {
        "gains": gains,
        "overall": gains.target.rate(gains.target.whole),
        "highest": max(band.rate or 0 for band in bands),
        "tenths": tenths,
        "tenths_note": tenths_note(),
        "top": top_phrase(gains.rankings[-1]) if tenths else "",
        "is_tested": len(gains.rankings) > 1,
    }


def _titles(rule_set: RuleSet) -> dict[str, str]:
    """The table's columns by key. One that cannot be sorted by has a key that is no SortKey."""
    if rule_set.gains:
        subject = _("Segment")
        totals = {"rows": _("Rows"), "taken": _("Rows so far"), "recall": _("Found so far")}
        train = {"rate": _("Rate"), "lift": _("Lift")} | totals
        aside = {"rate": _("Rate"), "held": _("Did it hold?"), "lift": _("Lift")} | totals
    else:
        subject = _("Rule")
        train = aside = {
            "rows": _("Rows (share)"),
            "confidence": _("Confidence"),
            "lower_bound": _("Lower bound"),
            "lift": _("Lift"),
        }
    titles = {"number": "#", "conditions": subject} | train
    return titles | {f"aside_{key}": title for key, title in aside.items() if rule_set.has_aside}


def _headings(selection: Selection, rule_set: RuleSet) -> list[dict[str, str]]:
    """Each column's title, the sort that a click on it asks for, and how it is sorted now."""
    current, descending = selection.sort, selection.descending
    if current is None:
        current, descending = ("rate", True) if rule_set.gains else ("number", False)
    headings = []
    for key, title in _titles(rule_set).items():
        is_current = key == current
        descends = not descending if is_current else key not in ("number", "conditions")
        sort = "-" * descends + key if key in get_args(SortKey) else ""
        state = "descending" if descending else "ascending"
        headings.append({"key": key, "title": title, "sort": sort, "state": state * is_current})
    return headings
