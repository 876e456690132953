from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext as _

from treeweb.web.addresses import asking_page
from treeweb.web.responses import go_to


class SignInRequired(LoginRequiredMiddleware):
    """Every view needs sign-in unless it is marked `login_not_required`."""

    def handle_no_permission(self, request: HttpRequest, view_func: Callable[..., Any]) -> Any:
        if request.method == "POST" and request.path != reverse("accounts:sign_out"):
            text = _("You were signed out, so that was not done. Sign in and try again.")
            messages.warning(request, text)
        return go_to(request, redirect_to_login(asking_page(request)).url)
