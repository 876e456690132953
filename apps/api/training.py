"""From a script's order to the job that the pages start too."""

from msgspec.structs import replace

from apps.accounts.models import User
from apps.api.schemas import TrainingOrder
from apps.datasets.models import DatasetVersion
from apps.jobs.models import Job
from apps.trees.training import start_training
from treeweb.engine.i18n import Message
from treeweb.engine.profiling.advice import choose_columns
from treeweb.engine.tables.preparation import prepare
from treeweb.engine.trees.settings import checked_settings
from treeweb.engine.trees.training import default_set_aside


def start_advised_training(user: User, version: DatasetVersion, order: TrainingOrder) -> Job:
    """What the order leaves open is filled in as the profile page would."""
    settings = checked_settings({"columns": (), **order.model_dump(exclude_none=True)})
    table = prepare(version.table(), settings.steps)
    target = table[order.target]
    left_out: dict[str, Message] = {}
    if order.columns is None:
        columns, left_out, _ = choose_columns(table, target.name)
    else:
        columns = tuple(table[name].name for name in order.columns)
    settings = replace(settings, target=target.name, columns=columns)
    if order.set_aside is None:
        settings = replace(settings, set_aside=default_set_aside(len(table) - target.blanks))
    return start_training(user, version, settings, left_out, order.name)
