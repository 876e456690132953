"""Rules as plain text, as a spreadsheet and as JSON."""

import io
from collections.abc import Iterator

import msgspec

from treeweb.engine.exports.spreadsheet.csv_rows import csv_bytes
from treeweb.engine.i18n import format_number, format_percent
from treeweb.engine.i18n import gettext as _
from treeweb.engine.rules.amounts import amount_sentence
from treeweb.engine.rules.results import json_results
from treeweb.engine.rules.rule import Rule, RuleSet
from treeweb.engine.rules.summary import (
    export_notes,
    figure_meanings,
)
from treeweb.engine.rules.wording import Wording, one_line
from treeweb.engine.splits.totals import Totals
from treeweb.engine.tables.values import date_text
from treeweb.engine.trees.target import Figures, NumberTarget
from treeweb.engine.trees.tree import Tree
lazy from treeweb.engine.exports.report.as_workbook import report_pages
lazy from treeweb.engine.exports.report.report import Report
lazy from treeweb.engine.exports.rule_fields import (
    field_rows,
    field_sheet,
    rule_fields,
    tenth_fields,
)
lazy from treeweb.engine.exports.spreadsheet.xlsx import Page, Sheet, Style, write_xlsx
lazy from treeweb.engine.rules.gains import tenths_note
lazy from treeweb.engine.trees.quality.ranking import Band


def rules_text(rule_set: RuleSet) -> str:
    wording = Wording(rule_set.tree)
    lines = [line for rule in rule_set.shown for line in _text(rule_set, rule, wording)]
    return "\n".join([*lines, "", *export_notes(rule_set), ""])


def rules_csv(rule_set: RuleSet, for_excel: bool = True) -> bytes:
    """A header and one line a rule; the notes are in the last cell of the first rule."""
    notes = [_("Notes"), " ".join(export_notes(rule_set, fallbacks=False))]
    notes = (notes + [""] * len(rule_set.shown))[: len(rule_set.shown) + 1]
    rows = field_rows(rule_fields(rule_set, Wording(rule_set.tree)))
    return csv_bytes(([*row, note] for row, note in zip(rows, notes, strict=True)), for_excel)


def rules_xlsx(report: Report) -> bytes:
    """The table of rules comes first, where programs look for it."""
    rule_set, lists = report.rule_set, report.lists
    notes = [_("Notes"), *export_notes(rule_set, fallbacks=False), *figure_meanings(rule_set)]
    notes.append(_("“Also takes” names the blanks and new values that pass a rule’s conditions."))
    sheets: list[Sheet | Page] = [field_sheet(_("Rules"), rule_fields(rule_set, report.wording))]
    sheets += report_pages(report)
    if rule_set.gains and rule_set.gains.rankings and not rule_set.is_partial:
        sheets.append(field_sheet(_("By tenth"), tenth_fields(rule_set.gains)))
        notes.append(f"{_('By tenth')}: {tenths_note(bool(rule_set.tree.number))}")
    if listed := [(number, column, value) for number, column, values in lists for value in values]:
        header = (_("List"), _("Column"), _("Value"))
        sheets.append(Sheet(_("Lists of values"), [header, *listed]))
    sheets.append(Sheet(_("Notes"), [[note] for note in notes], {0: Style.WRAPPED}, False))
    out = io.BytesIO()
    write_xlsx(out, sheets)
    return out.getvalue()


def rules_json(rule_set: RuleSet) -> bytes:
    """The rules, then the whole list and tree that they come from, so that both can be imported."""
    wording = Wording(rule_set.tree)
    rules = [
        {
            "number": rule.number,
            "name": rule.name,
            "sentence": rule_set.sentence(rule, wording),
            "conditions": rule.conditions,
            "prediction": json_results(rule_set.tree, rule)["prediction"],
            **_json_figures(rule_set, rule),
        }
        for rule in rule_set.shown
    ]
    about: dict[str, object] = {
        "rule_set": rule_set.kind,
        "partial": rule_set.is_partial,
        "rules": rules,
    }
    if rule_set.kind == "short":
        about["shortened_list"] = rule_set.rules
    document = {**about, **msgspec.structs.asdict(rule_set.tree)}
    return msgspec.json.encode(document) + b"\n"


