"""From a script's order to the job or the edit that the pages make too."""

from msgspec import UNSET
from msgspec.structs import replace

from apps.accounts.models import User
from apps.api.schemas import AimOrder, TrainingOrder
from apps.datasets.models import DatasetVersion
from apps.jobs.models import Job
from apps.trees.models import StoredTree
from apps.trees.training import start_training
from treeweb.engine.i18n import Message, message
from treeweb.engine.splits.sample import Sample
from treeweb.engine.tables.preparation import prepare
from treeweb.engine.trees.aims import with_settled_aim
from treeweb.engine.trees.editing.edits import set_outcome
from treeweb.engine.trees.fitting.losses import refuse_unknown_classes
from treeweb.engine.trees.sampling import default_set_aside, group_column
from treeweb.engine.trees.settings import checked_settings


def start_advised_training(user: User, version: DatasetVersion, order: TrainingOrder) -> Job:
    """What the order leaves open is filled in as the profile page would."""
    settings = checked_settings({"columns": (), **order.model_dump(exclude_none=True)})
    table = prepare(version.table(), settings.steps)
    target = table[order.target]
    columns = tuple(table[name].name for name in order.columns or ())
    settings = replace(settings, target=target.name, columns=columns)
    group_column(table, settings)
    if settings.is_weighted or settings.outcome:
        refuse_unknown_classes(settings, Sample(table, target.name, ()).classes)
    if order.set_aside is None:
        settings = replace(settings, set_aside=default_set_aside(len(table) - target.blanks))
    # Advice on a large table takes seconds, so it is left to the job.
    left_out: dict[str, Message] | None = None if order.columns is None else {}
    return start_training(
        user, version, settings, left_out, order.name, advise_group=order.group is None
    )


def change_aim(stored: StoredTree, order: AimOrder) -> None:
    tree = stored.tree
    kept = tree.settings.outcome if order.aim == "rates" else UNSET
    outcome = kept if order.outcome is None else order.outcome
    asked = replace(tree.settings, aim=order.aim, outcome=outcome)
    settled = with_settled_aim(asked, tree.classes, (tree.root.train + tree.root.aside).sums)
    changed = set_outcome(tree, settled.outcome or None)
    stored.save_tree(stored.revision, changed, message("Changed what the tree looks for"))
