"""The fields in which a user says what mistakes cost."""

from typing import Any

from django import forms
from django.utils.translation import gettext as _

from treeweb.web.fields import ValueField

LARGEST_COST = 1e9
USUAL_COST = 1.0


class CostField(ValueField):
    """Left empty, the mistake has the usual cost."""

    def __init__(self, label: str, initial: str = "") -> None:
        looks = {"class": "form-control num", "placeholder": "1", "inputmode": "decimal"}
        widget = forms.TextInput(looks | {"aria-label": label})
        super().__init__(label=label, initial=initial, widget=widget)

    def clean(self, value: Any) -> float:
        cost = super().clean(value)
        if cost is None:
            return USUAL_COST
        if not 0 <= cost <= LARGEST_COST:
            raise forms.ValidationError(_("A cost must be between 0 and a billion."))
        return cost


def mistake_label(actual: str, predicted: str) -> str:
    template = _("Cost of predicting “%(predicted)s” when it is “%(actual)s”")
    return template % {"actual": actual, "predicted": predicted}
