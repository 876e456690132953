"""Opening a file that holds a decision model, of whichever kind."""

import codecs
from pathlib import Path

from treeweb.engine.decisions.modelling.model import Model, load_model
from treeweb.engine.decisions.sheets.branches import read_branches
from treeweb.engine.decisions.sheets.options import read_sheet
from treeweb.engine.errors import InputError
from treeweb.engine.progress import no_progress
from treeweb.engine.tables.files.formats import open_grid
from treeweb.engine.tables.options import ReadingOptions

MAX_FILE_BYTES = 20_000_000


def check_file_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(
            "A decision model's file can have at most %(limit)s MB.",
            limit=MAX_FILE_BYTES // 1_000_000,
        )


def read_model(path: str | Path, options: ReadingOptions | None = None) -> tuple[Model, list[str]]:
    """Saved JSON or a sheet, with the warnings from reading it."""
    with Path(path).open("rb") as file:
        content = file.read(MAX_FILE_BYTES + 1)
    check_file_size(len(content))
    if content.removeprefix(codecs.BOM_UTF8).lstrip().startswith((b"{", b"[{")):
        return load_model(content), []
    options = options or ReadingOptions()
    grid = open_grid(Path(path), options, no_progress)
    return read_branches(grid, options) or read_sheet(path, options)
