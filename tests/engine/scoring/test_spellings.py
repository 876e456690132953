"""New rows that are spelled otherwise than the training file get the same predictions."""

import unicodedata

import pytest

from treeweb.engine import TreeClassifier, read_table
from treeweb.engine.trees.sampling import make_sample
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.training import train


def table_text(cells):
    rows = [f"k;{cell};{'no' if place else 'yes'}\n" for place, cell in enumerate(cells)]
    return "key;x;y\n" + "".join(rows * 10)


@pytest.fixture
def read(tmp_path):
    def read(cells):
        (path := tmp_path / "table.csv").write_text(table_text(cells), encoding="utf-8")
        return read_table(path)

    return read


def tree_of(table):
    settings = Settings("y", ("x",), method="id3")
    return train(make_sample(table, settings), settings)


@pytest.mark.parametrize(
    ("trained", "new"),
    [
        (["TRUE", "FALSE"], ["true", "false"]),
        (["TRUE", "FALSE"], ["1", "0"]),
        (["1", "0"], ["TRUE", "FALSE"]),
        (["007", "012"], ["7.0", "12.0"]),
        (["007", "012"], ["'007", "'012"]),
        (["1", "2", "3+"], ["1,0", "2,0", "3+"]),
        (["Hòa Bình", "Huế"], ["HOÀ BÌNH", unicodedata.normalize("NFD", "huế")]),
        (["08:00", "14:00"], ["8:00:00", "2:00 PM"]),
        (["10-14", "3-5"], ["10 – 14", "3–5"]),
        (["2025-04", "2025-03"], ["2025-04-01", "2025-03-01"]),
        (["2025-04-03", "2025-03-04"], ["45750", "45720"]),
        (["2025-04-03", "2025-03-04"], ["3 Apr 2025", "4 Mar 2025"]),
        (["1234.5", "12.5"], ["1.234,5", "12,5"]),
    ],
)
def test_in_a_file_and_in_a_data_frame(read, score, trained, new):
    table = read(trained)
    expected = table["y"].texts()
    prediction, *_, notes = score(tree_of(table), table_text(new)).results()
    assert (prediction.texts(), set(notes.texts())) == (expected, {""})
    frame = table.to_pandas()
    model = TreeClassifier("id3").fit(frame[["x"]], frame["y"])
    assert model.predict(read(new).to_pandas()).tolist() == expected


@pytest.mark.parametrize("cells", [["03/04/2025", "20/03/2025"], ["45.123", "1.200,5"]])
def test_a_few_ambiguous_rows_are_read_as_in_training_and_that_is_said(read, score, cells):
    scored = score(tree_of(read(cells)), f"key,x\nk,{cells[0]}\n")
    assert scored.results()[0].texts() == ["yes"]
    assert "as in the training file" in str(*scored.report.warnings)
