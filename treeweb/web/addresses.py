"""Finding the page to go back to."""

from collections.abc import Callable
from pathlib import PurePosixPath
from urllib.parse import urlsplit

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, QueryDict
from django.urls import is_valid_path


def as_last_shown(request: HttpRequest, path: str) -> str:
    """The page's address with the query that way-back.js adds to a form with `data-return`."""
    query = QueryDict(request.POST.get("last_shown", "")).urlencode()
    return f"{path}?{query}" if query else path


def page_above(path: str) -> str:
    """The nearest address that this one lies under."""
    parents = (f"{parent}/" for parent in PurePosixPath(path).parents)
    return next(filter(is_valid_path, parents), "/")


def asking_page(request: HttpRequest) -> str:
    """The page that sent a form or asked for a fragment; otherwise the request's own address."""
    sender = request.headers.get("HX-Current-URL")
    if not sender and request.method == "POST":
        sender = request.headers.get("Referer")
    if not sender:
        return request.get_full_path()
    return urlsplit(sender)._replace(scheme="", netloc="", fragment="").geturl()


def lead_to_a_page(
    get_response: Callable[[HttpRequest], HttpResponse],
) -> Callable[[HttpRequest], HttpResponse]:
    """A form that comes back with errors leaves its own address in the browser's bar.

    Reloading, signing in and switching language then ask for that address as if it were a page.
    """

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        wants_page = request.method == "GET" and "text/html" in request.headers.get("Accept", "")
        if wants_page and response.status_code == 405 and not request.path.startswith("/api/"):
            return HttpResponseRedirect(page_above(request.path))
        return response

    return middleware
