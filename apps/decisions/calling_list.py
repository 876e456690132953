"""The rows of a scored file that a campaign acts on, as a download."""

from dataclasses import replace
from pathlib import PurePath

from django.http import QueryDict
from django.utils.translation import gettext as _

from apps.decisions.campaign_form import CampaignForm
from apps.decisions.campaign_plan import planned
from apps.jobs.running import Run, job
from apps.scoring.models import ScoredFile
from apps.scoring.tasks import named_for, offer_table
from apps.trees.models import StoredTree
from treeweb.engine.decisions.campaign import Campaign, has_campaign
from treeweb.engine.errors import InputError
from treeweb.engine.exports.scored_file import Format, ScoredTable
from treeweb.engine.rules.results import free_names
from treeweb.engine.tables.table import Column
from treeweb.engine.tables.values import spelling_key

_PROFIT_DECIMALS = 4


def list_name(scored: ScoredFile, form: Format) -> str:
    stem = _("%(name)s - list to act on") % {"name": PurePath(scored.name).stem}
    return named_for(stem, form, scored.summary)


def read_list(scored: ScoredFile, choices: CampaignForm, plan: Campaign) -> ScoredTable:
    """Given a gain, each row also has the profit that it promises."""
    table = scored.read_table().take(plan.listed)
    if choices.unit_gain is None:
        return table
    profits = plan.row_promises[plan.listed] * choices.unit_gain - choices.row_cost
    (name,) = free_names(["expected profit"], {*map(spelling_key, table.cells.column_names)})
    column = Column(name, "number", profits.round(_PROFIT_DECIMALS))
    return replace(table, results=[*table.results, column])


@job
def prepare_list(run: Run, tree_id: int, query: str, form: Format) -> None:
    stored = StoredTree.objects.get_for(run.user, tree_id)
    if has_campaign(stored.tree):
        choices, plan = planned(run.user, stored, QueryDict(query))
        if plan and (scored := choices.chosen_file):
            table = read_list(scored, choices, plan)
            offer_table(run, table, list_name(scored, form), form, run.progress)
            return
    raise InputError("The tree or the file has changed meanwhile. Fill the list again.")
