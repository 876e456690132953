"""Formulas give the same values in the engine, in Python and in SQLite."""

import re
from itertools import accumulate

import pytest

from tests.engine.rules.random_formulas import case_of, formula_case, saved
from tests.engine.rules.runners import python_module, sqlite_results
from treeweb.engine.errors import InputError
from treeweb.engine.exports.code.pmml import pmml_bytes
from treeweb.engine.exports.code.sql import sql_text
from treeweb.engine.tables.formula_steps import with_formulas


@pytest.mark.parametrize("seed", range(48))
def test_random_formulas_agree(seed, tmp_path):
    case = formula_case(seed, tmp_path)
    explain = python_module(case.rule_set)["explain"]
    assert [explain(row)[2] for row in case.rows] == case.expected
    assert [each["rule"] for each in sqlite_results(case.rule_set, case.rows)] == case.expected


def own_case(folder, *definitions):
    rows = [{"y": str(n % 2), "a": str(n), "city": ("Huế", "Vinh", "")[n % 3]} for n in range(9)]
    table = saved(rows, folder / "training.csv")
    _table, steps = with_formulas(table, definitions)
    return case_of(table, steps, steps[-1].name, rows, folder)


def test_a_long_chain_of_formulas_is_worked_out_once(tmp_path):
    chain = [f"f{n} = (f{n - 1} + f{n - 1}) / 2 + 1" for n in range(1, 40)]
    case = own_case(tmp_path, "f0 = a * 1", *chain)
    explain = python_module(case.rule_set)["explain"]
    assert [explain(row)[2] for row in case.rows] == case.expected
    assert [each["rule"] for each in sqlite_results(case.rule_set, case.rows)] == case.expected


def test_an_export_says_what_it_cannot_calculate(tmp_path):
    with pytest.raises(InputError, match="PMML cannot"):
        pmml_bytes(own_case(tmp_path, 'early = city < "M"').rule_set)
    case = own_case(tmp_path, "long = a" + "*2-a" * 100)
    assert [each["rule"] for each in sqlite_results(case.rule_set, case.rows)] == case.expected
    with pytest.raises(InputError, match="“long” is too long for MySQL"):
        sql_text(case.rule_set, "mysql")


def test_a_cell_that_cannot_be_read_gives_no_answer(tmp_path):
    case = own_case(tmp_path, "safe = IFERROR(a * a, 0)")
    assert sqlite_results(case.rule_set, [{"a": "1,5"}])[0]["rule"] is None
    with pytest.raises(ValueError, match="1,5"):
        python_module(case.rule_set)["predict"]({"a": "1,5"})


def test_sql_server_nests_no_more_cases_than_it_allows(tmp_path):
    for seed in range(6):
        sql = sql_text(formula_case(seed, tmp_path).rule_set, "sqlserver")
        marks = re.findall(r"\b(?:CASE|END)\b", sql)
        assert max(accumulate(1 if mark == "CASE" else -1 for mark in marks)) <= 10
