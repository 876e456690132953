"""`predict`, the one-case form and the exported programs agree on files as people write them."""

import ast
import io
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path

import msgspec
import numpy as np
import pytest

from tests.engine.rules.raw_files import CATEGORIES, NOTATIONS, assert_agreement, raw_case
from tests.engine.rules.runners import fault_case, python_module, run_python, run_sqlite
from treeweb.engine.exports.code.caveats import unread_columns
from treeweb.engine.exports.code.pmml import pmml_bytes
from treeweb.engine.exports.code.sql import sql_text
from treeweb.engine.i18n import use_language
from treeweb.engine.rules.extraction import tree_rules
from treeweb.engine.scoring.case import score_case
from treeweb.engine.tables import notation as package
from treeweb.engine.tables.notation import Notation
from treeweb.engine.tables.parquet import load_table, store_table
from treeweb.engine.tables.reading import read_table
from treeweb.engine.trees.document import dump_tree, load_tree


@pytest.mark.parametrize("notation", NOTATIONS)
def test_all_agree_on_every_notation(notation, tmp_path):
    case = raw_case(notation, tmp_path)
    tree = case.rule_set.tree
    assert load_tree(dump_tree(tree)) == tree
    if notation not in CATEGORIES:
        read = read_table(case.path).columns[0].data
        np.testing.assert_allclose(read, np.array(case.values, dtype=float), rtol=1e-14)
    assert case.predicted(case.rows) == case.classes
    for language, rows in (("en", case.rows[::2]), ("vi", case.rows[1::2])):
        with use_language(language):
            assert [score_case(tree, row).prediction for row in rows] == [r["y"] for r in rows]
    assert unread_columns(case.rule_set, "sql") == []
    assert_agreement(case, run_python)
    assert_agreement(case, run_sqlite)


@pytest.mark.parametrize(
    ("trained", "scored"),
    [
        *((name, name) for name in ("single_quotes", "zero_width", "salary_k", "trailing_minus")),
        *((name, name) for name in ("date_month_name", "date_serial", "date_yyyymmdd")),
        ("bool", "bool_new"),
        ("clock", "clock_new"),
    ],
)
def test_programs_give_the_answers_of_predict(trained, scored):
    rule_set, rows, expected = fault_case(trained, scored)
    assert len(set(expected)) == 2
    assert run_python(rule_set, rows) == run_sqlite(rule_set, rows) == expected


def test_a_cell_that_sql_cannot_read_is_announced_and_gets_no_answer(tmp_path):
    case = raw_case("{} .", tmp_path, more=["12 or 13"])
    odd = [row["x"] for row in case.rows].index("12 or 13")
    assert run_python(case.rule_set, case.rows) == case.classes
    expected = [*case.classes[:odd], None, *case.classes[odd + 1 :]]
    assert run_sqlite(case.rule_set, case.rows) == expected
    [sentence] = unread_columns(case.rule_set, "sql")
    assert "“x”" in sentence and "1234.5" in sentence
    assert sentence in sql_text(case.rule_set) and sentence in pmml_bytes(case.rule_set).decode()
    assert unread_columns(case.rule_set, "python") == []


@pytest.mark.parametrize("header", [" Thu nhập ", "Thu\nnhập", "Thu nha\u0323\u0302p"])
def test_a_column_is_found_under_the_header_that_the_file_gave_it(header, tmp_path):
    case = raw_case("{} ,", tmp_path, header=header)
    assert case.rule_set.tree.used_columns == ("Thu nhập",)
    assert run_python(case.rule_set, case.rows) == case.classes
    assert run_sqlite(case.rule_set, case.rows) == case.classes


@pytest.mark.parametrize("run", [run_python, run_sqlite])
def test_typed_and_plain_cells_keep_their_meaning(run, tmp_path):
    case = raw_case("đồng", tmp_path)
    cells = [1.234, "1.25", "1.234", "1,234.5"]
    rows = [{"x": cell} for cell in cells]
    plain = case.predicted([{"x": cell, "y": "?"} for cell in ("1,234", "1,25", "1234")])
    assert plain[0] != plain[2]
    assert run(case.rule_set, rows) == [*plain, None]


def test_the_added_column_does_not_hide_behind_one_of_the_table(tmp_path):
    case = raw_case("{} kg .", tmp_path, header="Prediction")
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE TABLE data AS SELECT 99.25 AS Prediction")
        query = f'SELECT "prediction (2)" FROM ({sql_text(case.rule_set)})'
        assert database.execute(query).fetchall()[0][0].startswith("class 99.")


def test_a_stored_table_keeps_its_notation(tmp_path):
    table = read_table(raw_case("đồng", tmp_path, header="x ").path)
    store_table(table, stored := io.BytesIO())
    assert load_table(stored)["x"].notation == table["x"].notation
    assert table["x"].notation.forms == ("-9 ₫", "9 ₫")


@pytest.mark.parametrize(
    ("notation", "released"),
    [
        ("{} kg .,", {"convention": ",", "units": ["kg"]}),
        ("{}% .", {"convention": "."}),
        (" ${}  ,.", {"convention": ".", "units": ["$"]}),
        ("%d-%m-%Y %H:%M", {"convention": "dmy"}),
        ("{m}/{d}/%Y {h}:%M:%S %p", {"convention": "mdy"}),
    ],
)
def test_a_tree_of_the_first_release_still_reads_its_training_file(notation, released, tmp_path):
    case = raw_case(notation, tmp_path)
    tree = case.rule_set.tree
    column = msgspec.structs.replace(tree.columns[0], notation=msgspec.convert(released, Notation))
    rule_set = tree_rules(msgspec.structs.replace(tree, columns=(column,)))
    assert run_python(rule_set, case.rows) == run_sqlite(rule_set, case.rows) == case.classes


def test_the_source_that_python_exports_carry_fits_in_one_module(tmp_path):
    names = Counter()
    for path in Path(package.__file__).parent.glob("[a-z]*.py"):
        body = ast.parse(path.read_text(encoding="utf-8")).body
        targets = [target for node in body for target in getattr(node, "targets", ())]
        assigned = {n.id for each in targets for n in ast.walk(each) if isinstance(n, ast.Name)}
        names.update(assigned | {node.name for node in body if hasattr(node, "name")})
    assert names.most_common(1)[0][1] == 1
    module = python_module(raw_case("8:30", tmp_path).rule_set)
    assert names.keys() <= module.keys()
    assert not any("treeweb" in getattr(each, "__module__", "") for each in module.values())
