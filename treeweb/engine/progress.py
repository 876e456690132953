"""How long work reports back."""

from collections.abc import Callable

# Called with the share done, 0 to 1, on the thread that started the work. May raise Cancelled.
Progress = Callable[[float], None]


def no_progress(share: float) -> None:
    """For callers that do not watch."""


def stage(progress: Progress, start: float, end: float) -> Progress:
    """The callback for one part of the work, which fills start to end of the whole."""
    return lambda share: progress(start + share * (end - start))
