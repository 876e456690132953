"""Appending rows to a dataset, and looking up columns for it. Either makes a new dataset."""

from typing import Any

from django.db.models import QuerySet
from django.http import Http404, HttpResponse
from django.shortcuts import render

from apps.accounts.requests import SignedInRequest
from apps.datasets.combining import (
    Source,
    other_sheets,
    start_appending,
    start_looking_up,
    start_opening_sheet,
    whole_part,
)
from apps.datasets.combining_forms import AppendForm, LookupForm
from apps.datasets.models import Dataset
from apps.datasets.views.adding import follow
from treeweb.engine.errors import InputError
from treeweb.engine.tables.combining.keys import guess_keys
from treeweb.engine.tables.combining.lookup import match


def _others(request: SignedInRequest, dataset: Dataset) -> QuerySet[Dataset]:
    return Dataset.objects.visible_to(request.user).exclude(pk=dataset.pk)


def append_rows(request: SignedInRequest, pk: int) -> HttpResponse:
    dataset, files = Dataset.objects.get_for(request.user, pk), request.FILES.getlist("files")
    data = request.POST if request.method == "POST" else None
    form = AppendForm(dataset, _others(request, dataset), data)
    context: dict[str, Any] = {"dataset": dataset, "form": form}
    if form.is_valid():
        try:
            job = start_appending(request.user, form.sources(), files, form.cleaned_data["name"])
        except InputError as error:
            form.add_error(None, str(error))
        else:
            # With htmx the job is followed in place, so that the choices are there if it fails.
            if not request.htmx:
                return follow(request, job)
            context["job"] = job
    return render(request, "datasets/append.html", context, status=422 if form.errors else 200)


def look_up_columns(request: SignedInRequest, pk: int) -> HttpResponse:
    dataset, sheet = Dataset.objects.get_for(request.user, pk), request.POST.get("sheet")
    sheets = other_sheets(dataset)
    if sheet in sheets:
        return follow(request, start_opening_sheet(request.user, dataset, sheet))
    if not (chosen := request.GET.get("other")):
        others = _others(request, dataset).only("name")
        choices = {"dataset": dataset, "sheets": sheets, "others": others}
        return render(request, "datasets/lookup.html", choices)
    if not chosen.isdecimal():
        raise Http404
    other = Dataset.objects.get_for(request.user, int(chosen[:20]))
    context: dict[str, Any] = {"dataset": dataset, "other": other}
    try:
        ours, theirs = whole_part(request.user, pk), whole_part(request.user, other.pk)
        data = request.POST if request.method == "POST" else None
        asked = data or request.GET
        key, other_key = asked.get("key", ""), asked.get("other_key", "")
        if "key" not in asked:
            key, other_key = guess_keys(ours.table, theirs.table) or ("", "")
        form = context["form"] = LookupForm(
            ours.table, theirs.table, data, key=key, other_key=other_key
        )
        if key and other_key:
            context["match"] = match(ours, theirs, key, other_key)
        if form.is_valid():
            job = start_looking_up(request.user, pk, Source(other.pk), **form.cleaned_data)
            return follow(request, job)
    except InputError as error:
        context["refusal"] = str(error)
    status = 422 if request.method == "POST" else 200
    return render(request, "datasets/lookup.html", context, status=status)
