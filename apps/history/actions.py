"""What the buttons and forms of templates/history/ ask for."""

from django.http import QueryDict

from apps.history.models import Revisioned, Snapshot, StaleEdit
from treeweb.engine.errors import InputError


def posted_revision(data: QueryDict) -> int:
    """The revision that the page showed when the user acted."""
    try:
        return int(data.get("revision", ""))
    except ValueError:
        raise StaleEdit from None


def apply_history_action(item: Revisioned, data: QueryDict) -> None:
    """Raises InputError, and StaleEdit among them. The caller has checked access."""
    revision = posted_revision(data)
    match data.get("action"):
        case "undo":
            item.undo(revision)
        case "redo":
            item.redo(revision)
        case "name":
            item.name_version(revision, data.get("name", ""))
        case "restore":
            item.restore(revision, _version(item, data))
        case "forget":
            _version(item, data).delete()
        case _:
            raise InputError("That did not work. Reload the page and try again.")


def _version(item: Revisioned, data: QueryDict) -> Snapshot:
    for version in item.versions():
        if str(version.pk) == data.get("version"):
            return version
    raise InputError("This version has been deleted.")
