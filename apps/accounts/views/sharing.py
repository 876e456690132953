from django import forms
from django.apps import apps
from django.db import transaction
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _

from apps.accounts.access import Access, Owned
from apps.accounts.models import User
from apps.accounts.requests import SignedInRequest

ROLES = {"view": Access.VIEW, "edit": Access.EDIT, "none": None}


class ShareForm(forms.Form):
    person = forms.ModelChoiceField(User.objects.none(), label=_("Person"), empty_label=None)
    role = forms.ChoiceField(choices=[(role, role) for role in ROLES])
    with_source = forms.BooleanField(required=False)


def _shareable_model(app_label: str) -> type[Owned]:
    for model in apps.get_models():
        if issubclass(model, Owned) and model._meta.app_label == app_label:
            return model
    raise Http404


def _seen_by(item: Owned, user: User) -> Owned | None:
    return type(item).objects.visible_to(user).filter(pk=item.pk).first()


def _share_source(source: Owned, owner: User, person: User) -> None:
    own = type(source).objects.get_for(owner, source.pk, Access.OWN)
    if not _seen_by(own, person):
        own.share_with(person, Access.VIEW)


def share(request: SignedInRequest, kind: str, pk: int) -> HttpResponse:
    item = _shareable_model(kind).objects.get_for(request.user, pk, Access.OWN)
    others = User.objects.exclude(pk=request.user.pk).order_by("username")
    form = ShareForm(request.POST or None)
    form.fields["person"].queryset = others  # type: ignore[attr-defined]
    source = item.source
    if form.is_valid():
        person = form.cleaned_data["person"]
        with transaction.atomic():
            item.share_with(person, ROLES[form.cleaned_data["role"]])
            if source and form.cleaned_data["with_source"]:
                _share_source(source, request.user, person)
        return redirect(item.share_url)
    roles = dict.fromkeys(item.viewers.all(), "view") | dict.fromkeys(item.editors.all(), "edit")
    context = {
        "item": item,
        "kind": kind,
        "form": form,
        "source": source and _seen_by(source, request.user),
        "without_source": [
            person
            for person, role in roles.items()
            if source and role == "edit" and not _seen_by(source, person)
        ],
        "members": [(person, roles[person]) for person in others if person in roles],
        "candidates": [person for person in others if person.is_active and person not in roles],
    }
    return render(request, "accounts/share.html", context)
