"""The queue that wakes workers. It carries job ids and nothing else, so losing it loses no work."""

from functools import cache
from uuid import UUID

from django.conf import settings
from huey.storage import BaseStorage, SqliteStorage


@cache
def _storage() -> BaseStorage:
    return SqliteStorage("treeweb", filename=str(settings.DATA_DIR / "queue.sqlite3"), timeout=60)


def push(job_id: UUID) -> None:
    _storage().enqueue(job_id.bytes)


def pop() -> UUID | None:
    data = _storage().dequeue()
    return UUID(bytes=bytes(data)) if data else None
