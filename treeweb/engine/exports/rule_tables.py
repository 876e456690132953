"""Rules as plain text, as a spreadsheet and as JSON."""

import io
from collections.abc import Iterator

import msgspec

from treeweb.engine.exports.spreadsheet.csv_rows import csv_bytes
from treeweb.engine.i18n import format_number, format_percent
from treeweb.engine.i18n import gettext as _
from treeweb.engine.rules.rule import Rule, RuleSet
from treeweb.engine.rules.summary import (
    export_notes,
    figure_meanings,
)
from treeweb.engine.rules.value_lists import ValueLists
from treeweb.engine.rules.wording import Wording, one_line
lazy from treeweb.engine.exports.rule_fields import (
    field_rows,
    field_sheet,
    rule_fields,
    tenth_fields,
)
lazy from treeweb.engine.exports.spreadsheet.xlsx import Sheet, Style, write_xlsx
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


def rules_xlsx(rule_set: RuleSet) -> bytes:
    notes = [_("Notes"), *export_notes(rule_set, fallbacks=False), *figure_meanings(rule_set)]
    notes.append(_("“Also takes” names the blanks and new values that pass a rule’s conditions."))
    lists = ValueLists()
    sheets = [field_sheet(_("Rules"), rule_fields(rule_set, Wording(rule_set.tree, lists)))]
    if rule_set.gains and rule_set.gains.rankings and not rule_set.is_partial:
        sheets.append(field_sheet(_("By tenth"), tenth_fields(rule_set.gains)))
        notes.append(f"{_('By tenth')}: {tenths_note()}")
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
            "prediction": rule_set.tree.target.prediction(rule),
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
    name = f"[{one_line(rule.name)}] " if rule.name else ""
    sentence = f"{rule.number}. {name}{rule_set.sentence(rule, wording)}"
    if not (standing := rule_set.standing(rule)):
        yield f"{sentence} ({rule_set.tree.target.evidence(rule)})"
        return
    yield sentence
    outcome = one_line(rule_set.tree.target.outcome or "")

    def totals(title: str, band: Band) -> str:
        return "   " + _(
            "%(title)s: %(rows)s. So far %(taken)s of the rows hold %(found)s of “%(label)s”."
        ) % {
            "title": title,
            "rows": format_number(band.rows),
            "taken": format_percent(band.taken),
            "found": format_percent(band.recall),
            "label": outcome,
        }

    yield totals(_("Training rows"), standing.train)
    if standing.aside:
        yield f"{totals(_('Set-aside rows'), standing.aside)} {standing.verdict_sentence}".rstrip()


def _json_figures(rule_set: RuleSet, rule: Rule) -> dict[str, object]:
    """In a tree of rates the lift is the outcome's, as in the sentence."""
    train = msgspec.structs.asdict(rule_set.figures(rule))
    aside = msgspec.structs.asdict(rule_set.aside_figures(rule))
    if standing := rule_set.standing(rule):
        train |= _json_band(standing.train)
        if standing.aside:
            aside |= _json_band(standing.aside)
            aside |= {"expected": standing.expected, "held": standing.held}
    return train | {"set_aside": aside if rule_set.has_aside else None}


def _json_band(band: Band) -> dict[str, float | None]:
    return {
        "rate": band.rate,
        "lift": band.lift,
        "rows_so_far": band.taken,
        "found_so_far": band.recall,
    }
