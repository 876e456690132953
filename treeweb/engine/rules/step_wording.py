"""Preparation steps in the reader's words."""

from treeweb.engine.i18n import gettext as _
from treeweb.engine.rules.wording import condition_text, one_line
from treeweb.engine.tables.steps import (
    AddFormula,
    BandNumber,
    DeriveFromDate,
    FilterRows,
    MergeCategories,
    OrderCategories,
    Step,
    step_columns,
)
from treeweb.engine.tables.values import Kind, listed
from treeweb.engine.trees.tree import ColumnInfo
lazy from treeweb.engine.tables.formulas.tokens import shown

_MOST_LISTED = 12


def describe_step(step: Step, kind: Kind = "number", has_blanks: bool | None = None) -> str:
    """The step as a sentence. `kind` is the type of a filter's column, so dates read as dates.

    Unless `has_blanks` says whether that column has any, blanks are mentioned where they pass.
    """
    words = {"name": step_columns(step)[0]}
    match step:
        case FilterRows():
            template = _("Only rows where %(condition)s are used.")
            blanks = step.condition.blank if has_blanks is None else has_blanks
            column = ColumnInfo(words["name"], step.kind or kind, blanks=int(blanks))
            words["condition"] = condition_text(step.condition, column)
        case MergeCategories():
            template = _("In “%(name)s”, these values count as “%(into)s”: %(values)s.")
            words |= {"into": step.into, "values": listed(step.values, _MOST_LISTED)}
        case OrderCategories():
            template = _("“%(name)s” is put in order: %(values)s.")
            words["values"] = listed(step.order, _MOST_LISTED, " < ")
        case BandNumber():
            template = _("“%(name)s” is banded into ranges: %(values)s.")
            words["values"] = listed(step.labels, _MOST_LISTED, "; ")
        case DeriveFromDate(part="month"):
            template = _("“%(new)s” is the month of “%(name)s”.")
            words["new"] = step.name
        case DeriveFromDate():
            template = _("“%(new)s” is the weekday of “%(name)s”.")
            words["new"] = step.name
        case AddFormula():
            template = _("“%(new)s” is calculated as: %(formula)s")
            words |= {"new": step.name, "formula": shown(step.formula)}
    return one_line(template % words)
