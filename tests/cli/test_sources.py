import csv
import json

import pyarrow.parquet as pq
import pytest

from tests.connections import customers
from tests.sources import Place
from treeweb.cli import main
from treeweb.engine.tables import limits
from treeweb.engine.trees.document import load_tree


def run(*arguments):
    return main(list(map(str, arguments)))


@pytest.mark.parametrize("engine", ["sqlite", "parquet", "csv"])
def test_train_inspect_and_predict_on_a_source(engine, tmp_path, capsys):
    place, table, tree = Place(engine, tmp_path), customers(), tmp_path / "tree.json"
    place.create("customers", table)
    source = (
        ["--database", place.url, "--table", "customers"] if engine == "sqlite" else [place.path]
    )
    assert run("train", *source, "--target", "left", "--sample-rows", 1000, "--out", tree) == 0
    assert "counted on all rows" in capsys.readouterr().out
    assert load_tree(tree.read_bytes()).root.sums[1] == table["Left"].to_pylist().count("Yes")

    assert run("inspect", *source, "--json") == 0
    assert json.loads(capsys.readouterr().out)["rows"] == 4000
    assert run("inspect", *source, "--json", "--sample-rows", 1000) == 0
    assert json.loads(capsys.readouterr().out)["sampled_from"] == 4000

    assert run("predict", tree, *source, "--out", tmp_path / "scored.parquet") == 0
    assert run("predict", tree, *source) == 0
    printed = list(csv.DictReader(capsys.readouterr().out.splitlines()))
    scored = pq.read_table(tmp_path / "scored.parquet")
    assert [float(row["chance"]) for row in printed] == scored["chance"].to_pylist()
    assert [int(row["Age"]) for row in printed] == table["Age"].to_pylist()


def test_a_file_past_the_limits_stays_on_disk(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 10_000)
    monkeypatch.setattr("treeweb.engine.sources.source.SAMPLE_ROWS", 1000)
    pq.write_table(customers(), file := tmp_path / "rows.parquet")
    assert run("train", file, "--target", "Left", "--out", tree := tmp_path / "tree.json") == 0
    assert load_tree(tree.read_bytes()).root.rows == 4000
    assert run("predict", tree, file, "--out", out := tmp_path / "scored.csv") == 0
    assert len(out.read_text().splitlines()) == 4001


def test_mistakes_are_named_and_nothing_is_overwritten(tmp_path, capsys):
    place, tree = Place("sqlite", tmp_path), tmp_path / "tree.json"
    place.create("customers", customers(200))
    train = ["train", "--target", "Left", "--out"]
    assert run(*train, tree, "--database", place.url, "--query", "SELECT * FROM customers") == 0
    for arguments, cause in [
        ([*train, tree], "either a file or a database"),
        ([*train, tree, place.path], "The tables are: customers"),
        ([*train, place.path, "--database", place.url, "--table", "customers"], "overwrite"),
        (["predict", tree, tmp_path, "--out", tmp_path / "scored.csv"], "replace an input"),
        (["inspect", "--database", place.url, "--query", "SELECT nope FROM customers"], "nope"),
    ]:
        assert run(*arguments) == 2
        assert cause in capsys.readouterr().err
