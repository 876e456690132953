"""From a script's order to the job or the edit that the pages make too."""

from msgspec import UNSET
from msgspec.structs import replace

from apps.accounts.models import User
from apps.api.schemas import AimOrder, TestRowsOrder, TrainingOrder
from apps.datasets.models import DatasetVersion
from apps.jobs.models import Job
from apps.trees.models import StoredTree
from apps.trees.training import file_rows, start_training
from treeweb.engine.errors import InputError
from treeweb.engine.i18n import Message, local_marks, message
from treeweb.engine.profiling.bands import bands_at, row_weights
from treeweb.engine.profiling.counts import refuse_counts
from treeweb.engine.tables.captions import Caption, TableValues, checked_captions
from treeweb.engine.tables.conditions import Condition
from treeweb.engine.tables.formula_steps import with_formulas
from treeweb.engine.tables.preparation import prepare
from treeweb.engine.tables.table import Table
from treeweb.engine.tables.values import number_text
from treeweb.engine.trees.advised import Request, checked_sample
from treeweb.engine.trees.aims import with_settled_aim
from treeweb.engine.trees.editing.edits import set_outcome
from treeweb.engine.trees.holdout import rows_from, rows_with
from treeweb.engine.trees.sampling import default_set_aside
from treeweb.engine.trees.settings import checked_settings


def _as_typed(value: str | float) -> str:
    return value if isinstance(value, str) else local_marks(number_text(value))


def _test_rows(table: Table, order: TestRowsOrder) -> Condition:
    if order.start is not None:
        return rows_from(table[order.column], _as_typed(order.start))
    return rows_with(table[order.column], list(map(_as_typed, order.values or ())))


def start_advised_training(user: User, version: DatasetVersion, order: TrainingOrder) -> Job:
    """What the order leaves open is filled in as the profile page would."""
    raw = version.table()
    fields = order.model_dump(exclude_none=True, exclude={"test_rows", "formulas", "labels"})
    settings = checked_settings({"columns": (), **fields})
    table, formulas = with_formulas(prepare(raw, settings.steps), order.formulas)
    target = table[order.target]
    if order.weight is None:
        refuse_counts(table, order.target, order.sampling_weight)

    def spelt(names: list[str] | None) -> tuple[str, ...]:
        return tuple(table[name].name for name in names or ())

    settings = replace(
        settings,
        target=target.name,
        steps=(*settings.steps, *formulas),
        columns=spelt(order.columns),
        weight=table[order.weight].name if order.weight else UNSET,
        sampling_weight=table[order.sampling_weight].name if order.sampling_weight else UNSET,
        amounts=spelt(order.amounts) or UNSET,
        averages=spelt(order.averages) or UNSET,
        test_rows=_test_rows(table, order.test_rows) if order.test_rows else UNSET,
    )
    typed = {table[name].name: Caption(e.label, e.values) for name, e in order.labels.items()}
    settings = settings.captioned(checked_captions(typed, TableValues(table)))
    if order.band is not False:
        limits = [] if order.band is True else list(map(_as_typed, order.band))
        bands = bands_at(target, limits, row_weights(table, (order.weight, order.sampling_weight)))
        settings = replace(settings, steps=(*settings.steps, bands))
    sample = checked_sample(raw, Request(settings, file_rows=file_rows(version)))
    if order.set_aside is None and order.test_rows is None:
        settings = replace(settings, set_aside=default_set_aside(sample.cases(sample.train_rows)))
    # Advice on a large table takes seconds, so it is left to the job.
    left_out: dict[str, Message] | None = None if order.columns is None else {}
    return start_training(
        user, version, settings, left_out, order.name, advise_group=order.group is None
    )


def change_aim(stored: StoredTree, order: AimOrder) -> None:
    tree = stored.tree
    if tree.number or order.aim == "number":
        raise InputError("To change between a number and classes, train a new tree.")
    kept = tree.settings.outcome if order.aim == "rates" else UNSET
    outcome = kept if order.outcome is None else order.outcome
    asked = replace(tree.settings, aim=order.aim, outcome=outcome)
    settled = with_settled_aim(asked, tree.classes, (tree.root.train + tree.root.aside).sums)
    changed = set_outcome(tree, settled.outcome or None)
    stored.save_tree(stored.revision, changed, message("Changed what the tree looks for"))
