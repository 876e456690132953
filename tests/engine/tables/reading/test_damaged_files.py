"""Whatever the bytes, the result is a sound table or an InputError."""

import io
import os
import random
import zipfile

import numpy as np
import pandas as pd
import pytest

from treeweb import samples
from treeweb.engine.errors import InputError
from treeweb.engine.tables.options import ReadingOptions
from treeweb.engine.tables.parquet import load_table, store_table
from treeweb.engine.tables.reading import read_file

# Raise this for a longer search.
ROUNDS = int(os.environ.get("DAMAGE_ROUNDS", "2"))
PIECES = [
    *"\",;\t|\n\r'\\ \0-.%(",
    *["\n\n", '""', "\ufeff", "é", "Total", "Note:", "1e999", "1,234", "03/04/25", "0000-00-00"],
    *["9999-12-31 24:00", "#N/A", "sep=", "１", "٣", "9" * 400, ",,,", "2020", "5 kg", "(1)", "$"],
]


def damage(content, draw):
    content = bytearray(content)
    for _change in range(draw.choice([1, 3, 20])):
        at, how = draw.randint(0, len(content)), draw.random()
        if how < 0.6:
            content[at : at + draw.randint(0, 3)] = draw.choice(PIECES).encode()
        elif how < 0.65:
            content[at : at + 1] = draw.randbytes(draw.randint(1, 4))
        elif how < 0.8:
            del content[at : at + draw.randint(1, 200)]
        elif how < 0.95:
            content[at:at] = content[draw.randint(0, len(content)) :][:100]
        else:
            del content[at:]
    return bytes(content)


def some_options(draw):
    choices = {
        "header_row": [0, 1, 2, 5],
        "last_row": [1, 3, 99],
        "separator": [",", ";", " ", "é", "'"],
        "encoding": ["utf-8", "utf-16", "cp1252"],
        "decimal": [".", ","],
        "date_order": ["dmy", "ymd"],
        "blank_markers": [("1",), ("yes", "")],
        "types": [{"Joined": "number", "Age": "date"}, {"Age": "category", "Plan": "date"}],
        "skip_long_rows": [True],
    }
    return ReadingOptions(**{k: draw.choice(v) for k, v in choices.items() if draw.random() < 0.15})


def is_read(path, options):
    try:
        reading = read_file(path, options, can_ask=True)
    except InputError as error:
        assert "%(" not in error.message.template or error.message.values
        return False
    store_table(reading.table, stored := io.BytesIO())
    table = load_table(stored)
    assert len(table) == len(reading.row_numbers) > 0
    assert len(table.names) == len(table.columns)
    for column in table.columns:
        assert len(column.texts()) == len(table)
        assert not np.isinf(column.data).any()
        assert len(set(column.labels) - {""}) == len(column.labels)
    return True


def sample_lines(draw):
    name = draw.choice(["churn.csv", "computer-purchase.csv", "transport.csv"])
    lines = (samples.FOLDER / name).read_bytes().splitlines(keepends=True)
    return b"".join(lines[: draw.choice([2, 4, 25])])


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_damaged_text(save, seed):
    draw = random.Random(seed)

    def content():
        if draw.random() < 0.3:
            return "".join(draw.choices([*PIECES, *"a1,\n" * 6], k=draw.randint(1, 40)))
        return damage(sample_lines(draw), draw)

    assert {is_read(save(content()), some_options(draw)) for _file in range(60)} == {True, False}


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_damaged_workbooks_and_parquet(save, xlsx, seed):
    draw = random.Random(seed)
    frame = pd.read_csv(samples.FOLDER / "churn.csv", nrows=12, parse_dates=["Joined"]).dropna()
    book = xlsx([list(frame), *frame.to_numpy().tolist()])
    assert is_read(save(book), None)
    is_read(save(damage(book, draw)), None)
    for _file in range(4):
        with (
            zipfile.ZipFile(io.BytesIO(book)) as old,
            zipfile.ZipFile(file := io.BytesIO(), "w") as new,
        ):
            victim = draw.choice([*old.namelist(), *["xl/worksheets/sheet1.xml"] * 9])
            for name in old.namelist():
                new.writestr(
                    name, damage(old.read(name), draw) if name == victim else old.read(name)
                )
        is_read(save(file.getvalue()), None)
    for _file in range(15):
        content = bytearray(frame.to_parquet(compression=None))
        content[draw.randrange(len(content))] = draw.randrange(256)
        is_read(save(bytes(content)), None)
