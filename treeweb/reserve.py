"""Disk space that is held back in a file, and given up when the disk is full.

Signing in and deleting a dataset write to the database, so without it a full disk could not be
emptied from the pages.
"""

import shutil
from contextlib import suppress
from pathlib import Path

from django.conf import settings

RESERVE_BYTES = 16 * 2**20


def _path() -> Path:
    return settings.DATA_DIR / "reserve"


def hold() -> None:
    """Raises OSError if there is no room for it."""
    if not _path().exists():
        try:
            _path().write_bytes(bytes(RESERVE_BYTES))
        except OSError:
            release()
            raise


def release() -> None:
    # Windows refuses while another process has it open. The worker tries again in a second.
    with suppress(PermissionError):
        _path().unlink(missing_ok=True)


def release_if_short() -> None:
    if shutil.disk_usage(settings.DATA_DIR).free < RESERVE_BYTES:
        release()
