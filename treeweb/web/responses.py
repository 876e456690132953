"""Responses that several apps give."""

import io
import re
from typing import IO

from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseRedirect
from django_htmx.http import HttpResponseClientRedirect

_UNFIT_FOR_FILE_NAMES = re.compile(r'[\x00-\x1f\x7f/\\:*?"<>|]')


def download(
    content: bytes | str | IO[bytes], filename: str, content_type: str | None = None
) -> FileResponse:
    """A file to save. The name may be anything a user typed; the type follows its ending."""
    if isinstance(content, str):
        content = content.encode()
    return FileResponse(
        io.BytesIO(content) if isinstance(content, bytes) else content,
        as_attachment=True,
        filename=_UNFIT_FOR_FILE_NAMES.sub("_", filename),
        content_type=content_type,
    )


def go_to(request: HttpRequest, url: str) -> HttpResponse:
    """Send the whole window to an address, whether a form or htmx asked."""
    if "HX-Request" in request.headers:
        return HttpResponseClientRedirect(url)
    return HttpResponseRedirect(url)
