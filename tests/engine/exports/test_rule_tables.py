import csv
import io
import json

import openpyxl
import pytest
from msgspec.structs import replace

from tests.engine.rules.small_trees import AGE, NO, YES, age_cut, transport_tree, tree_of
from treeweb.engine.exports.rule_formats import export_rules
from treeweb.engine.rules.extraction import tree_rules
from treeweb.engine.rules.naming import with_rule_name
from treeweb.engine.splits.split import GroupSplit
from treeweb.engine.tables.conditions import Condition
from treeweb.engine.tables.steps import FilterRows
from treeweb.engine.trees.tree import ColumnInfo


def csv_rows(rule_set):
    return list(csv.DictReader(io.StringIO(export_rules(rule_set, "csv").decode("utf-8-sig"))))


def workbook_text(content):
    book = openpyxl.load_workbook(io.BytesIO(content))
    return " ".join(str(cell) for sheet in book for row in sheet.values for cell in row)


def test_csv_is_a_header_and_one_line_a_rule():
    rule_set = tree_rules(transport_tree())
    assert len(export_rules(rule_set, "csv").splitlines()) == 7
    [merged] = [row for row in csv_rows(rule_set) if "Cao or Vừa" in row["Sentence"]]
    assert [merged[name] for name in ("Prediction", "Rows", "Confidence", "Lift")] == [
        "Taxi",
        "4",
        "1",
        "3",
    ]


def test_a_class_that_looks_like_a_formula_is_text_and_a_negative_number_is_not():
    rule_set = tree_rules(tree_of([age_cut(30), NO, YES], AGE, classes=("=1+1", "-5")))
    assert [row["Prediction"] for row in csv_rows(rule_set)] == ["'=1+1", "-5"]
    sheet = openpyxl.load_workbook(io.BytesIO(export_rules(rule_set, "xlsx")))["Rules"]
    assert (sheet["C2"].value, sheet["C2"].data_type) == ("=1+1", "s")
    assert (sheet["F2"].value, "%" in sheet["F2"].number_format) == (0.75, True)


def test_small_rates_are_shown_as_different():
    tree = tree_of([age_cut(30), (999, 1), (4, 996)], AGE)
    text = export_rules(tree_rules(tree), "text").decode()
    assert "99.9% right" in text
    assert "99.6% right" in text


@pytest.mark.parametrize("format", ["text", "csv", "xlsx", "sql", "python", "pmml"])
def test_each_export_carries_the_steps_and_says_when_it_is_partial(format):
    tree = tree_of([age_cut(30), NO, YES], AGE)
    steps = (FilterRows(Condition("age", low=18.0)),)
    whole = tree_rules(replace(tree, settings=replace(tree.settings, steps=steps)))
    for rule_set in (whole, whole.showing(whole.rules[1:])):
        content = export_rules(rule_set, format)
        text = workbook_text(content) if format == "xlsx" else content.decode()
        assert "Only rows where age ≥ 18 are used." in text
        assert "the tree’s own rules" in text
        assert ("Partial: 1 of the 2 rules" in text) == (rule_set is not whole)


@pytest.mark.parametrize("format", ["text", "csv", "xlsx", "sql", "python", "pmml", "json"])
def test_each_export_carries_a_rules_name(format):
    own = tree_rules(tree_of([age_cut(30), NO, YES], AGE))
    content = export_rules(tree_rules(with_rule_name(own.tree, own.rules[1], "Đã lớn")), format)
    assert "Đã lớn" in (workbook_text(content) if format == "xlsx" else content.decode())


def test_json_gives_each_rule_with_its_conditions():
    document = json.loads(export_rules(tree_rules(tree_of([age_cut(30), NO, YES], AGE)), "json"))
    rule = document["rules"][1]
    assert (rule["conditions"], rule["prediction"]) == ([{"column": "age", "low": 30}], "yes")
    assert (rule["rows"], rule["confidence"], document["partial"]) == (5, 0.8, False)


def test_thousands_of_values_go_whole_to_a_sheet_of_their_own():
    towns = tuple(f"Township number {n}" for n in range(5000))
    split = GroupSplit("town", (towns[:2400], towns[2400:]), 1, 1)
    rule_set = tree_rules(tree_of([split, YES, NO], ColumnInfo("town", "category", towns)))
    book = openpyxl.load_workbook(io.BytesIO(export_rules(rule_set, "xlsx")))
    assert [row[1] for row in book["Rules"].values][1:] == [
        "If town is in list 1 (2,400 values), then buys is yes",
        "If town is not in list 1 (2,400 values), then buys is no",
    ]
    assert list(book["Lists of values"].values)[1:] == [(1, "town", t) for t in towns[:2400]]
