"""Each Parquet type is read as what it means, not as how it is stored."""

import io
import subprocess
import sys
from datetime import time, timedelta
from decimal import Decimal
from uuid import UUID

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

LONG = ["12345678901234567890123456789012345678", "12345678901234567890123456789012345679"]
KEY = UUID("f81d4fae-7dec-11d0-a765-00a0c91e6bf6")


def parquet(**columns):
    pq.write_table(pa.table(columns), file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    ("cells", "kind", "texts"),
    [
        ([*map(Decimal, LONG)], pa.decimal128(38, 0), LONG),
        ([Decimal(LONG[0][:20]), Decimal(0)], pa.decimal128(38, 10), [LONG[0][:20], "0"]),
        ([Decimal(7), None], pa.decimal128(38, 0), ["7", ""]),
        ([2**64 - 1, 2**64 - 2], pa.uint64(), [str(2**64 - 1), str(2**64 - 2)]),
        ([KEY.bytes, None], pa.uuid(), [str(KEY), ""]),
        ([b"\xff\x00", b"\x12\x34"], pa.binary(), ["0xff00", "0x1234"]),
        ([b"\x00\x01", None], pa.binary(2), ["0x0001", ""]),
        (["Huế".encode(), b"two\nlines"], pa.large_binary(), ["Huế", "two\nlines"]),
        ([timedelta(minutes=90), timedelta(days=-2)], pa.duration("ns"), ["1.5", "-48"]),
        ([timedelta(minutes=90), None], pa.duration("s"), ["1.5", ""]),
        ([time(8, 30), None], pa.time64("us"), ["08:30:00", ""]),
        (['{"a": 1}', None], pa.json_(), ['{"a": 1}', ""]),
        ([1.5, None], pa.float16(), ["1.5", ""]),
        ([None, None], pa.null(), ["", ""]),
    ],
)
def test_stored_types(read, cells, kind, texts):
    table = read(parquet(value=pa.array(cells, kind), other=[1, 2])).table
    assert (table["value"].texts(), table["other"].texts()) == (texts, ["1", "2"])


def test_the_fields_of_a_record_are_columns(read):
    table = read(parquet(home=[{"town": "Huế", "floor": 2}, None])).table
    assert (table["home.town"].texts(), table["home.floor"].texts()) == (["Huế", ""], ["2", ""])


def test_periods_are_spelled_whether_or_not_pandas_is_loaded(save, read):
    periods = {unit: pd.PeriodIndex(["2025-04-03", None], freq=unit) for unit in "MQD"}
    content = pd.DataFrame(periods).to_parquet()
    expected = [["2025-04", ""], ["2025Q2", ""], ["2025-04-03", ""]]
    assert [column.texts() for column in read(content).table.columns] == expected
    code = "import sys; from treeweb.engine import read_table; table = read_table(sys.argv[1]); "
    code += "print([column.texts() for column in table.columns])"
    printed = subprocess.check_output([sys.executable, "-c", code, save(content)], text=True)
    assert printed.strip() == str(expected)


def test_rows_can_be_skipped(read):
    assert read(parquet(n=[5, 6, 7]), skip_rows=(2,)).table["n"].texts() == ["5", "7"]


def test_a_record_within_a_record_gives_columns_too(read):
    table = read(parquet(home=[{"place": {"town": "Huế"}}, {"place": {"town": "Vinh"}}])).table
    assert table["home.place.town"].texts() == ["Huế", "Vinh"]
