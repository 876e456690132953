"""Which of a dataset's columns stands for each of a tree's."""

from pathlib import PurePath
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _
from msgspec import UNSET

from apps.changes.tasks import RefreshOrder
from apps.datasets.models import Dataset
from treeweb.engine.errors import InputError
from treeweb.engine.i18n import local_marks
from treeweb.engine.rules.wording import one_line
from treeweb.engine.tables.table import Table
from treeweb.engine.trees.attaching import (
    Wanted,
    attached,
    matched_columns,
    wanted_columns,
    without_filters,
)
from treeweb.engine.trees.earlier import LONGEST_NAME
from treeweb.engine.trees.tree import Tree
from treeweb.web.fields import PercentField

# A wide table would make a list of every column for every column.
MOST_OPTIONAL = 30


def _side_name(dataset: Dataset | None) -> str:
    if dataset is None:
        return ""
    is_file_name = dataset.name == dataset.original_name
    return (PurePath(dataset.name).stem if is_file_name else dataset.name)[:LONGEST_NAME]


class RefreshForm(forms.Form):
    then = forms.CharField(
        label=_("Call the earlier rows"), max_length=LONGEST_NAME, required=False
    )
    now = forms.CharField(label=_("Call the new rows"), max_length=LONGEST_NAME, required=False)
    keep_filters = forms.BooleanField(
        label=_("Leave out the rows that the tree’s filters leave out"), required=False
    )

    def __init__(self, tree: Tree, old: Dataset | None, new: Dataset, data: Any = None) -> None:
        self.tree, self.table = tree, _columns_of(new)
        then = (tree.earlier and tree.earlier.now) or _side_name(old)
        super().__init__(data, initial={"then": then, "now": _side_name(new), "keep_filters": True})
        self.has_filters = without_filters(tree).settings != tree.settings
        if rate := tree.settings.true_rate:
            self.fields["true_rate"] = PercentField(
                label=_("True rate of the outcome, in per cent"),
                widget=forms.TextInput(
                    {"placeholder": _("as in the table"), "inputmode": "decimal"}
                ),
                initial=local_marks(f"{100 * rate:.10g}"),
                help_text=_("Give that of the new period. Clear it if these rows are no sample."),
            )
        found = matched_columns(tree, self.table, {})
        self.wanted: dict[str, Wanted] = {}
        for number, wanted in enumerate(wanted_columns(tree)):
            column = found[wanted.name]
            is_matched = column is not None and wanted.fits(column)
            if not wanted.needed and (is_matched or len(self.wanted) >= MOST_OPTIONAL):
                continue
            # By place, since a name may hold what a form would change.
            columns = enumerate(self.table.columns)
            choices = [(str(place), c.name) for place, c in columns if wanted.fits(c)]
            nothing = _("Choose a column") if wanted.needed else _("Do without it")
            key = f"column-{number}"
            self.wanted[key] = wanted
            self.fields[key] = forms.ChoiceField(
                label=wanted.name,
                choices=[("", nothing), *choices],
                required=False,
                initial=str(self.table.columns.index(column)) if is_matched else "",
                help_text=_(
                    "A column of this name has another type here. Change it on the Data page."
                )
                if column is not None and not is_matched
                else "",
            )

    def _columns(self, needed: bool, matched: bool) -> list[forms.BoundField]:
        fields = (self[key] for key, wanted in self.wanted.items() if wanted.needed == needed)
        return [field for field in fields if bool(field.initial) == matched]

    @property
    def missing(self) -> list[forms.BoundField]:
        return self._columns(needed=True, matched=False)

    @property
    def found(self) -> list[forms.BoundField]:
        return self._columns(needed=True, matched=True)

    @property
    def optional(self) -> list[forms.BoundField]:
        return self._columns(needed=False, matched=False)

    def clean(self) -> None:
        if self.errors:
            return
        chosen, names = self.cleaned_data, self.table.names
        self.order = RefreshOrder(
            {w.name: chosen[key] and names[int(chosen[key])] for key, w in self.wanted.items()},
            chosen["keep_filters"],
            one_line(chosen["then"]),
            one_line(chosen["now"]),
            chosen.get("true_rate", UNSET),
        )
        try:
            attached(self.order.applied_to(self.tree), self.table, self.order.names)
        except InputError as error:
            raise forms.ValidationError(str(error)) from error


def _columns_of(dataset: Dataset) -> Table:
    """One row is enough to know the names and types."""
    version = dataset.current
    return version.table() if version.report.questions else version.load(rows=slice(0, 1))
