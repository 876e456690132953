"""Samples kept between requests, so that a click finds its columns already encoded."""

from collections.abc import Hashable, Sequence

from cachetools import cached

from apps.datasets.cache import loading, sized_cache
from apps.datasets.models import DatasetVersion
from apps.trees.large import Path, drawn_of
from treeweb.engine.splits.sample import Sample
from treeweb.engine.trees.sampling import make_sample
from treeweb.engine.trees.settings import Settings
lazy from treeweb.engine.sources.training import sample_of_drawn

CACHED_BYTES = 1024 * 2**20
# Whatever its size, so that the number of samples is bounded too.
_BYTES_A_SAMPLE = 2**20


def _sample_bytes(sample: Sample) -> int:
    # The table counts too: a sample keeps it alive after the tables' own cache has let it go.
    return sample.nbytes + sum(c.nbytes for c in sample.table.columns) + _BYTES_A_SAMPLE


def _key(version: DatasetVersion, settings: Settings) -> Hashable:
    return (
        version.parquet.name,
        settings.target,
        settings.columns,
        settings.steps,
        settings.set_aside,
        settings.group,
        settings.test_rows,
        settings.aim == "number",
        settings.weight,
        settings.sampling_weight,
        settings.true_rate,
        settings.true_rate_of,
        settings.amount_columns,
        settings.classes,
    )


_samples = sized_cache(CACHED_BYTES, _sample_bytes)


def _source_key(
    version: DatasetVersion, settings: Settings, files: Sequence[tuple[str, Path]]
) -> Hashable:
    return _key(version, settings), *(name for name, _path in files)


@cached(_samples, key=_source_key, condition=loading)
def sample_of_source(
    version: DatasetVersion, settings: Settings, files: Sequence[tuple[str, Path]]
) -> Sample:
    return sample_of_drawn(drawn_of(version, settings, files), settings)


@cached(_samples, key=_key, condition=loading)
def sample_of(version: DatasetVersion, settings: Settings) -> Sample:
    return make_sample(version.table(), settings)
