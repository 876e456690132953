from apps.datasets.models import Dataset
from apps.trees.models import StoredTree
from apps.trees.training import start_training
from tests.datasets import make_dataset
from treeweb.engine.profiling.advice import choose_columns
from treeweb.engine.trees.settings import Settings


def stored_tree(
    owner, source="computer-purchase.csv", target="MuaMáy", columns=None, by_hand=False, **settings
):
    """`source` is a Dataset or whatever make_dataset takes. Without `columns`, the advised ones."""
    dataset = source if isinstance(source, Dataset) else make_dataset(owner, source)
    left_out = {}
    if columns is None:
        columns, left_out, _ = choose_columns(dataset.current.table(), target)
    chosen = Settings(target, tuple(columns), **settings)
    job = start_training(owner, dataset.current, chosen, left_out, by_hand=by_hand)
    assert job.state == "done", job.error
    return StoredTree.objects.get_for(owner, job.result["tree"])
