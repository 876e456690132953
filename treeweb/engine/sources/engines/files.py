"""CSV and Parquet files and folders, with the embedded engine to count them."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from glob import escape
from pathlib import Path

from sqlglot import exp

from treeweb.engine.errors import InputError
from treeweb.engine.sources.database import SourceError
from treeweb.engine.sources.engines.embedded import DuckDB

ENDINGS = (".parquet", ".parq", ".pq", ".csv", ".tsv", ".txt")


def is_parquet(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"PAR1"


def can_be_large(path: Path) -> bool:
    """Workbooks, archives and the files of statistics programs have to be read whole."""
    return path.suffix.lower() in (*ENDINGS, "") or is_parquet(path)


class Files(DuckDB):
    """The address is a file or a folder. The tables are itself, and each file and folder in it."""

    @cached_property
    def _root(self) -> Path:
        return self.guard.checked(self.address.path)

    @cached_property
    def _files(self) -> list[Path]:
        """What Spark and others leave beside the data starts with _ or a dot."""
        if self._root.is_file():
            return [self._root]
        return sorted(
            path
            for path in self._root.rglob("*")
            if path.suffix.lower() in ENDINGS and path.is_file() and self.guard.allows(path)
            if all(part[0] not in "._" for part in path.relative_to(self._root).parts)
        )

    def _attach(self) -> Sequence[Path]:
        return [form for path in self._files for form in (path, Path(escape(str(path))))]

    def _tables(self) -> Iterable[tuple[str, ...]]:
        return {path.relative_to(self._root).parts[:1] or (path.name,) for path in self._files}

    def _check_query(self, query: exp.Query) -> None:
        raise InputError("Files take no queries. Choose a file or a folder, and filter its rows.")

    def files_of(self, name: str) -> list[Path]:
        """Without a name, all of them."""
        if self._root.is_file() and not can_be_large(self._root):
            raise InputError(
                "This needs a CSV or Parquet file, and “%(name)s” is neither.", name=self._root.name
            )
        place = self._root / name if self._root.is_dir() else self._root
        found = [path for path in self._files if path.is_relative_to(place)]
        if not found:
            raise SourceError("There is no CSV or Parquet file in “%(name)s”.", name=place.name)
        if len(set(map(is_parquet, found))) > 1:
            raise SourceError(
                "“%(name)s” holds both CSV and Parquet files. Give each kind its own folder.",
                name=place.name,
            )
        return found

    def parquet_table(self, files: Sequence[Path]) -> str:
        """Folders named like year=2025 add a column."""
        paths = ", ".join(self.literal(escape(str(path))) for path in files)
        return f"read_parquet([{paths}], union_by_name = true)"
