"""The steps on a category's labels, which are posted as their codes, never as text."""

import re

import numpy as np
from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from apps.profiling.forms.step_form import ColumnStepForm
from treeweb.engine.errors import InputError
from treeweb.engine.profiling.headers import has_words, searchable
from treeweb.engine.profiling.orders import natural_order
from treeweb.engine.tables.conditions import Condition
from treeweb.engine.tables.steps import (
    FilterRows,
    MergeCategories,
    OrderCategories,
    Step,
    named_values,
)

MOST_LISTED = 200
MOST_UNSEARCHED = 12


class _LabelsForm(ColumnStepForm):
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


class OrderForm(ColumnStepForm):
    title, verb = _("Put in order"), _("Use this order")
    makes = OrderCategories
    template = "profiling/steps/_order.html"

    def set_up(self, query: QueryDict) -> None:
        self.listed = [(str(code), label) for code, label in enumerate(self.column.labels)]
        self.natural = natural_order(self.column)
        if self.natural:
            self.listed.sort(key=lambda pair: self.natural.index(pair[1]))
        elif not self.column.ordered:
            self.listed.sort(key=lambda pair: _alphabetical(pair[1]))
        self.unplaced = set()
        if isinstance(self.edited, OrderCategories):
            rank = {label: place for place, label in enumerate(self.edited.order)}
            self.unplaced = set(self.column.labels).difference(rank)
            self.listed.sort(key=lambda pair: rank.get(pair[1], len(rank)))
        self.fields["order"] = forms.MultipleChoiceField(
            choices=self.listed, required=not self._takes_offer
        )

    @property
    def _takes_offer(self) -> bool:
        return bool(self.natural) and "natural" in self.data

    def step(self) -> Step:
        if self._takes_offer:
            return OrderCategories(self.column.name, self.natural)
        codes = dict.fromkeys(map(int, self.cleaned_data["order"]))
        return OrderCategories(self.column.name, tuple(self.column.labels[code] for code in codes))


def _alphabetical(label: str) -> str:
    """Sorts "5-9" before "10-14"."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), searchable(label))
