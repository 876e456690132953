"""The stated limits on a file, and the refusals past them."""

from treeweb.engine.errors import InputError

GIB = 2**30
MAX_FILE_BYTES = GIB
MAX_UNPACKED_BYTES = 2 * GIB
MAX_ROW_BYTES = 4 * 2**20
MAX_COLUMNS = 2_000
MAX_CELLS = 200_000_000
# The workbook parser's own limit on the range that a sheet spans, empty cells included.
MAX_SHEET_CELLS = 100_000_000


class TooLarge(InputError):
    """For memory. A command leaves such a CSV or Parquet file on disk, as a large source."""


def check_file_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise TooLarge(
            "The file is larger than the limit of %(limit)s GiB. Remove columns or rows.",
            limit=MAX_FILE_BYTES // GIB,
        )


def check_unpacked_size(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise TooLarge(
            "The file unpacks to more than the limit of %(limit)s GiB. "
            "Save the table alone, as CSV.",
            limit=MAX_UNPACKED_BYTES // GIB,
        )


def check_shape(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(
            "The table has %(columns)s columns, and the limit is %(limit)s. Remove columns.",
            columns=columns,
            limit=MAX_COLUMNS,
        )
    if rows * columns > MAX_CELLS:
        raise TooLarge(
            "The table has more cells than the limit of %(limit)s. Remove columns or rows.",
            limit=MAX_CELLS,
        )
