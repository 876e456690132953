"""The results of decision analysis as CSV."""

from treeweb.engine.decisions.evaluation import Evaluation
from treeweb.engine.decisions.from_tree import ActionPlan
from treeweb.engine.decisions.naming import branch_name, kind_name, payoff_name
from treeweb.engine.decisions.wording import option_columns, score_name
from treeweb.engine.exports.spreadsheet.csv_rows import Cell, csv_bytes
from treeweb.engine.i18n import gettext as _
from treeweb.engine.rules.wording import Wording


def _tidy(value: float | None) -> float | None:
    return None if value is None else float(f"{value:.14g}")


def _yes_or_no(answer: bool) -> str:
    return _("yes") if answer else _("no")


def options_csv(evaluation: Evaluation) -> bytes:
    columns = option_columns(evaluation, evaluation.options)
    rows: list[list[Cell]] = [[_("Option"), _("Best"), *(column.title for column in columns)]]
    for index, option in enumerate(evaluation.options):
        figures = (_tidy(column.values[index]) for column in columns)
        rows.append([option.name, _yes_or_no(option.is_best), *figures])
    return csv_bytes(rows)


def branches_csv(evaluation: Evaluation) -> bytes:
    """A row for each node, depth first."""
    model, figures, lit = evaluation.model, evaluation.figures, set(evaluation.lit)
    rows: list[list[Cell]] = [
        [
            *(_("Node"), _("Parent"), _("Branch"), _("Probability"), payoff_name(model)),
            *(_("Type"), _("Name"), score_name(model), _("On the best path"), _("Note")),
        ]
    ]
    for position in model.subtree(0):
        node = model.nodes[position]
        is_outcome = position and model.kinds[model.parents[position]] == "chance"
        rows.append(
            [
                node.id,
                node.parent,
                branch_name(model, position),
                _tidy(figures.probabilities[position]) if is_outcome else None,
                _tidy(figures.sign * figures.gains[position]),
                kind_name(node.kind),
                node.name,
                _tidy(evaluation.worth(position)),
                _yes_or_no(position in lit),
                node.note,
            ]
        )
    return csv_bytes(rows)


def actions_csv(plan: ActionPlan) -> bytes:
    """A row for each rule of a learned tree, with each action's expected profit for one case."""
    wording, names = Wording(plan.rule_set.tree), [action.name for action in plan.actions]
    rows: list[list[Cell]] = [[_("Rule"), _("Conditions"), _("Rows"), _("Best action"), *names]]
    for rule, profits, best, _part in plan.by_rule:
        chosen = " / ".join(names[index] for index in best)
        premise = wording.premise(rule.conditions)
        rows.append([rule.number, premise, rule.rows, chosen, *map(_tidy, profits)])
    return csv_bytes(rows)
