"""The table or query behind a dataset that came from a connection."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings

from apps.accounts.models import User
from apps.connections.models import Connection
from apps.datasets.models import Dataset, DatasetVersion
from treeweb.engine.errors import InputError
from treeweb.engine.progress import Progress
from treeweb.engine.tables.options import ReadingOptions
lazy from treeweb.engine.sources.source import Source, open_source


def connection_for(user: User, dataset: Dataset) -> Connection:
    """Sharing a dataset shares the rows that are stored with it, and not its connection."""
    if not dataset.is_fetched:
        raise InputError("This dataset is an uploaded file, and has no connection.")
    if dataset.connection_id is None:
        raise InputError(
            "The connection of this dataset was deleted, so its source is out of reach."
        )
    connection = Connection.objects.usable_by(user).filter(pk=dataset.connection_id).first()
    if connection is None:
        raise InputError(
            "This needs the dataset's connection. Ask an administrator to let you use it."
        )
    return connection


@contextmanager
def opened(
    user: User, dataset: Dataset, options: ReadingOptions, progress: Progress
) -> Iterator[Source]:
    """The source as it is now."""
    with connection_for(user, dataset).open() as database:
        database.heartbeat = lambda: progress(0)
        yield open_source(database, dataset.table, dataset.query, options, settings.SAMPLE_ROWS)


@contextmanager
def resumed(user: User, version: DatasetVersion, progress: Progress) -> Iterator[Source]:
    """A large source, read as it was for this version."""
    assert version.shape is not None
    first_sample = version.table()
    with opened(user, version.dataset, version.options, progress) as source:
        source.resume(version.shape, first_sample)
        yield source
