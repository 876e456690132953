import csv
import io
import json

import openpyxl
import pypdf
import pytest
from msgspec.structs import replace

from tests.engine.rules.small_trees import AGE, age_cut, tree_of
from treeweb.engine.exports.rule_formats import ExportOptions, export_rules
from treeweb.engine.rules.extraction import tree_rules
from treeweb.engine.rules.selection import Selection, select_rules
from treeweb.engine.splits.totals import Totals
from treeweb.engine.trees.editing.edits import set_outcome

# Rates of 8%, 41%, 4% and 11%: every leaf's likelier class is "no".
TRAIN = ((920, 80), (590, 410), (960, 40), (890, 110))
# The first holds, the second holds, the third is far higher, and the last has too few rows.
ASIDE = ((184, 16), (120, 80), (160, 40), (2, 0))


def segments(outcome="yes", train=TRAIN, aside=ASIDE):
    tree = tree_of([age_cut(20, 30, 40), *train], AGE)
    if aside:
        counts = (tuple(map(sum, zip(*aside, strict=True))), *aside)
        pairs = zip(tree.nodes, counts, strict=True)
        nodes = tuple(node.with_totals(node.train, Totals(sum(c), c)) for node, c in pairs)
        tree = replace(tree, nodes=nodes)
    return tree_rules(set_outcome(tree, outcome))


def numbers(rule_set, **selection):
    return [rule.number for rule in select_rules(rule_set, Selection(**selection)).shown]


def exported(rule_set, format):
    return export_rules(rule_set, format, ExportOptions(for_excel=False))


def pdf_text(rule_set):
    pages = pypdf.PdfReader(io.BytesIO(exported(rule_set, "pdf"))).pages
    return " ".join(" ".join(page.extract_text() for page in pages).split())


def test_leaves_of_one_class_are_segments_with_the_highest_rate_first():
    assert exported(segments(None), "text").startswith(b"1. buys is always no")
    lines = exported(segments(), "text").decode().splitlines()
    assert lines[:3] == [
        "2. buys is yes for 41.0% of the rows (lift 2.56) where 20 ≤ age < 30",
        "   Training rows: 1,000. So far 25.0% of the rows hold 64.1% of “yes”.",
        "   Set-aside rows: 200. So far 33.2% of the rows hold 58.8% of “yes”. "
        "Held when tested: 40.0%, expected 33.6%–48.5%.",
    ]
    assert [line[0] for line in lines[:12:3]] == ["2", "4", "1", "3"]


def test_numbers_stay_with_their_rules_whatever_the_outcome():
    yes, no = segments("yes"), segments("no")
    assert [rule.conditions for rule in yes.rules] == [rule.conditions for rule in no.rules]
    assert (numbers(yes), numbers(no)) == ([2, 4, 1, 3], [3, 1, 4, 2])


def test_filters_and_sorts_go_by_the_outcome():
    rule_set = segments()
    assert numbers(rule_set, min_rate=0.1) == [2, 4]
    assert numbers(rule_set, sort="lift") == [3, 1, 4, 2]
    assert numbers(rule_set, sort="aside_rate", descending=True) == [2, 3, 1, 4]
    assert numbers(rule_set, search="40") == [4, 3]
    assert numbers(rule_set, search="41") == []


def test_each_segment_says_whether_its_rate_held():
    rule_set = segments()
    verdicts = [rule_set.standing(rule).verdict for rule in rule_set.rules]
    assert verdicts == ["Held", "Held", "Higher", "Too few rows"]
    assert segments("no").standing(rule_set.rules[2]).verdict == "Lower"
    assert "2 of the 3 that have enough rows" in rule_set.gains.held_sentence


def test_json_has_the_rate_beside_the_predicted_class():
    first, *_, last = json.loads(exported(segments(), "json"))["rules"]
    assert (first["number"], first["prediction"], first["confidence"]) == (2, "no", 0.59)
    assert (first["rate"], first["lift"], first["rows_so_far"]) == (0.41, 0.41 / 0.16, 0.25)
    assert (first["set_aside"]["held"], last["set_aside"]["held"]) == (True, False)
    assert last["found_so_far"] == last["set_aside"]["found_so_far"] == 1


def test_a_filter_leaves_the_running_totals_those_of_the_whole_table():
    part = select_rules(segments(), Selection(search="age >= 40"))
    (row,) = csv.DictReader(io.StringIO(exported(part, "csv").decode()))
    assert (row["Rule"], row["Rate"], row["Rows so far"]) == ("4", "0.11", "0.5")
    assert (row["Prediction"], row["Confidence"], row["Share"]) == ("no", "0.89", "0.25")


def test_the_workbook_has_the_gains_by_tenth():
    book = openpyxl.load_workbook(io.BytesIO(exported(segments(), "xlsx")))
    header, *rows = book["By tenth"].values
    rates = [row[header.index("Rate")] for row in rows]
    assert rates == pytest.approx([0.41, 0.41, 0.26, 0.11, 0.11, 0.08, 0.08, 0.06, 0.04, 0.04])


def test_the_report_speaks_of_finding():
    text = pdf_text(segments())
    assert (
        "25% of the rows hold 44% of the cases where buys is “yes”" in text and "By tenth" in text
    )
    assert text.index("20 ≤ age < 30") < text.index("age < 20")
    assert "guessing" not in text and "Mistakes" not in text


@pytest.mark.parametrize(
    "rule_set",
    [
        segments(aside=None),
        segments(aside=((5, 0),) * 4),
        segments(train=((0, 0), *TRAIN[1:])),
        tree_rules(set_outcome(tree_of((9, 1), AGE), "yes")),
    ],
    ids=["none set aside", "no outcome set aside", "an empty leaf", "the root"],
)
def test_every_table_is_exported_when_rows_are_lacking(rule_set):
    rows = list(csv.DictReader(io.StringIO(exported(rule_set, "csv").decode())))
    assert len(rows) == len(rule_set.rules) and float(rows[-1]["Found so far"]) == 1
    assert openpyxl.load_workbook(io.BytesIO(exported(rule_set, "xlsx")))["Rules"].max_row > 1
    assert json.loads(exported(rule_set, "json"))["rules"][0]["rate"] > 0
    assert b"buys is yes for" in exported(rule_set, "text")
    assert "The segments" in pdf_text(rule_set)
