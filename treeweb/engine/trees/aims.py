"""What a tree is for, where the user has not said: a number's mean, one outcome, or the class."""

from collections.abc import Sequence

from msgspec.structs import replace

from treeweb.engine.errors import InputError
from treeweb.engine.trees.settings import Settings
lazy from treeweb.engine.profiling.targets import MOST_OUTCOMES
lazy from treeweb.engine.tables.table import Column
lazy from treeweb.engine.trees.fitting.losses import refuse_unknown_class

# On fewer rows, a segment's rate says too little.
ROWS_FOR_RATES = 100
CLASS_METHODS = ("c45", "id3", "threshold-id3")


def is_number_target(column: Column) -> bool:
    """Whether the column is predicted as a number by default."""
    return column.kind != "category" and column.distinct > MOST_OUTCOMES


def with_number_aim(settings: Settings, target: Column, by_hand: bool = False) -> Settings:
    """With the aim "number" where that is the default. Refuses what only classes can have."""
    if not settings.aim and not settings.outcome and is_number_target(target):
        settings = replace(settings, aim="number")
    if settings.aim != "number":
        return settings
    if settings.method in CLASS_METHODS and not by_hand:
        raise InputError(
            "The method %(method)s needs classes, and “%(name)s” is a number. Band it into ranges "
            "(--band), take each value for a class (--aim classes), or choose a method that "
            "predicts a number (--method auto).",
            method=settings.method,
            name=target.name,
        )
    if settings.outcome or settings.true_rate or settings.is_weighted:
        raise InputError(
            "“%(name)s” is predicted as a number, so it has no outcome, true rate, costs or "
            "balancing. Leave those out, band it into ranges (--band), or take each value for a "
            "class (--aim classes).",
            name=target.name,
        )
    return settings


def usual_outcome(classes: Sequence[str], counts: Sequence[float]) -> str | None:
    """What is looked for by default: the rarer of two classes, if there are rows enough."""
    suits = len(classes) == 2 and sum(counts) >= ROWS_FOR_RATES
    return rarest(classes, counts) if suits else None


def with_settled_aim(
    settings: Settings, classes: Sequence[str], counts: Sequence[float], by_hand: bool = False
) -> Settings:
    """The settings as a tree stores them. `counts` are the classes' cases in the whole table."""
    if settings.aim == "number":
        return settings
    if settings.true_rate_of and not settings.outcome and settings.aim != "classes":
        settings = replace(settings, outcome=settings.true_rate_of)
    if isinstance(settings.outcome, str):
        if settings.aim == "classes":
            raise InputError("A tree that names the class looks for no outcome. Choose one aim.")
        refuse_unknown_class(settings.outcome, classes)
        return settings.looking_for(settings.outcome)
    if settings.aim == "rates":
        return settings.looking_for(rarest(classes, counts))
    is_open = not settings.aim and (by_hand or settings.method in ("auto", "chaid"))
    return settings.looking_for(usual_outcome(classes, counts) if is_open else None)


def rarest(classes: Sequence[str], counts: Sequence[float]) -> str:
    """In a tie the later one, which is "yes" or "1" rather than "no" or "0"."""
    return classes[min(reversed(range(len(classes))), key=counts.__getitem__)]
