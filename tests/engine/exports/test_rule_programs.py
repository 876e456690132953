"""The hard cases of the exported programs, one by one."""

import sqlite3
from datetime import date
from xml.etree import ElementTree

import numpy as np
import pytest

from tests.engine.rules.random_trees import AWKWARD
from tests.engine.rules.runners import python_module, run_sqlite
from tests.engine.rules.small_trees import AGE, NO, YES, age_cut, balanced_tree, chain_tree, tree_of
from treeweb.engine.exports.code.dialects import DIALECTS
from treeweb.engine.exports.code.pmml import pmml_bytes
from treeweb.engine.exports.code.sql import sql_text
from treeweb.engine.rules.extraction import tree_rules
from treeweb.engine.splits.split import CutSplit, GroupSplit
from treeweb.engine.tables.table import Column, Table
from treeweb.engine.trees.sampling import make_sample
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.training import train
from treeweb.engine.trees.tree import ColumnInfo


def answers(tree, name, values):
    """What both Python and SQLite say."""
    rule_set, rows = tree_rules(tree), [{name: value} for value in values]
    by_python = list(map(python_module(rule_set)["predict"], rows))
    assert run_sqlite(rule_set, rows) == by_python
    return by_python


def one_label(label, *others, name="x", **tree_options):
    """Yes for this label alone; blanks and unseen values are no."""
    split = GroupSplit(name, ((label,), others), 1, 1)
    column = ColumnInfo(name, "category", (label, *others))
    return tree_of([split, YES, NO], column, **tree_options)


@pytest.mark.parametrize(
    "pair", [(0.000001, 0.000002), (0.3, 0.30000000000000004), (16777216.0, 16777217.0)]
)
def test_close_numbers_stay_apart(pair):
    target = Column.from_codes("y", np.array([0, 1] * 5), ("low", "high"))
    settings = Settings("y", ("x",), method="cart", prune=False)
    table = Table((Column("x", "number", np.array(pair * 5)), target))
    tree = train(make_sample(table, settings), settings)
    assert answers(tree, "x", [*pair, *map(repr, pair)]) == ["low", "high"] * 2


@pytest.mark.parametrize("text", [*AWKWARD, "a\nb", "'); DROP TABLE data; --", '"""'])
def test_awkward_text_is_only_text(text):
    tree = one_label(text, "other", name=text, classes=("no", text), target=text + "?")
    assert answers(tree, text, [text, "other", "new", None]) == [text, "no", "no", "no"]
    assert ElementTree.fromstring(pmml_bytes(tree_rules(tree))).get("version") == "4.4"


def test_case_and_spaces_are_ignored_but_accents_are_not():
    spellings = ["THẤP  NHẤT", " thấp\u00a0nhất ", "Tha\u0302\u0301p nha\u0302\u0301t", "Thap nhat"]
    assert answers(one_label("Thấp nhất", "Cao"), "x", spellings) == ["yes", "yes", "yes", "no"]


@pytest.mark.parametrize("label", ["Hòa Thủy", "Hoà Thuỷ"])
def test_a_tone_mark_matches_in_either_place(label):
    spellings = ["HÒA THỦY", "hoà thuỷ", "Hoa Thuy"]
    assert answers(one_label(label, "Cao"), "x", spellings) == ["yes", "yes", "no"]


def test_spellings_kept_apart_in_training_stay_apart():
    assert answers(one_label("yes", "Yes"), "x", ["yes ", "Yes", "YES"]) == ["yes", "no", "no"]


def test_codes_and_truth_values_match_as_databases_store_them():
    assert answers(one_label("007", "8"), "x", [7, 7.0, "007", 8]) == ["yes", "yes", "yes", "no"]
    assert answers(one_label("TRUE", "FALSE"), "x", [True, "true", False]) == ["yes", "yes", "no"]


def test_a_stored_infinity_is_a_blank():
    tree = tree_of([age_cut(30), NO, YES], AGE)
    assert answers(tree, "age", [np.inf, -np.inf, 1e300]) == ["no", "no", "yes"]


def test_a_root_alone_answers_every_row():
    assert answers(tree_of(YES, AGE), "other", [1, None]) == ["yes", "yes"]


@pytest.mark.parametrize("tree", [chain_tree(1500), balanced_tree(1500)], ids=["deep", "wide"])
def test_large_trees_stay_within_the_limits_of_nesting(tree):
    ages = [0, 1, 700, 701, 1498, 1499]
    assert answers(tree, "age", ages) == ["no", "yes"] * 3
    lines = sql_text(tree_rules(tree), "sqlserver").splitlines()
    depth = np.cumsum([line.count("CASE") - line.count("END") for line in lines])
    assert depth.max() <= 10


def test_a_number_or_date_that_could_be_misread_gets_no_answer():
    by_age = tree_rules(tree_of([age_cut(30), NO, YES], AGE))
    assert run_sqlite(by_age, [{"age": text} for text in ("1,200", " 31 ", "?")]) == [
        None,
        "yes",
        "no",
    ]
    with pytest.raises(ValueError, match="28,7"):
        python_module(by_age)["predict"]({"age": "28,7"})
    by_day = tree_rules(tree_of([CutSplit("day", (0.0,), 0), NO, YES], ColumnInfo("day", "date")))
    assert run_sqlite(by_day, [{"day": "03/04/2025"}, {"day": "2025-04-03T10:00"}]) == [None, "yes"]
    assert python_module(by_day)["predict"]({"day": date(2025, 4, 3)}) == "yes"


def test_python_reads_numbers_as_people_write_them():
    predict = python_module(tree_rules(tree_of([age_cut(30), NO, YES], AGE)))["predict"]
    texts = ["$1,200", "(300)", "3000%", "2999%", "#DIV/0!"]
    assert [predict({" AGE": text}) for text in texts] == ["yes", "no", "yes", "no", "no"]
    assert [predict({"age": text}, decimal=",") for text in ("28,7", "1.200 ₫")] == ["no", "yes"]
    with pytest.raises(KeyError, match="age"):
        predict({"years": 3})


def test_a_missing_column_is_an_error_in_sqlite_not_a_string():
    with pytest.raises(sqlite3.OperationalError, match="no such column"):
        run_sqlite(tree_rules(one_label("a", "b")), [{"y": "a"}])


def test_the_table_can_be_named():
    sql = sql_text(tree_rules(tree_of(YES, AGE)), "sqlserver", "sales.my ]rows")
    assert sql.endswith("FROM [sales].[my ]]rows] data\n")


@pytest.mark.parametrize(
    ("dialect", "literal"),
    [
        ("sqlite", "('O''B' || CHAR(92))"),
        ("postgresql", "('O''B' || CHR(92))"),
        ("mysql", "CONCAT(_utf8mb4'O''B', CHAR(92 USING utf8mb4))"),
        ("sqlserver", "(N'O''B' + NCHAR(92))"),
    ],
)
def test_no_literal_depends_on_how_a_server_treats_backslashes(dialect, literal):
    assert DIALECTS[dialect].string("O'B\\") == literal


def test_pmml_lists_only_the_classes_that_a_leaf_has():
    classes = tuple(map(str, range(50)))
    leaves = [tuple(3 * (place == own) for place in range(50)) for own in (7, 9)]
    pmml = pmml_bytes(tree_rules(tree_of([age_cut(30), *leaves], AGE, classes=classes)))
    counts = ElementTree.fromstring(pmml).iterfind(".//{*}ScoreDistribution")
    assert [(each.get("value"), each.get("recordCount")) for each in counts] == [
        ("7", "3"),
        ("9", "3"),
    ]
