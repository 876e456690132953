from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest

from treeweb.web.responses import go_to


class SignInRequired(LoginRequiredMiddleware):
    """Every view needs sign-in unless it is marked `login_not_required`."""

    def handle_no_permission(self, request: HttpRequest, view_func: Callable[..., Any]) -> Any:
        # After signing in, come back to the page and not to a fragment that it asked for.
        page = urlsplit(request.headers.get("HX-Current-URL", "")).path or request.get_full_path()
        return go_to(request, redirect_to_login(page).url)
