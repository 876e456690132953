"""Rules for a number, with weights and with amounts."""

import csv
import io
import json
from dataclasses import replace

import numpy as np
import pytest

from tests.weighted import by_age, leaf_of, loans, written_out
from treeweb.engine.errors import InputError
from treeweb.engine.exports.rule_tables import rules_csv, rules_json, rules_text
from treeweb.engine.rules.extraction import tree_rules
from treeweb.engine.rules.selection import Selection, select_rules
from treeweb.engine.rules.shortening import shorten
from treeweb.engine.scoring.case import score_case
from treeweb.engine.tables.table import Table


def json_rules(tree):
    return json.loads(rules_json(tree_rules(tree)))["rules"]


def csv_rules(tree):
    return list(csv.DictReader(io.StringIO(rules_csv(tree_rules(tree), False).decode())))


def test_rules_are_ranked_by_mean_with_the_total_so_far():
    tree, sample = by_age(loans(), "spend", sampling_weight="wgt", amounts=("loan",))
    spend, weights, loan = (sample.table[name].data for name in ("spend", "wgt", "loan"))
    rules, so_far = json_rules(tree), 0
    assert [r["mean"] for r in rules] == sorted((r["mean"] for r in rules), reverse=True)
    for rule, line in zip(rules, csv_rules(tree), strict=True):
        own = leaf_of(sample, sample.train_rows) == rule["number"] - 1
        so_far += spend[own] @ weights[own]
        expected = {
            "Rows": own.sum(),
            "Weighted rows": weights[own].sum(),
            "Mean": np.average(spend[own], weights=weights[own]),
            "Total of loan": loan[own] @ weights[own],
            "Total so far": so_far / (spend @ weights),
        }
        ours = rule["rows"], rule["weight"], rule["mean"], rule["amounts"]["loan"]
        assert [*ours, rule["total_so_far"]] == pytest.approx([*expected.values()])
        assert {name: float(line[name]) for name in expected} == pytest.approx(expected, abs=1e-6)
        assert rule["prediction"] == rule["mean"] and "confidence" not in rule


def test_a_number_with_negative_values_has_no_lift_or_share_of_a_total():
    tree, _ = by_age(loans(shift=-50), "spend")
    assert {(rule["lift"], rule["total_so_far"]) for rule in json_rules(tree)} == {(None, None)}
    assert "Lift" not in csv_rules(tree)[0] and " hold " not in rules_text(tree_rules(tree))


def test_a_case_gets_the_mean_and_the_range_of_its_leaf():
    tree, sample = by_age(loans(), "spend")
    spend = sample.number[sample.table["age"].data < 30]
    results = score_case(tree, {"age": "20"}).results
    assert list(results) == ["prediction", "low", "high", "rule", "segment"]
    assert results["prediction"] == pytest.approx(spend.mean())
    assert 0.8 <= np.mean((results["low"] <= spend) & (spend <= results["high"])) < 0.85


def test_a_date_is_predicted_as_a_date():
    table = loans()
    paid = replace(table["spend"], kind="date", data=(table["spend"].data + 20_000) * 86_400)
    tree, _ = by_age(Table((table["age"], table["noise"], paid)), "spend", set_aside=0.3)
    first, line = json_rules(tree)[0], csv_rules(tree)[0]
    assert first["mean"] == first["prediction"] == line["Mean"] and len(first["mean"]) == 10
    assert first["low"] < first["mean"] < first["high"] and first["mean"] in first["sentence"]


def test_amounts_are_also_given_for_the_outcomes_rows_and_can_be_sorted_by():
    tree, sample = by_age(loans(), "status", amounts=("loan",))
    loan, leaf = sample.table["loan"].data, leaf_of(sample, sample.train_rows)
    lost = np.bincount(leaf, loan * sample.y)
    assert {r["number"]: r["outcome_amounts"]["loan"] for r in json_rules(tree)} == dict(
        enumerate(lost, 1)
    )
    for sort, totals in ("amount", np.bincount(leaf, loan)), ("outcome_amount", lost):
        shown = select_rules(tree_rules(tree), Selection(sort=sort, amount="loan")).shown
        assert [rule.number - 1 for rule in shown] == np.argsort(totals).tolist()
    rows, money = np.mean(leaf == 0), loan[leaf == 0].sum() / loan.sum()
    assert f"{rows:.1%} of the rows hold {money:.1%} of “loan”" in rules_text(tree_rules(tree))


def numbers_in(part, without=()):
    if isinstance(part, dict):
        part = [value for key, value in part.items() if key not in without]
    if isinstance(part, list):
        return [each for value in part for each in numbers_in(value, without)]
    return [part]


@pytest.mark.parametrize("target", ["spend", "status"])
def test_counts_equal_the_table_written_out_and_scaled_weights_change_no_rate(target):
    def figures(table, without, **weighting):
        tree, _ = by_age(table, target, set_aside=0.3, amounts=("loan",), **weighting)
        return numbers_in(json_rules(tree), without)

    sizes = ("rows", "weight")
    assert figures(loans(), sizes, weight="count") == pytest.approx(
        figures(written_out(loans()), sizes)
    )
    sums = ("weight", "amounts", "outcome_amounts")
    assert figures(loans(scale=1e-4), sums, sampling_weight="wgt") == pytest.approx(
        figures(loans(scale=1e3), sums, sampling_weight="wgt")
    )


def test_the_shortened_list_counts_cases_and_is_refused_for_a_number():
    counted = shorten(*by_age(loans(), "status", aim="classes", weight="count"))
    full = shorten(*by_age(written_out(loans()), "status", aim="classes"))
    assert [(r.conditions, r.sums) for r in counted.rules] == [
        (r.conditions, r.sums) for r in full.rules
    ]
    assert counted.accuracy == full.accuracy
    with pytest.raises(InputError, match="predicts a number"):
        shorten(*by_age(loans(), "spend"))
