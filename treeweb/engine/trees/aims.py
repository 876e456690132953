"""What a tree is for, where the user has not said: finding one outcome, or naming the class."""

from collections.abc import Sequence

from treeweb.engine.errors import InputError
from treeweb.engine.trees.settings import Settings
lazy from treeweb.engine.trees.fitting.losses import refuse_unknown_class

# On fewer rows, a segment's rate says too little.
ROWS_FOR_RATES = 100


def usual_outcome(classes: Sequence[str], counts: Sequence[float]) -> str | None:
    """What is looked for by default: the rarer of two classes, if there are rows enough."""
    suits = len(classes) == 2 and sum(counts) >= ROWS_FOR_RATES
    return _rarest(classes, counts) if suits else None


def with_settled_aim(
    settings: Settings, classes: Sequence[str], counts: Sequence[float], by_hand: bool = False
) -> Settings:
    """The settings as a tree stores them. `counts` are the classes' rows in the whole table."""
    if isinstance(settings.outcome, str):
        if settings.aim == "classes":
            raise InputError("A tree that names the class looks for no outcome. Choose one aim.")
        refuse_unknown_class(settings.outcome, classes)
        return settings.looking_for(settings.outcome)
    if settings.aim == "rates":
        return settings.looking_for(_rarest(classes, counts))
    is_open = not settings.aim and (by_hand or settings.method == "auto")
    return settings.looking_for(usual_outcome(classes, counts) if is_open else None)


def _rarest(classes: Sequence[str], counts: Sequence[float]) -> str:
    """In a tie the later one, which is "yes" or "1" rather than "no" or "0"."""
    return classes[min(reversed(range(len(classes))), key=counts.__getitem__)]
