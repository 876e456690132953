"""An uploaded SQLite file, whose tables are offered like the sheets of a workbook."""

from pathlib import Path

from msgspec.structs import replace

from treeweb.engine.errors import InputError
from treeweb.engine.i18n import message
from treeweb.engine.progress import Progress
from treeweb.engine.sources.address import Address, Guard
from treeweb.engine.sources.engines.sqlite import SQLite
from treeweb.engine.sources.source import open_source
from treeweb.engine.tables import limits
from treeweb.engine.tables.options import ReadingOptions
from treeweb.engine.tables.reading import Reading
from treeweb.engine.tables.report import Note
from treeweb.engine.tables.values import listed

# A view can be a query that never ends.
_SECONDS = 300


def read_sqlite(path: Path, options: ReadingOptions, progress: Progress) -> Reading:
    """The table that `options.sheet` names, or else the one with most rows. It is copied whole."""
    address = Address("sqlite", str(path), options={"immutable": "1"})
    with SQLite(address, Guard(_SECONDS, folders=(path,))) as database:
        database.heartbeat = lambda: progress(0)
        names = tuple(database.tables())
        if not names:
            raise InputError("The SQLite file has no tables.")
        chosen = options.sheet or database.largest_table() or names[0]
        source = open_source(database, chosen, options=options)
        limits.check_shape(source.rows, len(source.names))
        source.report = replace(source.report, sheets=names, sheet=chosen)
        if len(names) > 1 and not options.sheet:
            text = message(
                "The table “%(name)s” was read, because it has most rows. The file also has: "
                "%(names)s.",
                name=chosen,
                names=listed([name for name in names if name != chosen], 10),
            )
            source.report = replace(source.report, notes=(Note("sheet", text),))
        return source.copy(progress, can_ask=True)
