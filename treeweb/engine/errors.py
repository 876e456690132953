"""The errors that users are meant to see."""

from treeweb.engine.i18n import Message


class InputError(ValueError):
    """Bad input. The template, marked for translation here, names the cause and the remedy."""

    def __init__(self, template: str, /, **values: str | int) -> None:
        super().__init__(template)
        self.message = Message(template, values)

    def __str__(self) -> str:
        return str(self.message)


class Cancelled(Exception):
    """Raised by a progress callback to stop the work that called it."""
