"""Temporary folders."""

from pathlib import Path
from tempfile import TemporaryDirectory


def scratch_folder(parent: Path | None = None) -> TemporaryDirectory[str]:
    """Windows cannot delete a file that a virus scanner has open. That must not undo the work."""
    return TemporaryDirectory(prefix="treeweb-", dir=parent, ignore_cleanup_errors=True)
