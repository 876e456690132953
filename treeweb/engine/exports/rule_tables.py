"""Rules as plain text, as a spreadsheet and as JSON."""

import io
from collections.abc import Iterator
from functools import cache

import msgspec

from treeweb.engine.exports.spreadsheet.csv_rows import Cell, csv_bytes
from treeweb.engine.i18n import gettext as _
from treeweb.engine.i18n import pgettext
from treeweb.engine.rules.rule import RuleSet, figures
from treeweb.engine.rules.summary import (
    evidence,
    export_notes,
    figure_meanings,
    partial_sentence,
    set_name,
)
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
    rows = ([*row, notes[i] if i < len(notes) else ""] for i, row in enumerate(_rows(rule_set)))
    return csv_bytes(rows, for_excel)


def rules_xlsx(rule_set: RuleSet) -> bytes:
    # Imported here, so that the other formats do not wait for Arrow.
    from treeweb.engine.exports.spreadsheet.xlsx import Sheet, write_xlsx
    from treeweb.engine.exports.spreadsheet.xlsx_cells import Style

    numbers = [Style.COUNT, Style.PERCENT, Style.PERCENT, Style.PERCENT, Style.DECIMAL]
    styles = [Style.PLAIN, Style.WRAPPED, Style.PLAIN, *numbers * (1 + rule_set.has_aside)]
    notes = [_("Notes"), *export_notes(rule_set, ways=False), *figure_meanings()]
    notes.append(_("“Also takes” names the blanks and new values that pass a rule’s conditions."))
    sheets = [
        Sheet.from_rows(_("Rules"), list(_rows(rule_set)), dict(enumerate(styles))),
        Sheet.from_rows(_("Notes"), [[note] for note in notes], {0: Style.WRAPPED}, False),
    ]
    out = io.BytesIO()
    write_xlsx(out, sheets)
    return out.getvalue()


def rules_json(rule_set: RuleSet) -> bytes:
    """The rules, followed by the whole tree, so that the file can be imported as a tree."""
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
    about = {"rule_set": rule_set.kind, "partial": rule_set.is_partial, "rules": rules}
    document = {**about, **msgspec.structs.asdict(rule_set.tree)}
    return msgspec.json.encode(document) + b"\n"


def _rows(rule_set: RuleSet) -> Iterator[list[Cell]]:
    share = pgettext("part of all rows", "Share")
    header = [_("Rows"), share, _("Confidence"), _("Lower bound"), _("Lift")]
    if rule_set.has_aside:
        header += [_("%(figure)s (set aside)") % {"figure": name} for name in header]
    first = [_("Rule"), _("Sentence"), _("Prediction")]
    yield [*first, *header, _("Name"), _("Also takes"), _("Rule set")]
    wording = Wording(rule_set.tree)
    which = " – ".join(filter(None, (set_name(rule_set), partial_sentence(rule_set))))
    labels = [one_line(label) for label in rule_set.tree.classes]
    root, has_aside, cells = rule_set.tree.root, rule_set.has_aside, cache(_figure_cells)
    for rule, also in zip(rule_set.shown, also_taken(rule_set), strict=True):
        yield [
            rule.number,
            rule_set.sentence(rule, wording),
            labels[rule.label],
            *cells(rule.counts, rule.label, root.counts),
            *(cells(rule.aside, rule.label, root.aside) if has_aside else ()),
            one_line(rule.name),
            also,
            which,
        ]


def _figure_cells(counts: tuple[int, ...], label: int, whole: tuple[int, ...]) -> list[Cell]:
    values = msgspec.structs.astuple(figures(counts, label, whole))
    return [value if value is None else round(value, _DECIMALS) for value in values]
