"""Decision models and their results as spreadsheets."""

import io

from treeweb.engine.decisions.from_tree import ActionPlan
from treeweb.engine.decisions.modelling.model import Model
from treeweb.engine.decisions.modelling.naming import tidy
from treeweb.engine.decisions.sheets.branch_layout import branch_rows
from treeweb.engine.decisions.solving.evaluation import Evaluation
from treeweb.engine.decisions.wording import option_columns
from treeweb.engine.exports.spreadsheet.csv_rows import Cell, csv_bytes
from treeweb.engine.exports.spreadsheet.xlsx import Sheet, write_xlsx
from treeweb.engine.i18n import gettext as _
from treeweb.engine.rules.summary import size_title
from treeweb.engine.rules.wording import Wording


def options_csv(evaluation: Evaluation) -> bytes:
    columns = option_columns(evaluation, evaluation.options)
    rows: list[list[Cell]] = [[_("Option"), _("Best"), *(column.title for column in columns)]]
    for index, option in enumerate(evaluation.options):
        figures = (tidy(column.values[index]) for column in columns)
        rows.append([option.name, _("yes") if option.is_best else _("no"), *figures])
    return csv_bytes(rows)


def branches_csv(model: Model, evaluation: Evaluation | None) -> bytes:
    return csv_bytes(branch_rows(model, evaluation))


def branches_xlsx(model: Model, evaluation: Evaluation | None) -> bytes:
    out = io.BytesIO()
    write_xlsx(out, [Sheet(_("Model"), branch_rows(model, evaluation))])
    return out.getvalue()


def actions_csv(plan: ActionPlan) -> bytes:
    """A row for each rule of a learned tree, with each action's expected profit for one case."""
    wording, names = Wording(plan.rule_set.tree), [action.name for action in plan.actions]
    target = plan.rule_set.tree.target
    sizes = [_("Rows"), *[size_title(target)] * target.settings.has_weights]
    rows: list[list[Cell]] = [[_("Rule"), _("Conditions"), *sizes, _("Best action"), *names]]
    for rule, profits, best, _part in plan.by_rule:
        chosen = " / ".join(names[index] for index in best)
        premise = wording.premise(rule.conditions)
        size = [rule.rows, tidy(target.size(rule))][: len(sizes)]
        rows.append([rule.number, premise, *size, chosen, *map(tidy, profits)])
    return csv_bytes(rows)
