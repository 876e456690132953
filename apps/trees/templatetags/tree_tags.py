from typing import Any

from django import template
from django.urls import reverse
from django.utils.translation import gettext as _

from apps.datasets.models import Dataset
from apps.trees.models import StoredTree
from treeweb.engine.exports.working.solution import is_of_textbook_size
from treeweb.engine.tables.units import Unit

register = template.Library()
register.filter(is_of_textbook_size)


@register.filter
def as_value(summary: dict[str, Any], value: float) -> str:
    """A figure of a tree's summary, in the unit of the number that the tree predicts."""
    return Unit(**summary["unit"]).text(value, 10 * summary["spread"] or None)


@register.filter
def as_distance(summary: dict[str, Any], distance: float) -> str:
    return Unit(**summary["unit"]).distance_text(distance)


@register.simple_tag(takes_context=True)
def tree_dataset(context: template.Context, stored: StoredTree) -> Dataset | None:
    """The tree's dataset, if the reader may see it. Looked up once a page."""
    if "dataset" in context:
        return context["dataset"]
    if "tree_dataset" not in context.render_context:
        context.render_context["tree_dataset"] = stored.dataset_for(context["request"].user)
    return context.render_context["tree_dataset"]


@register.simple_tag(takes_context=True)
def tree_tabs(context: template.Context, stored: StoredTree) -> list[tuple[str, str, bool]]:
    """Label, address and whether it is current. The dataset's tabs need access to it."""
    request = context["request"]
    dataset = tree_dataset(context, stored)
    profit = "decisions:campaign" if stored.tree.target.ranks else "decisions:from_tree"
    tabs = [
        (_("Tree"), "trees:studio", stored.pk),
        (_("Quality"), "quality:report", stored.pk),
        (_("Rules"), "rules:list", stored.pk),
        (_("Predict"), "scoring:predict", stored.pk),
        (_("Profit"), profit, stored.pk),
        (_("Over time"), "changes:changes", stored.pk),
    ]
    if dataset:
        source = [(_("Data"), "datasets:detail"), (_("Profile"), "profiling:profile")]
        tabs = [*((label, route, dataset.pk) for label, route in source), *tabs]
    here = f"{request.resolver_match.app_name}:"
    return [(label, reverse(route, args=[pk]), route.startswith(here)) for label, route, pk in tabs]
