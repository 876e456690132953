"""The columns of a spreadsheet of rules."""

from collections.abc import Sequence
from typing import NamedTuple

from treeweb.engine.exports.spreadsheet.csv_rows import Cell
from treeweb.engine.exports.spreadsheet.xlsx import Sheet, Style
from treeweb.engine.i18n import gettext as _
from treeweb.engine.i18n import pgettext
from treeweb.engine.rules.fallback_routes import also_taken
from treeweb.engine.rules.rule import RuleSet
from treeweb.engine.rules.summary import (
    partial_sentence,
    set_name,
)
from treeweb.engine.rules.wording import Wording, one_line
from treeweb.engine.trees.target import Figures
lazy from treeweb.engine.rules.gains import Gains, Standing
lazy from treeweb.engine.trees.quality.ranking import Band

_DECIMALS = 6


class Field(NamedTuple):
    """A column of a spreadsheet."""

    header: str
    cells: Sequence[Cell]
    style: Style = Style.PLAIN


def rule_fields(rule_set: RuleSet, wording: Wording) -> list[Field]:
    rules, target = rule_set.shown, rule_set.tree.target
    which = " – ".join(filter(None, (set_name(rule_set), partial_sentence(rule_set))))
    prediction = Field(_("Prediction"), [one_line(target.prediction(rule)) for rule in rules])
    train = _figure_fields(list(map(rule_set.figures, rules)))
    aside = _figure_fields(list(map(rule_set.aside_figures, rules))) if rule_set.has_aside else []
    figures = [prediction, *train, *_set_aside(aside)]
    if rule_set.gains:
        # The predicted class and its figures follow. Rows and lift are the gains table's.
        leading = _standing_fields(list(filter(None, map(rule_set.standing, rules))))
        given = {field.header for field in leading}
        figures = leading + [field for field in figures if field.header not in given]
    return [
        Field(_("Rule"), [rule.number for rule in rules]),
        Field(_("Sentence"), [rule_set.sentence(rule, wording) for rule in rules], Style.WRAPPED),
        *figures,
        Field(_("Name"), [one_line(rule.name) for rule in rules]),
        Field(_("Also takes"), list(also_taken(rule_set))),
        Field(_("Rule set"), [which] * len(rules)),
    ]


def _figure_fields(figures: Sequence[Figures]) -> list[Field]:
    return [
        Field(_("Rows"), [each.rows for each in figures], Style.COUNT),
        Field(pgettext("part of all rows", "Share"), [f.share for f in figures], Style.PERCENT),
        Field(_("Confidence"), [each.confidence for each in figures], Style.PERCENT),
        Field(_("Lower bound"), [each.lower_bound for each in figures], Style.PERCENT),
        Field(_("Lift"), [each.lift for each in figures], Style.DECIMAL),
    ]


def _band_fields(bands: Sequence[Band]) -> list[Field]:
    return [
        Field(_("Rate"), [band.rate for band in bands], Style.PERCENT),
        Field(_("Lift"), [band.lift for band in bands], Style.DECIMAL),
        Field(_("Rows"), [band.rows for band in bands], Style.COUNT),
        Field(_("Found"), [band.found for band in bands], Style.COUNT),
        Field(_("Rows so far"), [band.taken for band in bands], Style.PERCENT),
        Field(_("Found so far"), [band.recall for band in bands], Style.PERCENT),
    ]


def _standing_fields(standings: Sequence[Standing]) -> list[Field]:
    fields = _band_fields([each.train for each in standings])
    if not (aside := [each.aside for each in standings if each.aside]):
        return fields
    ranges = [each.expected or (None, None) for each in standings]
    return [
        *fields,
        *_set_aside(_band_fields(aside)),
        Field(_("Expected from"), [low for low, _high in ranges], Style.PERCENT),
        Field(_("Expected to"), [high for _low, high in ranges], Style.PERCENT),
        Field(_("Did it hold?"), [each.verdict for each in standings]),
    ]


def tenth_fields(gains: Gains) -> list[Field]:
    train, *tested = (_band_fields(ranking.tenths()) for ranking in gains.rankings)
    return [Field(_("Tenth"), range(1, 11)), *train, *_set_aside(tested[0] if tested else [])]


def _set_aside(fields: Sequence[Field]) -> list[Field]:
    template = _("%(figure)s (set aside)")
    return [field._replace(header=template % {"figure": field.header}) for field in fields]


def field_rows(fields: Sequence[Field]) -> list[list[Cell]]:
    """The header, then the cells row by row."""
    rows = zip(*([field.header, *field.cells] for field in fields), strict=True)
    return [[round(c, _DECIMALS) if isinstance(c, float) else c for c in row] for row in rows]


def field_sheet(name: str, fields: Sequence[Field]) -> Sheet:
    return Sheet(name, field_rows(fields), {i: field.style for i, field in enumerate(fields)})
