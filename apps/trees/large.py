"""Trees on a large source: their stored samples, and the figures that those give."""

import hashlib
from collections.abc import Iterable, Sequence
from contextlib import suppress

import msgspec
import numpy as np
from cachetools import cached
from django.core.files.storage import default_storage
from django.db import models

from apps.datasets.cache import loading, sized_cache
from apps.datasets.models import DatasetVersion
from apps.jobs.files import scratch_file, unique_path
from treeweb.engine.tables.conditions import Condition
from treeweb.engine.tables.parquet import DamagedTable, load_table, store_table
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.tree import Tree
lazy from treeweb.engine.sources.sampling import Drawn

CACHED_BYTES = 512 * 2**20
NODE_SAMPLES_KEPT = 12

type Path = Sequence[Condition]


def sample_key(settings: Settings, path: Path = ()) -> str:
    """Of all that decides which rows are drawn."""
    chosen = settings.target, settings.steps, settings.set_aside, settings.group or "", path
    return hashlib.sha256(msgspec.json.encode(chosen)).hexdigest()


class StoredSample(models.Model):
    """Rows drawn from a large source, for the root of a tree or for one of its nodes."""

    version = models.ForeignKey(DatasetVersion, models.CASCADE, related_name="samples")
    key = models.CharField(max_length=64, db_index=True)
    is_root = models.BooleanField()
    parquet = models.FileField(upload_to=unique_path)

    def __str__(self) -> str:
        return f"sample {self.pk} of {self.version}"


def keep_sample(version: DatasetVersion, settings: Settings, path: Path, drawn: Drawn) -> None:
    """Safe to repeat outside a job's commit: a sample only replaces one of the same rows."""
    sample = StoredSample(version=version, key=sample_key(settings, path), is_root=not path)
    with scratch_file() as file:
        store_table(drawn.as_table(), file)
        file.flush()
        sample.parquet = default_storage.save(unique_path(sample, ""), file)
    sample.save()
    earlier = version.samples.filter(pk__lt=sample.pk).order_by("-pk")
    in_use = (
        [sample_key(stored.tree.settings) for stored in version.trees.all()] if not path else []
    )
    spare = earlier.filter(is_root=sample.is_root).exclude(key__in=in_use)
    for each in {*earlier.filter(key=sample.key), *spare[NODE_SAMPLES_KEPT if path else 2 :]}:
        each.delete()


def samples_at(version: DatasetVersion, tree: Tree, node_id: int) -> list[tuple[str, Path]]:
    """The files that serve a node, with their paths: the root's, and the nearest node's own."""
    paths = [tree.path(each) for each in (*tree.ancestors(node_id), node_id)]
    keys = {sample_key(tree.settings, path): path for path in paths}
    found = dict(version.samples.filter(key__in=keys).order_by("pk").values_list("key", "parquet"))
    files: list[tuple[str, Path]] = [
        (found[key], path) for key, path in keys.items() if key in found
    ]
    return files[:1] + files[1:][-1:] if files and not files[0][1] else []


def _key(version: DatasetVersion, settings: Settings, files: Iterable[tuple[str, Path]]) -> tuple:
    return version.parquet.name, *(name for name, _path in files)


def _bytes(drawn: Drawn) -> int:
    return sum(column.nbytes for column in drawn.table.columns) + 9 * len(drawn.table) + 2**20


@cached(sized_cache(CACHED_BYTES, _bytes), key=_key, condition=loading)
def drawn_of(
    version: DatasetVersion, settings: Settings, files: Sequence[tuple[str, Path]]
) -> Drawn:
    """A sample that is lost is no loss of data: the dataset's own first one stands in for it."""
    drawn = None
    with suppress(DamagedTable, FileNotFoundError):
        for name, path in files:
            with default_storage.open(name, "rb") as file:
                own = Drawn.from_table(load_table(file))
            drawn = drawn.with_own_sample(own, settings.steps, path) if drawn else own
    return drawn or first_drawn(version)


def first_drawn(version: DatasetVersion) -> Drawn:
    weights = np.full(version.rows, version.source_rows / version.rows)
    return Drawn(version.table(), weights, np.zeros(version.rows, dtype=bool))
