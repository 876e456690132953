from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.cache import patch_vary_headers
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import get_language

from treeweb.engine.errors import InputError
from treeweb.engine.i18n import use_language

Handler = Callable[[HttpRequest], HttpResponse]

CONTENT_SECURITY_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)


def protective_headers(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.setdefault("Content-Security-Policy", CONTENT_SECURITY_POLICY)
        response.setdefault("Cache-Control", "private, no-cache")
        # One address can give a page or a fragment of it, and Back must not show the fragment.
        patch_vary_headers(response, ["HX-Request"])
        return response

    return middleware


def engine_language(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        with use_language(get_language()):
            return get_response(request)

    return middleware


class ExplainRefusals(MiddlewareMixin):
    """Bad input that no form caught is still shown as its message."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, InputError):
            return None
        return render(request, "400.html", {"reason": str(error)}, status=400)
