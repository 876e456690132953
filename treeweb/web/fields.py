"""Form fields that read numbers and dates as people type them."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from treeweb.engine.errors import InputError
from treeweb.engine.tables.dates import parse_date
from treeweb.engine.tables.numbers import parse_number
from treeweb.engine.tables.values import Kind


class ValueField(forms.CharField):
    """A number or a date, or None when it is left empty."""

    def __init__(self, kind: Kind = "number", **options: Any) -> None:
        super().__init__(required=False, max_length=60, **options)
        self.kind = kind

    def clean(self, value: Any) -> float | None:
        text = super().clean(value)
        if not text:
            return None
        try:
            return parse_date(text) if self.kind == "date" else parse_number(text)
        except InputError as error:
            raise forms.ValidationError(str(error)) from error


class PercentField(ValueField):
    """Gives a share. With or without its sign, what is typed is per cent."""

    def clean(self, value: Any) -> float | None:
        percent = super().clean(value and value.strip().removesuffix("%"))
        if percent is not None and not 0 < percent < 100:
            raise forms.ValidationError(_("Give a number above 0 and below 100."))
        return percent and percent / 100
