"""Rules as plain text, as a spreadsheet and as JSON."""

import io
from collections.abc import Iterator

import msgspec

from treeweb.engine.exports.spreadsheet.csv_rows import Cell, csv_bytes
from treeweb.engine.i18n import gettext as _
from treeweb.engine.i18n import pgettext
from treeweb.engine.rules.fallback_routes import also_taken
from treeweb.engine.rules.rule import RuleSet
from treeweb.engine.rules.summary import (
    export_notes,
    figure_meanings,
    partial_sentence,
    set_name,
)
from treeweb.engine.rules.value_lists import ValueLists
from treeweb.engine.rules.wording import Wording, one_line
lazy from treeweb.engine.exports.spreadsheet.xlsx import Sheet, Style, write_xlsx

_DECIMALS = 6


def rules_text(rule_set: RuleSet) -> str:
    wording = Wording(rule_set.tree)
    lines = [
        f"{rule.number}. {f'[{one_line(rule.name)}] ' if rule.name else ''}"
        f"{rule_set.sentence(rule, wording)} ({rule_set.tree.target.evidence(rule)})"
        for rule in rule_set.shown
    ]
    return "\n".join([*lines, "", *export_notes(rule_set), ""])


def rules_csv(rule_set: RuleSet, for_excel: bool = True) -> bytes:
    """A header and one line a rule; the notes are in the last cell of the first rule."""
    notes = [_("Notes"), " ".join(export_notes(rule_set, fallbacks=False))]
    notes = (notes + [""] * len(rule_set.shown))[: len(rule_set.shown) + 1]
    rows = _rows(rule_set, Wording(rule_set.tree))
    return csv_bytes(([*row, note] for row, note in zip(rows, notes, strict=True)), for_excel)


def rules_xlsx(rule_set: RuleSet) -> bytes:
    numbers = [Style.COUNT, Style.PERCENT, Style.PERCENT, Style.PERCENT, Style.DECIMAL]
    styles = [Style.PLAIN, Style.WRAPPED, Style.PLAIN, *numbers * (1 + rule_set.has_aside)]
    notes = [_("Notes"), *export_notes(rule_set, fallbacks=False), *figure_meanings()]
    notes.append(_("“Also takes” names the blanks and new values that pass a rule’s conditions."))
    lists = ValueLists()
    rows = list(_rows(rule_set, Wording(rule_set.tree, lists)))
    sheets = [
        Sheet(_("Rules"), rows, dict(enumerate(styles))),
        Sheet(_("Notes"), [[note] for note in notes], {0: Style.WRAPPED}, False),
    ]
    if listed := [(number, column, value) for number, column, values in lists for value in values]:
        header = (_("List"), _("Column"), _("Value"))
        sheets.insert(1, Sheet(_("Lists of values"), [header, *listed]))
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
            **msgspec.structs.asdict(rule_set.figures(rule)),
            "set_aside": rule_set.aside_figures(rule) if rule_set.has_aside else None,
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


def _rows(rule_set: RuleSet, wording: Wording) -> Iterator[list[Cell]]:
    """The header, then a row for each rule."""
    which = " – ".join(filter(None, (set_name(rule_set), partial_sentence(rule_set))))
    share = pgettext("part of all rows", "Share")
    headers = [_("Rows"), share, _("Confidence"), _("Lower bound"), _("Lift")]
    if rule_set.has_aside:
        headers += [_("%(figure)s (set aside)") % {"figure": header} for header in headers]
    yield [
        _("Rule"),
        _("Sentence"),
        _("Prediction"),
        *headers,
        _("Name"),
        _("Also takes"),
        _("Rule set"),
    ]
    for rule, also in zip(rule_set.shown, also_taken(rule_set), strict=True):
        figures = msgspec.structs.astuple(rule_set.figures(rule))
        if rule_set.has_aside:
            figures += msgspec.structs.astuple(rule_set.aside_figures(rule))
        numbers = (value if value is None else round(value, _DECIMALS) for value in figures)
        words = rule_set.sentence(rule, wording), one_line(rule_set.tree.target.prediction(rule))
        yield [rule.number, *words, *numbers, one_line(rule.name), also, which]
