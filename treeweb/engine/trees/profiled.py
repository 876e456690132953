"""The profile of a table as a tree with these settings would see it."""

from treeweb.engine.i18n import gettext as _
from treeweb.engine.profiling.profile import Profile, profile_table
from treeweb.engine.progress import Progress, no_progress
from treeweb.engine.splits.weights import FileRows
from treeweb.engine.tables.preparation import prepare
from treeweb.engine.tables.table import Table
from treeweb.engine.trees.aims import with_number_aim
from treeweb.engine.trees.sampling import reserved_columns, weighed_target, weights_of
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.target import ClassTarget, NumberTarget, RateTarget, Target
from treeweb.engine.trees.target.number import NumberInfo


def profile_for(
    table: Table,
    settings: Settings,
    file_rows: FileRows | None = None,
    progress: Progress = no_progress,
) -> Profile:
    """It depends on the target, the steps, the aim and the weights. The target may be empty."""
    prepared = prepare(table, settings.steps)
    if not settings.target:
        reserved_columns(prepared, settings)
        return profile_table(prepared, None, progress)
    weights = weights_of(table, prepared, settings, file_rows)
    aim = with_number_aim(settings, weighed_target(prepared, settings, weights)).aim
    return profile_table(
        prepared,
        settings.target,
        progress,
        as_number=aim == "number",
        weights=weights,
        reserved=reserved_columns(prepared, settings),
    )


def profile_target(profile: Profile, settings: Settings) -> Target:
    """What puts the profile's sizes, rates and means into words, as a tree's would be."""
    if profile.unit:
        return NumberTarget(settings, profile.whole, 1.0, NumberInfo(profile.offset, profile.unit))
    kind = RateTarget if settings.outcome else ClassTarget
    return kind(settings, profile.whole, 1.0, profile.classes)


def summary_figures(target: Target) -> list[tuple[str, str]]:
    """What describes a number to predict, each figure with its name. Classes have none."""
    if not isinstance(target, NumberTarget):
        return []
    whole = target.whole
    low, median, high = map(target.value_text, whole.quantiles)
    return [
        (_("Mean"), target.value_text(target.value(whole))),
        (_("Median"), median),
        (_("Spread"), target.difference_text(target.spread(whole))),
        (_("8 rows in 10"), _("%(low)s to %(high)s") % {"low": low, "high": high}),
    ]
