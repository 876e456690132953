"""A form for each kind of preparation step. Labels are posted as their codes, never as text."""

import re
from typing import Any

import numpy as np
from django import forms
from django.http import QueryDict
from django.utils import dates
from django.utils.translation import gettext_lazy as _

from treeweb.engine.errors import InputError
from treeweb.engine.profiling.bands import band_step, even_cuts
from treeweb.engine.profiling.headers import has_words, searchable
from treeweb.engine.tables.conditions import Condition
from treeweb.engine.tables.preparation import prepare
from treeweb.engine.tables.steps import (
    BandNumber,
    DeriveFromDate,
    FilterRows,
    MergeCategories,
    OrderCategories,
    Step,
    named_values,
    step_column,
)
from treeweb.engine.tables.table import Column, Table
from treeweb.engine.trees.editing.drafts import cut_text, read_cuts
from treeweb.web.fields import ValueField

MOST_LISTED = 200
MOST_UNSEARCHED = 12
MOST_ORDERED = 60
LONGEST_LIMITS = 1000
BAND_COUNTS = (2, 3, 4, 5)


class StepForm(forms.Form):
    title: Any
    verb: Any
    makes: type[Step]
    template = "profiling/steps/_plain.html"

    def __init__(
        self,
        table: Table,
        column: Column,
        query: QueryDict,
        data: QueryDict | None,
        edited: Step | None = None,
    ):
        super().__init__(data)
        self.table, self.column, self.edited = table, column, edited
        self.set_up(query)

    def set_up(self, query: QueryDict) -> None:
        """Fit the fields to the column, and fill them from the step that is being edited."""

    @property
    def is_filter(self) -> bool:
        return self.makes is FilterRows

    def step(self) -> Step:
        raise NotImplementedError


class _LabelsForm(StepForm):
    """Ticks for the commonest labels, or for those that a search finds.

    `also_ticked` has the ticked labels that are not among those `listed`.
    """

    template = "profiling/steps/_labels.html"

    def set_up(self, query: QueryDict) -> None:
        labels, self.search = self.column.labels, query.get("q", "").strip()
        sizes = np.bincount(self.column.data[~self.column.is_blank()], minlength=len(labels))
        order = np.arange(len(labels)) if self.column.ordered else np.argsort(-sizes, kind="stable")
        codes = order.tolist()
        ticked = self._ticked_codes()
        others = [code for code in codes if code in ticked]
        if self.search:
            codes = [code for code in codes if has_words(labels[code], self.search)]
        self.unlisted = max(len(codes) - MOST_LISTED, 0)
        self.searchable = len(labels) > MOST_UNSEARCHED
        shown = dict.fromkeys(codes[:MOST_LISTED])
        self.listed, self.also_ticked = (
            [(str(code), labels[code], int(sizes[code]), code in ticked) for code in part]
            for part in (shown, [code for code in others if code not in shown])
        )
        offered = [row[:2] for row in self.listed + self.also_ticked]
        self.fields["values"] = forms.MultipleChoiceField(required=False, choices=offered)

    def _ticked_codes(self) -> set[int]:
        labels = self.column.labels
        if self.is_bound:
            posted = set(self.data.getlist("values"))  # type: ignore[attr-defined]
            return {code for code in range(len(labels)) if str(code) in posted}
        if isinstance(self.edited, FilterRows | MergeCategories):
            named = set(named_values(self.edited))
            return {code for code, label in enumerate(labels) if label in named}
        return set()

    def ticked(self) -> tuple[str, ...]:
        codes = dict.fromkeys(map(int, self.cleaned_data["values"]))
        return tuple(self.column.labels[code] for code in codes)


class FilterLabelsForm(_LabelsForm):
    title, verb = _("Filter rows"), _("Filter the rows")
    makes = FilterRows
    mode = forms.ChoiceField(
        label=_("Rows with a ticked value"),
        choices=[("keep", _("Use only these rows")), ("drop", _("Leave these rows out"))],
        initial="keep",
        widget=forms.RadioSelect,
    )
    blank = forms.BooleanField(required=False)

    def set_up(self, query: QueryDict) -> None:
        super().set_up(query)
        if isinstance(self.edited, FilterRows) and self.edited.kind is None:
            keeps = self.edited.condition.values is not None
            self.initial["mode"] = "keep" if keeps else "drop"
            self.initial["blank"] = self.edited.condition.blank == keeps

    def step(self) -> Step:
        name, ticked, blank = self.column.name, self.ticked(), self.cleaned_data["blank"]
        if not ticked and not blank:
            raise InputError("Tick at least one value.")
        if self.cleaned_data["mode"] == "keep":
            return FilterRows(Condition(name, values=ticked, blank=blank))
        # Also where there is no blank now: removing an earlier filter can bring some back.
        return FilterRows(Condition(name, excluded=ticked, blank=not blank))


