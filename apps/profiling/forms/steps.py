"""The steps on numbers and dates, and which steps suit a column."""

import numpy as np
from django import forms
from django.http import QueryDict
from django.utils import dates
from django.utils.translation import gettext_lazy as _

from apps.profiling.forms.category_steps import FilterLabelsForm, MergeForm, OrderForm
from apps.profiling.forms.step_form import ColumnStepForm
from treeweb.engine.errors import InputError
from treeweb.engine.profiling.bands import band_step, even_cuts, row_weights
from treeweb.engine.profiling.orders import MOST_ORDERED
from treeweb.engine.tables.conditions import Condition
from treeweb.engine.tables.preparation import prepare
from treeweb.engine.tables.steps import (
    BandNumber,
    DeriveFromDate,
    FilterRows,
    Step,
    step_columns,
)
from treeweb.engine.tables.table import Column, Table
from treeweb.engine.trees.editing.drafts import cut_text, read_cuts
from treeweb.web.fields import ValueField

LONGEST_LIMITS = 1000
BAND_COUNTS = (2, 3, 4, 5)


class FilterRangeForm(ColumnStepForm):
    title, verb = _("Filter rows"), _("Filter the rows")
    makes = FilterRows

    def set_up(self, query: QueryDict) -> None:
        self.fields["low"] = ValueField(self.column.kind, label=_("From (included)"))
        self.fields["high"] = ValueField(self.column.kind, label=_("Up to (not included)"))
        if self.column.blanks:
            label = _("Also use the rows where it is blank")
            self.fields["blank"] = forms.BooleanField(label=label, required=False)
        if isinstance(self.edited, FilterRows) and self.edited.kind in (None, self.column.kind):
            was = self.edited.condition
            self.initial["blank"] = was.blank
            for name, limit in (("low", was.low), ("high", was.high)):
                self.initial[name] = "" if limit is None else cut_text(self.column.kind, limit)

    def step(self) -> Step:
        low, high = self.cleaned_data["low"], self.cleaned_data["high"]
        blank = self.cleaned_data.get("blank", True)
        if low is None and high is None and blank:
            raise InputError("Give a lower limit, an upper limit or both.")
        if low is not None and high is not None and low >= high:
            raise InputError("The lower limit must be below the upper one.")
        condition = Condition(self.column.name, low, high, blank=blank and self.column.blanks > 0)
        return FilterRows(condition, self.column.kind)


class BandForm(ColumnStepForm):
    title, verb = _("Band into ranges"), _("Use these ranges")
    makes = BandNumber
    template = "profiling/steps/_band.html"
    counts = BAND_COUNTS
    limits = forms.CharField(
        label=_("Limits between the ranges"),
        max_length=LONGEST_LIMITS,
        help_text=_("Put a semicolon between them. A value on a limit goes to the range above."),
    )

    def set_up(self, query: QueryDict) -> None:
        self.weights = row_weights(self.table, self.weight_names)
        self.count = next((n for n in BAND_COUNTS if str(n) == query.get("bands")), None)
        if self.count is None and isinstance(self.edited, BandNumber):
            cuts = self.edited.cuts
        else:
            self.count = self.count or 3
            cuts = even_cuts(self.column, self.count, self.weights)
        self.initial["limits"] = "; ".join(cut_text(self.column.kind, cut) for cut in cuts)

    def _typed_step(self) -> BandNumber:
        typed = (self["limits"].value() or "")[:LONGEST_LIMITS]
        return band_step(self.column, read_cuts(self.column.kind, typed))

    def step(self) -> Step:
        step = self._typed_step()
        if sum(rows > 0 for _label, rows, _share in self.preview()) < 2:
            raise InputError("These limits put every row in the same range.")
        # Made anew in another language, the ranges would lose the names that later steps use.
        unchanged = isinstance(self.edited, BandNumber) and self.edited.cuts == step.cuts
        return self.edited if self.edited and unchanged else step

    def preview(self) -> list[tuple[str, int, float]]:
        """Each range with its rows and weighted share; nothing while the limits are unreadable."""
        try:
            step = self._typed_step()
        except InputError:
            return []
        codes = prepare(Table((self.column,)), [step]).columns[0].data
        sizes = np.bincount(codes[codes >= 0], minlength=len(step.labels))
        weights = np.ones(len(codes)) if self.weights is None else self.weights
        shares = np.bincount(codes[codes >= 0], weights[codes >= 0], len(sizes))
        shares = shares / (weights.sum() or 1)
        return list(zip(step.labels, sizes.tolist(), shares.tolist(), strict=True))


class DeriveForm(ColumnStepForm):
    title, verb = _("Month or weekday"), _("Add the column")
    makes = DeriveFromDate
    part = forms.ChoiceField(
        label=_("Add a column with each date's"),
        choices=[("month", _("Month")), ("weekday", _("Day of the week"))],
        initial="month",
        widget=forms.RadioSelect,
    )

    def set_up(self, query: QueryDict) -> None:
        if isinstance(self.edited, DeriveFromDate):
            self.initial["part"] = self.edited.part

    def step(self) -> Step:
        part = self.cleaned_data["part"]
        if isinstance(self.edited, DeriveFromDate) and self.edited.part == part:
            # Made anew in another language, it would have other names than later steps use.
            return self.edited
        template = _("%(name)s (month)") if part == "month" else _("%(name)s (weekday)")
        name = template % {"name": self.column.name}
        if self.table.find(name):
            raise InputError("There is already a column “%(name)s”.", name=name)
        labels = (dates.MONTHS if part == "month" else dates.WEEKDAYS).values()
        return DeriveFromDate(self.column.name, part, name, tuple(map(str, labels)))


def step_forms(column: Column) -> dict[str, type[ColumnStepForm]]:
    """The steps that suit the column, by their name in the address."""
    if column.kind == "number":
        return {"filter": FilterRangeForm, "band": BandForm}
    if column.kind == "date":
        return {"filter": FilterRangeForm, "derive": DeriveForm, "band": BandForm}
    found: dict[str, type[ColumnStepForm]] = {"filter": FilterLabelsForm, "merge": MergeForm}
    return found | {"order": OrderForm} if 2 <= len(column.labels) <= MOST_ORDERED else found


def editing_form(step: Step, table: Table) -> type[ColumnStepForm] | None:
    """None if the table no longer has the step's column, or has it with an unsuitable type."""
    column = table.find(step_columns(step)[0])
    suitable = step_forms(column).values() if column else ()
    return next((form for form in suitable if isinstance(step, form.makes)), None)
