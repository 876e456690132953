"""Rules as plain text, as a spreadsheet and as JSON."""

import io
from collections.abc import Iterable
from itertools import chain
from operator import attrgetter, itemgetter
from typing import Literal

import msgspec

from treeweb.engine.exports.spreadsheet.csv_rows import Cell, csv_bytes
from treeweb.engine.i18n import gettext as _
from treeweb.engine.i18n import pgettext
from treeweb.engine.memo import memoised
from treeweb.engine.rules.rule import RuleSet, figures
from treeweb.engine.rules.summary import (
    evidence,
    export_notes,
    figure_meanings,
    partial_sentence,
    set_name,
)
from treeweb.engine.rules.value_lists import ValueLists
from treeweb.engine.rules.ways import also_taken
from treeweb.engine.rules.wording import Wording, one_line

_DECIMALS = 6


def rules_text(rule_set: RuleSet) -> str:
    wording = Wording(rule_set.tree)
    lines = [
        f"{rule.number}. {f'[{one_line(rule.name)}] ' if rule.name else ''}"
        f"{rule_set.sentence(rule, wording)} ({evidence(rule)})"
        for rule in rule_set.shown
    ]
    return "\n".join([*lines, "", *export_notes(rule_set), ""])


def rules_csv(rule_set: RuleSet, for_excel: bool = True) -> bytes:
    """A header and one line a rule; the notes are in the last cell of the first rule."""
    notes = [_("Notes"), " ".join(export_notes(rule_set, ways=False))]
    notes = (notes + [""] * len(rule_set.shown))[: len(rule_set.shown) + 1]
    columns = _columns(rule_set, Wording(rule_set.tree))
    return csv_bytes(zip(*columns, notes, strict=True), for_excel)


def rules_xlsx(rule_set: RuleSet) -> bytes:
    # Imported here, so that the other formats do not wait for XlsxWriter.
    from treeweb.engine.exports.spreadsheet.xlsx import Sheet, Style, write_xlsx

    numbers = [Style.COUNT, Style.PERCENT, Style.PERCENT, Style.PERCENT, Style.DECIMAL]
    styles = [Style.PLAIN, Style.WRAPPED, Style.PLAIN, *numbers * (1 + rule_set.has_aside)]
    notes = [_("Notes"), *export_notes(rule_set, ways=False), *figure_meanings()]
    notes.append(_("“Also takes” names the blanks and new values that pass a rule’s conditions."))
    lists = ValueLists()
    rows = list(zip(*_columns(rule_set, Wording(rule_set.tree, lists)), strict=True))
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
            "prediction": rule_set.tree.classes[rule.label],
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


def _columns(rule_set: RuleSet, wording: Wording) -> list[Iterable[Cell]]:
    """Each under its header. By column, as a loop over the cells of 100,000 rules is slow."""
    rules, follows = rule_set.shown, rule_set.follows
    labels = [one_line(label) for label in rule_set.tree.classes]
    which = " – ".join(filter(None, (set_name(rule_set), partial_sentence(rule_set))))
    share = pgettext("part of all rows", "Share")
    headers = [_("Rows"), share, _("Confidence"), _("Lower bound"), _("Lift")]
    numbers = _figure_columns(rule_set, "counts", headers)
    if rule_set.has_aside:
        headers = [_("%(figure)s (set aside)") % {"figure": header} for header in headers]
        numbers += _figure_columns(rule_set, "aside", headers)
    return [
        chain([_("Rule")], map(attrgetter("number"), rules)),
        chain(
            [_("Sentence")], (wording.sentence(r.conditions, r.label, follows(r)) for r in rules)
        ),
        [_("Prediction"), *[labels[rule.label] for rule in rules]],
        *numbers,
        [_("Name"), *map(memoised(one_line), map(attrgetter("name"), rules))],
        chain([_("Also takes")], also_taken(rule_set)),
        [_("Rule set"), *[which] * len(rules)],
    ]


def _figure_columns(
    rule_set: RuleSet, rows: Literal["counts", "aside"], headers: list[str]
) -> list[list[Cell]]:
    whole = getattr(rule_set.tree.root, rows)

    @memoised
    def cells(rule: tuple[tuple[int, ...], int]) -> list[Cell]:
        values = msgspec.structs.astuple(figures(*rule, whole))
        return [value if value is None else round(value, _DECIMALS) for value in values]

    found = list(map(cells, map(attrgetter(rows, "label"), rule_set.shown)))
    return [[header, *map(itemgetter(place), found)] for place, header in enumerate(headers)]
