import logging
import time
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import quote

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from treeweb import reserve
from treeweb.engine.errors import InputError
from treeweb.engine.i18n import speak_to_site
from treeweb.web.deletions import DELETED, follows_deletion, noting_reads
from treeweb.web.unavailable import NotReady, ask_again_soon, exhaustion

Handler = Callable[[HttpRequest], HttpResponse]

logger = logging.getLogger("treeweb.requests")

CONTENT_SECURITY_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)


def log_requests(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        started = time.perf_counter()
        response = get_response(request)
        if logger.isEnabledFor(logging.INFO):
            # Secrets and users' values travel in queries and in paths with a token.
            match = request.resolver_match
            logger.info(
                "%s %s %d %.0fms user=%s from=%s",
                request.method,
                f"/{match.route}" if match and "token" in match.kwargs else quote(request.path),
                response.status_code,
                1000 * (time.perf_counter() - started),
                getattr(getattr(request, "user", None), "pk", None) or "-",
                request.META.get("REMOTE_ADDR"),
            )
        return response

    return middleware


def protective_headers(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.setdefault("Content-Security-Policy", CONTENT_SECURITY_POLICY)
        # Back must show neither an outdated form nor the fragment that an address also gives.
        response.setdefault("Cache-Control", "private, no-store")
        return response

    return middleware


def engine_language(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        with speak_to_site(request.LANGUAGE_CODE):
            return get_response(request)

    return middleware


class SurviveFullDisk:
    """Goes before the CSRF check, which takes a form that could not be stored for a forged one."""

    def __init__(self, get_response: Handler) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        reserve.release_if_short()
        response = self.get_response(request)
        if response.status_code == 507:
            # A quota does not show in the disk's free space.
            reserve.release()
            for handler in request.upload_handlers:
                with suppress(OSError):
                    handler.upload_interrupted()
        return response

    def process_view(self, request: HttpRequest, view: Handler, *_: object) -> HttpResponse | None:
        if not getattr(view, "csrf_exempt", False):
            try:
                request.POST  # noqa: B018
            except OSError as error:
                return _exhausted(request, error)
        return None


def _exhausted(request: HttpRequest, error: Exception) -> HttpResponse | None:
    if reason := exhaustion(error):
        logger.error("%s: %r", quote(request.path), error)
        return render(request, "400.html", {"reason": str(reason)}, status=507)
    return None


class ExplainRefusals:
    """Bad input that no form caught, a deletion, a full disk or a wait is a message."""

    def __init__(self, get_response: Handler) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        with noting_reads():
            return self.get_response(request)

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, InputError):
            return render(request, "400.html", {"reason": str(error)}, status=400)
        if isinstance(error, NotReady):
            # The page is the note, so it needs none in its header.
            context = {"reason": str(error.reason), "engine_is_compiling": False}
            return ask_again_soon(render(request, "503.html", context, status=503))
        if response := _exhausted(request, error):
            return response
        if not isinstance(error, Http404 | PermissionDenied) and follows_deletion(error):
            return render(request, "400.html", {"reason": str(DELETED)}, status=404)
        return None
