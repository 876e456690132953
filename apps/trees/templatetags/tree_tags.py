from django import template
from django.urls import reverse
from django.utils.translation import gettext as _

from apps.trees.models import StoredTree

register = template.Library()


@register.simple_tag(takes_context=True)
def tree_tabs(context: template.Context, stored: StoredTree) -> list[tuple[str, str, bool]]:
    """Label, address and whether it is current. The dataset's tabs need access to it."""
    request = context["request"]
    dataset = context["dataset"] if "dataset" in context else stored.dataset_for(request.user)
    tabs = [
        (_("Tree"), "trees:studio", stored.pk),
        (_("Quality"), "quality:report", stored.pk),
        (_("Rules"), "rules:list", stored.pk),
        (_("Predict"), "scoring:predict", stored.pk),
        (_("Profit"), "decisions:from_tree", stored.pk),
    ]
    if dataset:
        source = [(_("Data"), "datasets:detail"), (_("Profile"), "profiling:profile")]
        tabs = [*((label, route, dataset.pk) for label, route in source), *tabs]
    here = f"{request.resolver_match.app_name}:"
    return [(label, reverse(route, args=[pk]), route.startswith(here)) for label, route, pk in tabs]
