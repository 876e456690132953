"""From a script's order to the job that the pages start too."""

from msgspec.structs import replace

from apps.accounts.models import User
from apps.api.schemas import TrainingOrder
from apps.datasets.models import DatasetVersion
from apps.jobs.models import Job
from apps.trees.training import start_training
from treeweb.engine.i18n import Message
from treeweb.engine.splits.sample import Sample
from treeweb.engine.tables.preparation import prepare
from treeweb.engine.trees.fitting.losses import refuse_unknown_classes
from treeweb.engine.trees.settings import checked_settings
from treeweb.engine.trees.training import default_set_aside, group_column


def start_advised_training(user: User, version: DatasetVersion, order: TrainingOrder) -> Job:
    """What the order leaves open is filled in as the profile page would."""
    settings = checked_settings({"columns": (), **order.model_dump(exclude_none=True)})
    table = prepare(version.table(), settings.steps)
    target = table[order.target]
    columns = tuple(table[name].name for name in order.columns or ())
    settings = replace(settings, target=target.name, columns=columns)
    group_column(table, settings)
    if settings.is_weighted:
        refuse_unknown_classes(settings, Sample(table, target.name, ()).classes)
    if order.set_aside is None:
        settings = replace(settings, set_aside=default_set_aside(len(table) - target.blanks))
    # Advice on a large table takes seconds, so it is left to the job.
    left_out: dict[str, Message] | None = None if order.columns is None else {}
    return start_training(
        user, version, settings, left_out, order.name, advise_group=order.group is None
    )
