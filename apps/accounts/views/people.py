"""What administrators do: invite people, reset passwords, and switch accounts off and on."""

import logging

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from apps.accounts.forms import InviteForm
from apps.accounts.links import password_link
from apps.accounts.models import SignInAttempt, User
from apps.accounts.requests import SignedInRequest

logger = logging.getLogger(__name__)

# The people whom this session invited or reset. Only their links can be shown.
LINKS_MADE = "password_links_made"


def _require_administrator(request: SignedInRequest) -> None:
    if not request.user.is_superuser:
        raise PermissionDenied(_("Only an administrator can manage people."))


def _show_link(request: SignedInRequest, person: User) -> HttpResponse:
    """At an address of its own, so that it outlasts a reload or a change of language."""
    made = request.session.get(LINKS_MADE, {})
    request.session[LINKS_MADE] = made | {str(person.pk): person.withdrawals}
    return redirect(reverse("accounts:people", query={"link": person.pk}))


def _awaiting_link(request: SignedInRequest) -> User | None:
    made, key = request.session.get(LINKS_MADE, {}), request.GET.get("link", "")
    if key not in made:
        return None
    person = User.objects.filter(pk=key, withdrawals=made[key], is_active=True).first()
    return person if person and not person.has_usable_password() else None


def people(request: SignedInRequest) -> HttpResponse:
    _require_administrator(request)
    form = InviteForm(request.POST or None)
    if form.is_valid():
        invited = User.objects.create_user(form.cleaned_data["username"])
        logger.info("user=%d invited user=%d", request.user.pk, invited.pk)
        return _show_link(request, invited)
    context = {
        "form": form,
        "people": User.objects.order_by("-is_active", "username"),
        "is_local": not settings.PUBLIC_URL,
    }
    if person := _awaiting_link(request):
        site_url = settings.PUBLIC_URL or request.build_absolute_uri("/").rstrip("/")
        context |= {"link": password_link(person, site_url), "linked": person}
    return render(request, "accounts/people.html", context)


@require_POST
@transaction.atomic
def change_person(request: SignedInRequest, pk: int, change: str) -> HttpResponse:
    _require_administrator(request)
    # Nobody changes their own standing, so there is always an administrator left.
    others = User.objects.exclude(pk=request.user.pk)
    person = get_object_or_404(others, pk=pk)
    if change == "reset":
        person.set_unusable_password()
        person.save(update_fields=["password"])
        SignInAttempt.objects.filter(username=person.username).delete()
        person.withdraw_access()
    elif change in ("activate", "deactivate"):
        person.switch(on=change == "activate")
    elif change in ("promote", "demote"):
        others.filter(pk=pk).update(is_superuser=change == "promote")
    else:
        raise Http404
    logger.info("user=%d did %s to user=%d", request.user.pk, change, person.pk)
    return _show_link(request, person) if change == "reset" else redirect("accounts:people")
