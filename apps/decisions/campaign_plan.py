"""From what a user says of a campaign to its plan."""

import numpy as np
from django.http import QueryDict

from apps.accounts.models import User
from apps.decisions.amount_columns import amount_choices, tree_totalling, visible_sample
from apps.decisions.campaign_form import CampaignForm
from apps.scoring.models import ScoredFile
from apps.trees.models import StoredTree
from treeweb.engine.decisions.campaign import Campaign, Stake, rows_available
from treeweb.engine.errors import InputError
from treeweb.engine.tables.units import Unit


def planned(
    user: User, stored: StoredTree, query: QueryDict
) -> tuple[CampaignForm, Campaign | None]:
    """No plan where the form has errors."""
    tree = stored.tree
    sample = None if tree.number else visible_sample(user, stored)
    files = ScoredFile.objects.current(user, stored).defer("document")
    form = CampaignForm(query, tree, list(files), amount_choices(tree, sample))
    if not form.is_valid():
        return form, None
    scored, stake = form.chosen_file, None
    numbers = scored.read_rule_numbers() if scored else None
    if column := form.cleaned_data.get("stake"):
        tree, own = tree_totalling(stored, [column]), None
        if scored and numbers is not None:
            try:
                own = scored.read_amounts(column, tree.units.get(column, Unit()), numbers > 0)
            except InputError as error:
                form.add_error("stake", str(error))
                return form, None
        known = sample.table[column].data if own is None and sample else own
        stake = Stake(column, own, 0.0 if known is None else _spread(known))
    return form, Campaign(tree, form.rows(rows_available(tree, numbers)), numbers, stake)


def _spread(amounts: np.ndarray) -> float:
    filled = amounts[~np.isnan(amounts)].astype(float)
    return float(filled.std() / np.abs(filled).mean()) if filled.any() else 0.0
