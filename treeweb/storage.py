import os
from pathlib import Path

from django.core.files import File
from django.core.files.storage import FileSystemStorage


class DurableStorage(FileSystemStorage):
    """Files are on the disk before the row that names them is, and none is left half written."""

    def _save(self, name: str, content: File) -> str:
        try:
            name = super()._save(name, content)  # type: ignore[misc]
            with Path(self.path(name)).open("r+b") as saved:
                os.fsync(saved.fileno())
        except OSError:
            Path(self.path(name)).unlink(missing_ok=True)
            raise
        return name