def _text(rule_set: RuleSet, rule: Rule, wording: Wording) -> Iterator[str]:
    tree, name = rule_set.tree, f"[{one_line(rule.name)}] " if rule.name else ""
    sentence = f"{rule.number}. {name}{rule_set.sentence(rule, wording)}"
    if standing := rule_set.standing(rule):
        yield sentence
        yield _band_line(tree, _("Training rows"), rule.train, standing.train)
        if standing.aside:
            line = _band_line(tree, _("Set-aside rows"), rule.aside, standing.aside)
            yield f"{line} {standing.verdict_sentence}".rstrip()
    else:
        yield f"{sentence} ({tree.target.evidence(rule)})"
    if amounts := amount_sentence(tree, rule.train):
        yield f"   {one_line(amounts)}"


def _band_line(tree: Tree, title: str, totals: Totals, band: Band) -> str:
    target = tree.target
    template = _("%(title)s: %(rows)s. So far %(taken)s of the rows hold %(found)s of “%(label)s”.")
    if band.recall is None:
        template = _("%(title)s: %(rows)s. So far %(taken)s of the rows.")
    return "   " + template % {
        "title": title,
        "rows": target.size_text(totals) if tree.settings.has_weights else format_number(band.rows),
        "taken": format_percent(band.taken),
        "found": format_percent(band.recall or 0),
        "label": one_line(target.outcome_caption or target.caption),
    }


def _json_figures(rule_set: RuleSet, rule: Rule) -> dict[str, object]:
    """In a tree of rates the lift is the outcome's, as in the sentence."""
    tree, target = rule_set.tree, rule_set.tree.target
    train = _json_side(tree, rule_set.figures(rule), rule.train)
    aside = _json_side(tree, rule_set.aside_figures(rule), rule.aside)
    if standing := rule_set.standing(rule):
        train |= _json_band(tree, standing.train)
        if standing.aside:
            expected = standing.expected and [_json_value(tree, end) for end in standing.expected]
            aside |= _json_band(tree, standing.aside)
            aside |= {"expected": expected, "held": standing.held}
    if isinstance(target, NumberTarget):
        quantiles = [_json_value(tree, value) for value in rule.quantiles or [None] * 3]
        train |= zip(("low", "median", "high"), quantiles, strict=True)
    return train | {"set_aside": aside if rule_set.has_aside else None}


def _json_side(tree: Tree, figures: Figures, totals: Totals) -> dict[str, object]:
    """Only the figures that this kind of tree has."""
    side: dict[str, object] = {"rows": figures.rows}
    if tree.settings.has_weights:
        side["weight"] = figures.weight
    side["share"] = figures.share
    if tree.number:
        side["mean"] = _json_value(tree, figures.mean)
    else:
        side["confidence"] = figures.confidence
    side |= {"lower_bound": _json_value(tree, figures.lower_bound), "lift": figures.lift}
    if amounts := tree.target.amounts(totals):
        side["amounts"] = {each.column: each.total for each in amounts}
        side["averages"] = {each.column: each.average for each in amounts}
        if tree.target.sought is not None:
            side["outcome_amounts"] = {each.column: each.outcome_total for each in amounts}
            side["outcome_averages"] = {each.column: each.outcome_average for each in amounts}
    return side


def _json_value(tree: Tree, value: float | None) -> float | str | None:
    """A date as text."""
    target = tree.target
    if value is not None and isinstance(target, NumberTarget) and target.kind == "date":
        return date_text(target.rounded(value))
    return value


def _json_band(tree: Tree, band: Band) -> dict[str, float | None]:
    if tree.number:
        return {"rows_so_far": band.taken, "total_so_far": band.recall}
    return {
        "rate": band.rate,
        "lift": band.lift,
        "rows_so_far": band.taken,
        "found_so_far": band.recall,
    }
