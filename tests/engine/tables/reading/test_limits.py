"""A file past a stated limit is refused in a process that has no room to load it."""

import io
import subprocess
import sys
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from treeweb.engine.tables import limits

# The cap is on top of what the imports take, which varies with the machine's cores.
READ_UNDER_A_CAP = """
import resource, sys
import pyarrow.parquet
from treeweb.engine.errors import InputError
from treeweb.engine.tables.reading import read_table

pyarrow.array([1])
used = int(open("/proc/self/status").read().split("VmData:")[1].split()[0]) * 1024
resource.setrlimit(resource.RLIMIT_DATA, (used + 150 * 2**20, -1))
try:
    read_table(sys.argv[1])
except InputError as error:
    print(error)
"""


def too_many_bytes(file, xlsx):
    file.truncate(limits.MAX_FILE_BYTES + 1)


def too_many_columns(file, xlsx):
    file.write((b"1," * limits.MAX_COLUMNS + b"1\n") * 5000)


def too_many_cells(file, xlsx):
    file.write(b",".join(b"c%d" % column for column in range(400)) + b"\n")
    for _part in range(501):
        file.write((b"1" + b"," * 399 + b"\n") * 1000)


def too_many_cells_in_short_rows(file, xlsx):
    file.write(b",".join(b"c%d" % column for column in range(2000)) + b"\n" + b"1,2\n" * 100_001)


def too_many_parquet_cells(file, xlsx):
    pq.write_table(pa.table({str(column): pa.nulls(201_000) for column in range(1000)}), file)


def too_many_sheet_columns(file, xlsx):
    file.write(xlsx([range(limits.MAX_COLUMNS + 1)] * 2))


def too_much_unpacked(file, xlsx):
    with zipfile.ZipFile(book := io.BytesIO(xlsx([["a"], [1]])), "a") as archive:
        archive.writestr("xl/worksheets/sheet2.xml", " ")
        archive.getinfo("xl/worksheets/sheet2.xml").file_size = limits.MAX_UNPACKED_BYTES
    file.write(book.getvalue())


def a_stray_cell_far_away(file, xlsx):
    file.write(xlsx([["a"], [1]], lambda sheet: sheet.cell(1_000_000, 16_000, "x")))


@pytest.mark.linux
@pytest.mark.parametrize(
    ("write", "limit"),
    [
        (too_many_bytes, "1 GiB"),
        (too_many_columns, "2,000"),
        (too_many_cells, "200,000,000"),
        (too_many_cells_in_short_rows, "200,000,000"),
        (too_many_parquet_cells, "200,000,000"),
        (too_many_sheet_columns, "2,000"),
        (too_much_unpacked, "2 GiB"),
        (a_stray_cell_far_away, "100,000,000"),
    ],
)
def test_a_file_past_a_limit_is_refused_under_a_memory_cap(tmp_path, xlsx, write, limit):
    path = tmp_path / "file"
    with path.open("wb") as file:
        write(file, xlsx)
    command = [sys.executable, "-c", READ_UNDER_A_CAP, path]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    path.unlink()
    assert limit in result.stdout, result.stderr


def test_the_widest_table_is_read(read):
    names = ",".join(f"c{column}" for column in range(limits.MAX_COLUMNS))
    table = read("\n".join([names, *[",".join(["1", "a"] * 1000)] * 3])).table
    assert (len(table), len(table.columns)) == (3, limits.MAX_COLUMNS)
