"""The exported SQL on real PostgreSQL and MySQL, and the PMML in JPMML, the reference evaluator."""

import os
from datetime import date, time
from decimal import Decimal
from functools import partial
from urllib.parse import urlsplit

import psycopg
import pymysql
import pytest

from tests.engine.rules.random_formulas import formula_case
from tests.engine.rules.random_trees import NUMBERS, WEIGHTS, random_case
from tests.engine.rules.raw_files import NOTATIONS, assert_agreement, raw_case
from tests.engine.rules.runners import (
    added_columns,
    expected_labels,
    fault_case,
    number_sets,
    rate_sets,
    rule_sets,
    typed_rows,
)
from treeweb.engine.exports.code.dialects import DIALECTS
from treeweb.engine.exports.code.pmml import pmml_bytes
from treeweb.engine.exports.code.sql import sql_text

pytestmark = pytest.mark.services

TYPES = {
    "postgresql": {"number": "DOUBLE PRECISION", "date": "TIMESTAMP", "category": "TEXT"},
    "mysql": {"number": "DOUBLE", "date": "DATETIME(6)", "category": "TEXT"},
}


def connect(dialect):
    if dialect == "postgresql":
        return psycopg.connect(os.environ["TEST_DATABASE_URL"])
    url = urlsplit(os.environ["TEST_MYSQL_URL"])
    return pymysql.connect(
        host=url.hostname, port=url.port, user=url.username, database=url.path[1:]
    )


def run_sql(dialect, rule_set, rows, types=None):
    return [each["prediction"] for each in sql_results(dialect, rule_set, rows, types)]


def sql_results(dialect, rule_set, rows, types=None):
    types = types or ["TEXT"] * len(rows[0])
    names = map(DIALECTS[dialect].name, rows[0])
    columns = ", ".join(f"{name} {type}" for name, type in zip(names, types, strict=True))
    with connect(dialect) as database, database.cursor() as cursor:
        cursor.execute(f"CREATE TEMPORARY TABLE data ({columns})")
        marks = ", ".join(["%s"] * len(types))
        cursor.executemany(f"INSERT INTO data VALUES ({marks})", [[*r.values()] for r in rows])
        cursor.execute(sql_text(rule_set, dialect))
        return added_columns(cursor, rows[0])


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("dialect", TYPES)
def test_databases_agree_on_random_trees(dialect, seed, tmp_path):
    case = random_case(seed)
    table, typed = case.scores(tmp_path).table, typed_rows(case.rows, case.kinds)
    types = [TYPES[dialect][kind] for kind in case.kinds.values()]
    for rule_set in rule_sets(case):
        expected = expected_labels(rule_set, table)
        assert run_sql(dialect, rule_set, case.rows) == expected
        assert run_sql(dialect, rule_set, typed, types) == expected


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("dialect", TYPES)
def test_databases_give_the_columns_of_a_tree_of_rates(dialect, seed, tmp_path):
    case = random_case(seed, weight=WEIGHTS[seed % 3])
    for rule_set, expected in rate_sets(case, tmp_path):
        results = sql_results(dialect, rule_set, case.rows)
        assert list(map(with_floats, results)) == expected


def with_floats(results):
    """Databases give decimals, and PMML gives the rule's number as text."""
    return {
        name: float(value) if isinstance(value, Decimal) or (name == "rule" and value) else value
        for name, value in results.items()
    }


@pytest.mark.parametrize("notation", NOTATIONS)
def test_databases_and_jpmml_agree_on_every_notation(notation, run_pmml, tmp_path):
    case = raw_case(notation, tmp_path, seed=1)
    for run in (partial(run_sql, "postgresql"), partial(run_sql, "mysql"), run_pmml):
        assert_agreement(case, run)


@pytest.mark.parametrize("dialect", TYPES)
@pytest.mark.parametrize("type", ["DECIMAL(9, 3)", "FLOAT4", "DOUBLE PRECISION"])
def test_a_typed_number_is_left_alone(dialect, type, tmp_path):
    case = raw_case("đồng", tmp_path)
    expected = case.predicted([{"x": cell, "y": "?"} for cell in ("4,321", "4321")])
    assert expected[0] != expected[1]
    assert run_sql(dialect, case.rule_set, [{"x": 4.321}, {"x": 4321}], [type]) == expected


