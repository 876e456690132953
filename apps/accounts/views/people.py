"""What administrators do: invite people, reset passwords, and switch accounts off and on."""

import logging

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from apps.accounts.forms import InviteForm
from apps.accounts.links import password_link
from apps.accounts.models import SignInAttempt, User
from apps.accounts.requests import SignedInRequest
from apps.accounts.signals import access_withdrawn

logger = logging.getLogger(__name__)

SWITCHES = {
    "deactivate": {"is_active": False},
    "activate": {"is_active": True},
    "promote": {"is_superuser": True},
    "demote": {"is_superuser": False},
}
# The link is shown after a redirect, so that reloading the page does not make another.
LINK_TO_SHOW = "password_link_for"


def _require_administrator(request: SignedInRequest) -> None:
    if not request.user.is_superuser:
        raise PermissionDenied(_("Only an administrator can manage people."))


def people(request: SignedInRequest) -> HttpResponse:
    _require_administrator(request)
    form = InviteForm(request.POST or None)
    if form.is_valid():
        invited = User.objects.create_user(form.cleaned_data["username"])
        logger.info("user=%d invited user=%d", request.user.pk, invited.pk)
        request.session[LINK_TO_SHOW] = invited.pk
        return redirect("accounts:people")
    context = {
        "form": form,
        "people": User.objects.order_by("-is_active", "username"),
        "is_local": not settings.PUBLIC_URL,
    }
    if person := User.objects.filter(pk=request.session.pop(LINK_TO_SHOW, None)).first():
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
        access_withdrawn.send(User, user=person)
        request.session[LINK_TO_SHOW] = person.pk
    elif change in SWITCHES:
        others.filter(pk=pk).update(**SWITCHES[change])
    else:
        raise Http404
    logger.info("user=%d did %s to user=%d", request.user.pk, change, person.pk)
    return redirect("accounts:people")
