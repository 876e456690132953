"""Formulas give the same values in the engine, in Python and in SQLite."""

import pytest

from tests.engine.rules.random_formulas import formula_case
from tests.engine.rules.runners import python_module, sqlite_results


@pytest.mark.parametrize("seed", range(60))
def test_random_formulas_agree(seed, tmp_path):
    case = formula_case(seed, tmp_path)
    explain = python_module(case.rule_set)["explain"]
    assert [explain(row)[2] for row in case.rows] == case.expected
    assert [each["rule"] for each in sqlite_results(case.rule_set, case.rows)] == case.expected
