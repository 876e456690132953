import errno

from django.db import OperationalError

from treeweb.engine.i18n import Message, message

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
# SQLite's wording, and PostgreSQL's.
_DATABASE_HAS_NO_ROOM = ("disk is full", "No space left")


def exhaustion(error: Exception) -> Message | None:
    """What to tell the user, if the error means that the server ran out of memory or disk."""
    if isinstance(error, MemoryError):
        return message("The server ran out of memory. Try fewer rows or columns.")
    if (isinstance(error, OSError) and error.errno in _NO_ROOM) or (
        isinstance(error, OperationalError)
        and any(words in str(error) for words in _DATABASE_HAS_NO_ROOM)
    ):
        return message("The server's disk is full. Delete what you no longer need, then try again.")
    return None
