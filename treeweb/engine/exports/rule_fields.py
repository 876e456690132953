"""The columns of a spreadsheet of rules."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from treeweb.engine.exports.spreadsheet.csv_rows import Cell
from treeweb.engine.exports.spreadsheet.number_formats import number_format
from treeweb.engine.exports.spreadsheet.xlsx import Sheet, Style
from treeweb.engine.i18n import gettext as _
from treeweb.engine.i18n import pgettext
from treeweb.engine.rules.amounts import amount_title, is_totalled
from treeweb.engine.rules.fallback_routes import also_taken
from treeweb.engine.rules.rule import RuleSet
from treeweb.engine.rules.summary import (
    partial_sentence,
    set_name,
    size_title,
    so_far_title,
    value_heading,
)
from treeweb.engine.rules.wording import Wording, one_line
from treeweb.engine.splits.totals import Totals
from treeweb.engine.tables.units import Unit
from treeweb.engine.tables.values import to_datetime
from treeweb.engine.trees.target import Figures, NumberTarget, Target
from treeweb.engine.trees.tree import Tree
lazy from treeweb.engine.rules.gains import Gains, RunningAmount
lazy from treeweb.engine.trees.quality.ranking import Band

_DECIMALS = 6


class Field(NamedTuple):
    """A column of a spreadsheet. A workbook shows its figures in their `unit`."""

    header: str
    cells: Sequence[Cell]
    style: Style = Style.PLAIN
    unit: Unit | None = None


def rule_fields(rule_set: RuleSet, wording: Wording) -> list[Field]:
    rules = rule_set.shown
    which = " – ".join(filter(None, (set_name(rule_set), partial_sentence(rule_set))))
    figures = _standing_fields(rule_set) if rule_set.gains else []
    if not rule_set.tree.number:
        # After a gains table come the predicted class and its figures, but for rows and lift.
        given = {field.header for field in figures}
        figures += [field for field in _class_fields(rule_set) if field.header not in given]
    return [
        Field(_("Rule"), [rule.number for rule in rules]),
        Field(_("Sentence"), [rule_set.sentence(rule, wording) for rule in rules], Style.WRAPPED),
        *figures,
        Field(_("Name"), [one_line(rule.name) for rule in rules]),
        Field(_("Also takes"), list(also_taken(rule_set))),
        Field(_("Rule set"), [which] * len(rules)),
    ]


def _class_fields(rule_set: RuleSet) -> list[Field]:
    rules, tree = rule_set.shown, rule_set.tree
    fields = [Field(_("Prediction"), [one_line(tree.target.prediction_text(r)) for r in rules])]
    fields += _figure_fields(tree.target, list(map(rule_set.figures, rules)))
    fields += _amount_fields(tree, [rule.train for rule in rules], tree.root.train)
    if rule_set.has_aside:
        aside = _figure_fields(tree.target, list(map(rule_set.aside_figures, rules)))
        aside += _amount_fields(tree, [rule.aside for rule in rules], tree.root.aside)
        fields += _set_aside(aside)
    return fields


def _figure_fields(target: Target, figures: Sequence[Figures]) -> list[Field]:
    return [
        *_size_fields(target, [each.rows for each in figures], [each.weight for each in figures]),
        Field(pgettext("part of all rows", "Share"), [f.share for f in figures], Style.PERCENT),
        Field(_("Confidence"), [each.confidence for each in figures], Style.PERCENT),
        Field(_("Lower bound"), [each.lower_bound for each in figures], Style.PERCENT),
        Field(_("Lift"), [each.lift for each in figures], Style.DECIMAL),
    ]


def _size_fields(target: Target, rows: Sequence[Cell], weights: Sequence[Cell]) -> list[Field]:
    """The real rows and, where there are weights, what they stand for."""
    fields = [Field(_("Rows"), rows, Style.COUNT)]
    if target.settings.has_weights:
        fields.append(Field(size_title(target), weights, Style.COUNT))
    return fields


def _value_field(target: Target, header: str, values: Iterable[float | None]) -> Field:
    """Rates, or figures in the unit of a number."""
    if not isinstance(target, NumberTarget):
        return Field(header, list(values), Style.PERCENT)
    unit = target.info.unit
    if unit.style == "date":
        dates = [None if v is None else to_datetime(target.rounded(v)) for v in values]
        return Field(header, dates)
    return Field(header, list(values), Style.DECIMAL, unit)


def _band_fields(gains: Gains, bands: Sequence[Band], rows: Sequence[int] = ()) -> list[Field]:
    """`rows` are the real ones, which a tenth does not know."""
    target, sizes = gains.target, [band.rows for band in bands]
    size = [Field(size_title(target), sizes, Style.COUNT)]
    size = _size_fields(target, rows, sizes) if rows else size
    value = _value_field(target, value_heading(target), (band.rate for band in bands))
    taken = Field(_("Rows so far"), [band.taken for band in bands], Style.PERCENT)
    if not gains.has_total:
        return [value, *size, taken]
    found = [band.found for band in bands]
    return [
        value,
        Field(_("Lift"), [band.lift for band in bands], Style.DECIMAL),
        *size,
        Field(_("Found"), found, Style.COUNT)
        if target.outcome
        else _value_field(target, _("Total"), found),
        taken,
        Field(so_far_title(target), [band.recall for band in bands], Style.PERCENT),
    ]


def _standing_fields(rule_set: RuleSet) -> list[Field]:
    gains, rules, tree = rule_set.gains, rule_set.shown, rule_set.tree
    assert gains is not None
    target, standings = tree.target, [gains.by_leaf[rule.nodes[0]] for rule in rules]
    fields = _band_fields(gains, [each.train for each in standings], [r.rows for r in rules])
    if isinstance(target, NumberTarget):
        quantiles = [rule.quantiles or (None,) * 3 for rule in rules]
        fields[1:1] = [
            _value_field(target, header, (each[place] for each in quantiles))
            for place, header in ((1, _("Median")), (0, _("80% from")), (2, _("80% to")))
        ]
    running = [each.amounts for each in standings]
    fields += _amount_fields(tree, [rule.train for rule in rules], tree.root.train, running)
    if not (bands := [each.aside for each in standings if each.aside]):
        return fields
    running = [each.aside_amounts for each in standings]
    aside = _band_fields(gains, bands, [rule.aside_rows for rule in rules])
    aside += _amount_fields(tree, [rule.aside for rule in rules], tree.root.aside, running)
    ranges = [each.expected or (None, None) for each in standings]
    return [
        *fields,
        *_set_aside(aside),
        _value_field(target, _("Expected from"), (low for low, _high in ranges)),
        _value_field(target, _("Expected to"), (high for _low, high in ranges)),
        Field(_("Did it hold?"), [each.verdict for each in standings]),
    ]


def _amount_fields(
    tree: Tree, parts: Sequence[Totals], whole: Totals, running: Sequence[list[RunningAmount]] = ()
) -> list[Field]:
    """For each amount column: in all rows, then in those with the outcome."""
    amounts, fields = [tree.target.amounts(part, whole) for part in parts], []
    for place, column in enumerate(tree.settings.amount_columns):
        for prefix in ("", "outcome_")[: 1 + (tree.target.sought is not None)]:
            kinds = [(_("Total of %(name)s"), "total"), (_("Share of %(name)s"), "share")]
            kinds = kinds if is_totalled(tree, column) else []
            name = {"name": amount_title(tree, column, bool(prefix))}
            for header, kind in (*kinds, (_("Average of %(name)s"), "average")):
                cells = [getattr(each[place], prefix + kind) for each in amounts]
                style = Style.PERCENT if kind == "share" else Style.DECIMAL
                unit = None if kind == "share" else tree.units.get(column, Unit())
                fields.append(Field(header % name, cells, style, unit))
            if running and kinds:
                cells = [getattr(each[place], prefix + "so_far") for each in running]
                fields.append(Field(_("Share of %(name)s so far") % name, cells, Style.PERCENT))
    return fields


def tenth_fields(gains: Gains) -> list[Field]:
    train, *tested = (_band_fields(gains, ranking.tenths()) for ranking in gains.rankings)
    return [Field(_("Tenth"), range(1, 11)), *train, *_set_aside(tested[0] if tested else [])]


def _set_aside(fields: Sequence[Field]) -> list[Field]:
    template = _("%(figure)s (set aside)")
    return [field._replace(header=template % {"figure": field.header}) for field in fields]


def field_rows(fields: Sequence[Field]) -> list[list[Cell]]:
    """The header, then the cells row by row."""
    rows = zip(*([field.header, *field.cells] for field in fields), strict=True)
    return [[_rounded(c) if isinstance(c, float) else c for c in row] for row in rows]


def _rounded(figure: float) -> float:
    """To six decimals, or to six digits where that keeps more."""
    return round(figure, _DECIMALS) if abs(figure) >= 0.001 else float(f"{figure:.{_DECIMALS}g}")


def field_sheet(name: str, fields: Sequence[Field]) -> Sheet:
    styles = {place: field.style for place, field in enumerate(fields)}
    formats = {place: _format(f.unit, f.cells) for place, f in enumerate(fields) if f.unit}
    return Sheet(name, field_rows(fields), styles, number_formats=formats)


def _format(unit: Unit, cells: Sequence[Cell]) -> str:
    """With the decimals that the smallest figure needs."""
    smallest = min((abs(c) for c in cells if isinstance(c, float | int) and c), default=0)
    return number_format(unit, unit.text(smallest))
