"""What every edit posts, and what the undo and redo buttons ask for."""

from django.http import QueryDict

from apps.history.models import Revisioned, StaleEdit

STEPS = ("undo", "redo")


def posted_revision(data: QueryDict) -> int:
    """The revision that the page showed when the user acted."""
    try:
        return int(data.get("revision", ""))
    except ValueError:
        raise StaleEdit from None


def take_step(item: Revisioned, data: QueryDict) -> None:
    """For an action among `STEPS`. The caller has checked access."""
    step = item.undo if data["action"] == "undo" else item.redo
    step(posted_revision(data))
