"""Running exported programs on rows."""

import csv
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from treeweb.engine.exports.code.python import python_text
from treeweb.engine.exports.code.sql import sql_text
from treeweb.engine.rules.extraction import tree_rules
from treeweb.engine.rules.naming import with_rule_name
from treeweb.engine.rules.shortening import deciding_rules, shorten
from treeweb.engine.scoring.files import score_file
from treeweb.engine.tables.reading import read_table
from treeweb.engine.trees.editing.edits import set_outcome
from treeweb.engine.trees.sampling import make_sample
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.training import train

FAULTS = Path(__file__).parents[2] / "faults"


def fault_case(trained, scored):
    """The rules learned from one file, the rows of another, and what `predict` gives them."""
    table, path = read_table(FAULTS / f"{trained}.csv"), FAULTS / f"{scored}.csv"
    settings = Settings("y", (table.names[0],), method="cart", prune=False)
    tree = train(make_sample(table, settings), settings)
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    return tree_rules(tree), rows, score_file(tree, path).results()[0].texts()


def rule_sets(case):
    """The tree's own rules and the shortened list, each whole and in part."""
    own = tree_rules(case.tree)
    named = with_rule_name(case.tree, own.rules[0], "O'Brien */ <&>")
    for rule_set in (tree_rules(named), shorten(case.tree, case.sample)):
        yield rule_set
        yield rule_set.showing(rule_set.rules[::-2])


def rate_sets(case, folder):
    """The case as a tree of rates, whole and in part, each with what a scored file gains."""
    tree = set_outcome(case.tree, case.tree.classes[1])
    return _result_sets(
        replace(case, tree=tree), folder, "prediction confidence rule chance segment"
    )


def number_sets(case, folder):
    return _result_sets(case, folder, "prediction low high rule segment")


def _result_sets(case, folder, expected_names):
    tree = with_rule_name(case.tree, tree_rules(case.tree).rules[-1], "O'Brien */ <&> \\ Huế")
    columns = replace(case, tree=tree).scores(folder).columns()
    cells = [c.data.tolist() if c.kind == "number" else c.texts() for c in columns]
    names = [column.name for column in columns]
    assert names == expected_names.split()
    scored = [dict(zip(names, row, strict=True)) for row in zip(*cells, strict=True)]
    own = tree_rules(tree)
    for rule_set in (own, own.showing(own.rules[::-2])):
        shown = {rule.number for rule in rule_set.shown}
        yield rule_set, [row if row["rule"] in shown else dict.fromkeys(row) for row in scored]


def expected_labels(rule_set, table):
    """By the rule list itself; None where the deciding rule is not among those shown."""
    shown = {rule.number: rule_set.tree.classes[rule.label] for rule in rule_set.shown}
    deciding = deciding_rules([rule.conditions for rule in rule_set.rules], table)
    return [shown.get(position + 1) for position in deciding.tolist()]


def python_module(rule_set):
    names = {"__name__": "rules"}
    exec(compile(python_text(rule_set), "rules.py", "exec"), names)
    return names


def run_python(rule_set, rows):
    predict = python_module(rule_set)["predict"]

    def answer(row):
        try:
            return predict(row)
        except ValueError:
            return None

    return list(map(answer, rows))


def typed_rows(rows, kinds):
    """The rows as a database with proper column types holds them."""

    def typed(text, kind):
        if kind != "category" and (text in ("-999", "#DIV/0!") or not any(map(str.isdigit, text))):
            return None
        return float(text) if kind == "number" else text or None

    return [{name: typed(text, kinds[name]) for name, text in row.items()} for row in rows]


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


def run_sqlite(rule_set, rows, column_type=""):
    results = sqlite_results(rule_set, rows, column_type)
    assert rule_set.tree.target.ranks or list(results[0]) == ["prediction"]
    return [each["prediction"] for each in results]


def added_columns(cursor, own):
    """For each row of a query's result, what follows the table's own columns."""
    names = [column[0] for column in cursor.description]
    assert names[: len(own)] == list(own)
    return [dict(list(zip(names, row, strict=True))[len(own) :]) for row in cursor.fetchall()]


def sqlite_results(rule_set, rows, column_type=""):
    with closing(sqlite3.connect(":memory:")) as database:
        columns = ", ".join(f"{quoted(name)} {column_type}" for name in rows[0])
        database.execute(f"CREATE TABLE data ({columns})")
        marks = ", ".join("?" * len(rows[0]))
        database.executemany(f"INSERT INTO data VALUES ({marks})", [[*r.values()] for r in rows])
        database.execute(f"CREATE VIEW scored AS {sql_text(rule_set)}")
        return added_columns(database.execute("SELECT * FROM scored"), rows[0])