class MergeForm(_LabelsForm):
    title, verb = _("Merge values"), _("Merge the values")
    makes = MergeCategories
    into = forms.CharField(
        label=_("Name for the merged value"),
        required=False,
        max_length=200,
        help_text=_("Leave it empty to use the first ticked value."),
    )

    def set_up(self, query: QueryDict) -> None:
        super().set_up(query)
        if isinstance(self.edited, MergeCategories):
            self.initial["into"] = self.edited.into

    def step(self) -> Step:
        ticked, into = self.ticked(), self.cleaned_data["into"]
        if len(ticked) < (1 if into else 2):
            raise InputError("Tick at least two values, or one and give it a new name.")
        return MergeCategories(self.column.name, ticked, into or ticked[0])


class FilterRangeForm(StepForm):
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


class OrderForm(StepForm):
    title, verb = _("Put in order"), _("Use this order")
    makes = OrderCategories
    template = "profiling/steps/_order.html"

    def set_up(self, query: QueryDict) -> None:
        self.listed = [(str(code), label) for code, label in enumerate(self.column.labels)]
        if not self.column.ordered:
            self.listed.sort(key=lambda pair: _natural(pair[1]))
        self.unplaced = set()
        if isinstance(self.edited, OrderCategories):
            rank = {label: place for place, label in enumerate(self.edited.order)}
            self.unplaced = set(self.column.labels).difference(rank)
            self.listed.sort(key=lambda pair: rank.get(pair[1], len(rank)))
        self.fields["order"] = forms.MultipleChoiceField(choices=self.listed)

    def step(self) -> Step:
        codes = dict.fromkeys(map(int, self.cleaned_data["order"]))
        return OrderCategories(self.column.name, tuple(self.column.labels[code] for code in codes))


def _natural(label: str) -> str:
    """Sorts "5-9" before "10-14"."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), searchable(label))


class BandForm(StepForm):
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
        self.count = next((n for n in BAND_COUNTS if str(n) == query.get("bands")), None)
        if self.count is None and isinstance(self.edited, BandNumber):
            cuts = self.edited.cuts
        else:
            self.count = self.count or 3
            cuts = even_cuts(self.column, self.count)
        self.initial["limits"] = "; ".join(cut_text(self.column.kind, cut) for cut in cuts)

    def _typed_step(self) -> BandNumber:
        typed = (self["limits"].value() or "")[:LONGEST_LIMITS]
        return band_step(self.column, read_cuts(self.column.kind, typed))

    def step(self) -> Step:
        step = self._typed_step()
        if sum(rows > 0 for _label, rows in self.preview()) < 2:
            raise InputError("These limits put every row in the same range.")
        # Made anew in another language, the ranges would lose the names that later steps use.
        unchanged = isinstance(self.edited, BandNumber) and self.edited.cuts == step.cuts
        return self.edited if self.edited and unchanged else step

    def preview(self) -> list[tuple[str, int]]:
        """Each range with its rows; nothing while the limits cannot be read."""
        try:
            step = self._typed_step()
        except InputError:
            return []
        codes = prepare(Table((self.column,)), [step]).columns[0].data
        sizes = np.bincount(codes[codes >= 0], minlength=len(step.labels))
        return list(zip(step.labels, sizes.tolist(), strict=True))


class DeriveForm(StepForm):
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


def step_forms(column: Column) -> dict[str, type[StepForm]]:
    """The steps that suit the column, by their name in the address."""
    if column.kind == "number":
        return {"filter": FilterRangeForm, "band": BandForm}
    if column.kind == "date":
        return {"filter": FilterRangeForm, "derive": DeriveForm, "band": BandForm}
    found: dict[str, type[StepForm]] = {"filter": FilterLabelsForm, "merge": MergeForm}
    return found | {"order": OrderForm} if 2 <= len(column.labels) <= MOST_ORDERED else found


def editing_form(step: Step, table: Table) -> type[StepForm] | None:
    """None if the table no longer has the step's column, or has it with an unsuitable type."""
    column = table.find(step_column(step))
    suitable = step_forms(column).values() if column else ()
    return next((form for form in suitable if isinstance(step, form.makes)), None)
