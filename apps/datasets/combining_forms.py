"""Choosing the tables to append, and the keys of a look-up."""

from typing import Any

from django import forms
from django.db.models import QuerySet
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from apps.datasets.combining import Source, other_sheets
from apps.datasets.models import Dataset
from apps.history.models import NAME_LENGTH
from treeweb.engine.tables.table import Table


class _NamedForm(forms.Form):
    name = forms.CharField(
        label=_("Name of the new dataset"),
        help_text=_("If left empty, it is named after its tables."),
        max_length=NAME_LENGTH,
        required=False,
    )


def _ticks(label: str, choices: list[tuple[Any, str]]) -> forms.MultipleChoiceField:
    return forms.MultipleChoiceField(
        label=label, choices=choices, required=False, widget=forms.CheckboxSelectMultiple
    )


class AppendForm(_NamedForm):
    def __init__(self, dataset: Dataset, others: QuerySet[Dataset], data: Any = None) -> None:
        super().__init__(data)
        self.dataset = dataset
        sheets = [(sheet, sheet) for sheet in other_sheets(dataset)]
        self.fields["sheets"] = _ticks(gettext("Other sheets of this workbook"), sheets)
        names = list(others.values_list("pk", "name"))
        self.fields["datasets"] = _ticks(gettext("Other datasets"), names)

    def sources(self) -> list[Source]:
        own, chosen = self.dataset.pk, self.cleaned_data
        return [
            Source(own),
            *(Source(own, sheet) for sheet in chosen["sheets"]),
            # The list shows the newest first, and the rows go from old to new.
            *map(Source, sorted(map(int, chosen["datasets"]))),
        ]


class LookupForm(_NamedForm):
    def __init__(self, main: Table, other: Table, data: Any = None, **initial: Any) -> None:
        super().__init__(data, initial=initial)
        for name, label, table in (
            ("key", gettext("Key in this dataset"), main),
            ("other_key", gettext("Key in the other table"), other),
        ):
            choices = [("", gettext("Choose a column")), *((each, each) for each in table.names)]
            self.fields[name] = forms.ChoiceField(label=label, choices=choices)
        names = [name for name in other.names if name != self["other_key"].value()]
        self.fields["columns"] = _ticks(gettext("Columns to add"), [(n, n) for n in names])
        self.initial["columns"] = names

    def clean(self) -> None:
        if self.cleaned_data.get("columns") == []:
            self.add_error("columns", gettext("Choose at least one column."))
