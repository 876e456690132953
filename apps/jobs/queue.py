"""The queue that wakes workers. It carries only job ids, so losing it loses no work."""

from functools import cache
from uuid import UUID

from django.conf import settings
from huey.storage import BaseStorage, RedisStorage, SqliteStorage


@cache
def _storage() -> BaseStorage:
    if not settings.REDIS_URL:
        path = settings.DATA_DIR / "queue.sqlite3"
        return SqliteStorage("treeweb", filename=str(path), timeout=60, fsync=False)
    from redis import ConnectionPool

    pool = ConnectionPool.from_url(settings.REDIS_URL, socket_timeout=2, socket_connect_timeout=2)
    return RedisStorage("treeweb", blocking=False, connection_pool=pool)


def push(job_id: UUID) -> None:
    _storage().enqueue(job_id.bytes)


def pop() -> UUID | None:
    data = _storage().dequeue()
    return UUID(bytes=bytes(data)) if data else None


def size() -> int:
    return _storage().queue_size()
