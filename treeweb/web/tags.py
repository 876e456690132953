"""Tags and filters that every template has without loading them."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from django import forms, template
from django.templatetags.static import static
from django.utils import timezone
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.timesince import timesince
from django.utils.translation import gettext as _

from treeweb.engine.exports import palette
from treeweb.engine.i18n import format_number, format_percent, format_weight

register = template.Library()
NO_VALUE = "–"


@register.filter
def number(value: float | None, decimals: int = 0) -> str:
    return NO_VALUE if value is None or value == "" else format_number(value, decimals)


@register.filter
def weighted(size: float | None) -> str:
    return NO_VALUE if size is None or size == "" else format_weight(size)


@register.filter
def percent(share: float | None, decimals: int = 1) -> str:
    return NO_VALUE if share is None or share == "" else format_percent(share, decimals)


@register.filter
def caption(owner: Any, name: str) -> str:
    """What readers see for a column of a tree or of a workspace."""
    return owner.caption(name)


@register.filter
def css_percent(value: float | None, whole: float = 1) -> str:
    """A length for a style attribute, which takes a decimal point in every language."""
    share = value / whole if value and whole else 0
    return f"{100 * min(1, max(0, share)):.2f}%"


@register.filter
def ago(moment: datetime) -> str:
    if timezone.now() - moment < timedelta(minutes=1):
        return _("just now")
    return _("%(time)s ago") % {"time": timesince(moment, depth=1)}


register.filter("class_colour", palette.class_colour)


@register.simple_tag
def icon(name: str) -> SafeString:
    sprite = static("vendor/bootstrap-icons/icons.svg")
    return format_html(
        '<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', sprite, name
    )


@register.simple_tag
def bar(value: float | None, whole: float = 1, class_index: int | None = None) -> SafeString:
    """A bar to stand beside a figure in a table."""
    colour = "" if class_index is None else f";background:{palette.class_colour(class_index)}"
    return format_html(
        '<span class="bar" aria-hidden="true"><span style="width:{}{}"></span></span>',
        css_percent(value, whole),
        colour,
    )


@register.simple_tag
def class_chip(name: str, index: int) -> SafeString:
    return format_html(
        '<span class="class-chip" style="--class:{}">{}</span>', palette.class_colour(index), name
    )


@register.simple_tag
def class_mix(counts: Sequence[float], classes: Sequence[str]) -> SafeString:
    """One bar divided among the classes, with the shares in words for those who need them."""
    total = sum(counts)
    parts = [
        (
            css_percent(count, total),
            palette.class_colour(index),
            f"{classes[index]}: {format_percent(count / total)}",
        )
        for index, count in enumerate(counts)
        if count
    ]
    return format_html(
        '<span class="class-mix" role="img" aria-label="{}">{}</span>',
        "; ".join(words for _, _, words in parts) or NO_VALUE,
        format_html_join("", '<span style="width:{};background:{}" title="{}"></span>', parts),
    )


@register.inclusion_tag("partials/field.html")
def field(bound: forms.BoundField) -> dict[str, Any]:
    """A form field with its label, help and errors."""
    widget = bound.field.widget
    is_tick = isinstance(widget, forms.CheckboxInput)
    if is_tick:
        style = "form-check-input"
    elif widget.use_fieldset and not isinstance(widget, forms.FileInput):
        style = "choices"
    else:
        style = "form-select" if isinstance(widget, forms.Select) else "form-control"
    classes = [style, widget.attrs.get("class", ""), "is-invalid" if bound.errors else ""]
    control = bound.as_widget(attrs={"class": " ".join(filter(None, classes))})
    return {"field": bound, "control": control, "is_tick": is_tick, "is_group": style == "choices"}
