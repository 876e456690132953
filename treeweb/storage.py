import os
from pathlib import Path

from django.core.files import File
from django.core.files.storage import FileSystemStorage

from treeweb import reserve


def flush_to_disk(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())


class DurableStorage(FileSystemStorage):
    """Files are on the disk before the row that names them is, and none is left half written."""

    def _save(self, name: str, content: File) -> str:
        # Room that was released for the database is not for new files.
        reserve.hold()
        try:
            name = super()._save(name, content)  # type: ignore[misc]
            flush_to_disk(Path(self.path(name)))
        except OSError:
            Path(self.path(name)).unlink(missing_ok=True)
            raise
        return name
