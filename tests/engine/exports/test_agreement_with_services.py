"""The exported SQL on a real PostgreSQL, and the PMML in JPMML, the reference evaluator."""

import os

import psycopg
import pytest

from tests.engine.rules.random_trees import random_case
from tests.engine.rules.raw_files import NOTATIONS, raw_case
from tests.engine.rules.runners import expected_labels, quoted, rule_sets, typed_rows
from treeweb.engine.exports.code.pmml import pmml_bytes
from treeweb.engine.exports.code.sql import sql_text

pytestmark = pytest.mark.services

TYPES = {"number": "DOUBLE PRECISION", "date": "TIMESTAMP", "category": "TEXT"}


def run_postgresql(rule_set, columns, rows):
    with psycopg.connect(os.environ["TEST_DATABASE_URL"]) as database:
        database.execute(f"CREATE TEMPORARY TABLE data ({', '.join(columns)})")
        with database.cursor().copy("COPY data FROM STDIN") as copy:
            for row in rows:
                copy.write_row(list(row.values()))
        return [row[-1] for row in database.execute(sql_text(rule_set, "postgresql"))]


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("typed", [True, False], ids=["typed columns", "text columns"])
def test_postgresql_agrees(seed, typed, tmp_path):
    case = random_case(seed)
    table = case.scores(tmp_path).table
    rows = typed_rows(case.rows, case.kinds) if typed else case.rows
    columns = [f"{quoted(n)} {TYPES[kind] if typed else 'TEXT'}" for n, kind in case.kinds.items()]
    for rule_set in rule_sets(case):
        assert run_postgresql(rule_set, columns, rows) == expected_labels(rule_set, table)


@pytest.mark.parametrize("notation", NOTATIONS)
def test_postgresql_reads_the_training_file_as_it_is(notation, tmp_path):
    rule_set, rows, expected = raw_case(notation, tmp_path)
    assert run_postgresql(rule_set, [f"{quoted(n)} TEXT" for n in rows[0]], rows) == expected


def test_postgresql_leaves_a_typed_number_alone(tmp_path):
    rule_set, _rows, _expected = raw_case("1.234", tmp_path)
    rows = [{"x": 1.234}, {"x": 1.0}, {"x": 1234.0}]
    small, one, large = run_postgresql(rule_set, ["x DOUBLE PRECISION"], rows)
    assert small == one != large


@pytest.fixture(scope="module")
def jpmml():
    from jpmml_evaluator import make_evaluator
    from jpmml_evaluator.py4j import Py4JBackend

    backend = Py4JBackend()
    yield lambda path: make_evaluator(str(path), backend=backend).verify()
    Py4JBackend.destroyGateway()


@pytest.mark.parametrize("seed", range(12))
def test_jpmml_agrees(seed, jpmml, tmp_path):
    case = random_case(seed)
    table = case.scores(tmp_path).table
    for rule_set in rule_sets(case):
        path = tmp_path / "rules.pmml"
        path.write_bytes(pmml_bytes(rule_set))
        evaluator = jpmml(path)
        answers = [evaluator.evaluate(row).get("prediction") for row in case.rows]
        assert answers == expected_labels(rule_set, table)
