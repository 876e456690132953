"""Which columns say what a row counts for."""

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from apps.profiling.choices import Choices
from treeweb.engine.profiling.headers import weight_hint
from treeweb.engine.tables.table import Table


class WeightsForm(forms.Form):
    def __init__(self, table: Table, choices: Choices, data: QueryDict | None = None) -> None:
        initial = {"weight": choices.weight, "sampling_weight": choices.sampling_weight}
        super().__init__(data, initial=initial)
        # A weight with much stray text is read as a category. Choosing it shows the first such row.
        names = [
            (column.name, column.name)
            for column in table.columns
            if (column.kind == "number" or weight_hint(column.name))
            and column.name != choices.target
        ]
        self.fields["weight"] = forms.ChoiceField(
            label=_("Each row stands for as many cases as"),
            choices=[("", _("No column: each row is one case")), *names],
            required=False,
            help_text=_(
                "For a table of counts, such as a pivot table. Every figure is then that of the "
                "table written out in full."
            ),
        )
        self.fields["sampling_weight"] = forms.ChoiceField(
            label=_("Sampling weight"),
            choices=[("", _("No column: the rows count alike")), *names],
            required=False,
            help_text=_(
                "For a survey whose rows are weighted to match a population. Rates and means are "
                "weighted; how sure they are goes by the real rows."
            ),
        )
