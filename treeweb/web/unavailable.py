"""Why the server cannot do just now what it usually can."""

import errno

from django.db import OperationalError
from django.http import HttpResponse

from treeweb.engine.i18n import Message, message

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
# SQLite's wording, and PostgreSQL's.
_DATABASE_HAS_NO_ROOM = ("disk is full", "No space left")

PREPARING = message(
    "Preparing the engine for this computer. This happens once after an install and "
    "can take a minute."
)
RETRY_SECONDS = 2


class NotReady(Exception):
    """What a request needs is being made, so it is to be sent again soon."""

    def __init__(self, reason: Message) -> None:
        self.reason = reason


class EngineNotReady(NotReady):
    """A request needs a kernel that is still being compiled."""

    def __init__(self) -> None:
        super().__init__(PREPARING)


def ask_again_soon(response: HttpResponse) -> HttpResponse:
    response["Retry-After"] = RETRY_SECONDS
    # Django would log the status as an error.
    response._has_been_logged = True  # type: ignore[attr-defined]
    return response


def disk_is_full(error: BaseException | None) -> bool:
    """Tidying up after a failed write often fails too, so the errors before this one count."""
    if error is None:
        return False
    if isinstance(error, OSError) and error.errno in _NO_ROOM:
        return True
    if isinstance(error, OperationalError) and any(s in str(error) for s in _DATABASE_HAS_NO_ROOM):
        return True
    return disk_is_full(error.__context__)


def exhaustion(error: Exception) -> Message | None:
    """What to tell the user, if the error means that the server ran out of memory or disk."""
    if isinstance(error, MemoryError):
        return message("The server ran out of memory. Try fewer rows or columns.")
    if disk_is_full(error):
        return message("The server's disk is full. Delete what you no longer need, then try again.")
    return None