@pytest.mark.parametrize(
    ("dialect", "trained", "type", "cells"),
    [
        ("mysql", "bool", "BIT(1)", [1, 0]),
        *((dialect, "bool", "BOOLEAN", [True, False]) for dialect in TYPES),
        *((dialect, "clock", "TIME", [time(8), time(14)]) for dialect in TYPES),
        *((d, "date_serial", "DATE", [date(2024, 1, 1), date(2025, 1, 1)]) for d in TYPES),
        *((dialect, "date_serial", "INTEGER", [45300, 45600]) for dialect in TYPES),
    ],
)
def test_a_typed_column_is_read_like_the_text_of_the_training_file(dialect, trained, type, cells):
    rule_set, _rows, expected = fault_case(trained, trained)
    rows = [{rule_set.tree.used_columns[0]: cell} for cell in cells]
    assert run_sql(dialect, rule_set, rows, [type]) == [expected[0], expected[-1]]


def test_an_impossible_date_gets_no_answer_in_mysql():
    rule_set, _rows, _expected = fault_case("date_month_name", "date_month_name")
    rows = [{"day": "2025-01-32"}, {"day": "2025-01-31"}]
    assert run_sql("mysql", rule_set, rows) == [None, "late"]


@pytest.fixture(scope="module")
def run_pmml(tmp_path_factory):
    from jpmml_evaluator import JavaError, make_evaluator
    from jpmml_evaluator.py4j import Py4JBackend

    backend, path = Py4JBackend(), tmp_path_factory.mktemp("pmml") / "rules.pmml"

    def run(rule_set, rows, pick=lambda results: results.get("prediction")):
        path.write_bytes(pmml_bytes(rule_set))
        evaluator = make_evaluator(str(path), backend=backend).verify()

        def answer(row):
            try:
                return pick(evaluator.evaluate(row))
            except JavaError as error:
                # A field of numbers refuses text.
                if "ValueCheckException" not in error.className:
                    raise

        return list(map(answer, rows))

    yield run
    Py4JBackend.destroyGateway()


@pytest.mark.parametrize("seed", range(12))
def test_jpmml_agrees_on_random_trees(seed, run_pmml, tmp_path):
    case = random_case(seed)
    table = case.scores(tmp_path).table
    for rule_set in rule_sets(case):
        assert run_pmml(rule_set, case.rows) == expected_labels(rule_set, table)


@pytest.mark.parametrize("seed", range(5))
def test_jpmml_gives_the_columns_of_a_tree_of_rates(seed, run_pmml, tmp_path):
    case = random_case(seed, weight=WEIGHTS[seed % 3])
    for rule_set, expected in rate_sets(case, tmp_path):
        results = run_pmml(rule_set, case.rows, with_floats)
        assert [{name: each.get(name) for name in expected[0]} for each in results] == expected


@pytest.mark.parametrize(("seed", "name"), list(enumerate(NUMBERS)))
def test_databases_and_jpmml_give_the_columns_for_a_number(seed, name, run_pmml, tmp_path):
    case = random_case(seed, NUMBERS[name], WEIGHTS[seed % 3])
    for rule_set, expected in number_sets(case, tmp_path):
        for dialect in TYPES:
            assert list(map(with_floats, sql_results(dialect, rule_set, case.rows))) == expected
        results = run_pmml(rule_set, case.rows, with_floats)
        assert [{name: each.get(name) for name in expected[0]} for each in results] == expected


@pytest.mark.parametrize("seed", range(36))
@pytest.mark.parametrize("dialect", TYPES)
def test_databases_agree_on_random_formulas(dialect, seed, tmp_path):
    case = formula_case(seed, tmp_path)
    results = sql_results(dialect, case.rule_set, case.rows)
    assert [each["rule"] for each in results] == case.expected


@pytest.mark.parametrize("seed", range(36))
def test_jpmml_agrees_on_random_formulas(seed, run_pmml, tmp_path):
    case = formula_case(seed, tmp_path, orders_text=False)
    assert run_pmml(case.rule_set, case.rows, lambda each: int(each["rule"])) == case.expected
