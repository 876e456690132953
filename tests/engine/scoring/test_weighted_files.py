"""Files scored by a tree for a number, or by one with weights."""

import io
from dataclasses import replace

import numpy as np
import openpyxl
import pytest
from sklearn import metrics

from tests.weighted import CUTS, as_csv, by_age, loans
from treeweb.engine.exports.scored_file import ScoredTable
from treeweb.engine.scoring.summary import expected_sentence, summarise
from treeweb.engine.tables.notation import Notation
from treeweb.engine.tables.table import Table


def notes(summary):
    return " ".join(map(str, summary.evaluation_notes))


def test_a_file_uses_its_weights_if_it_has_them(score):
    tree, _ = by_age(loans(), "spend", sampling_weight="wgt", amounts=("loan",))
    new = loans(1)
    means = np.array([*map(tree.target.value, tree.leaves)])
    pair = new["spend"].data, means[np.searchsorted(CUTS, new["age"].data, side="right")]
    weighted, _ = summarise(score(tree, as_csv(new)))
    r2 = metrics.r2_score(*pair, sample_weight=new["wgt"].data)
    assert weighted.tested.r2 == pytest.approx(r2) and weighted.tested.is_test
    plain, _ = summarise(score(tree, as_csv(new, without=("wgt", "loan"))))
    assert plain.tested.r2 == pytest.approx(metrics.r2_score(*pair))
    assert "no “wgt”, so each row counts once" in notes(plain)
    assert f"add up to {pair[1].sum():,.0f}" in expected_sentence(plain)


def test_a_bad_weight_stops_the_evaluation_but_not_the_scoring(score):
    tree, _ = by_age(loans(), "status", weight="count")
    summary, _ = summarise(score(tree, "age,status,count\n20,good,2\n50,hỏng,-1\n70,,\n"))
    assert (summary.rows, summary.tested) == (3, None) and "row 3" in notes(summary)
    summary, actual = summarise(score(tree, "age,status,count\n20,good,2\n50,hỏng,0\n70,,\n"))
    assert (summary.tested.rows, actual.tolist()) == (2, [0, -1, -1])


def test_a_file_is_corrected_to_the_true_rate(score):
    tree, _ = by_age(loans(), "status", true_rate=0.02, true_rate_of="hỏng")
    summary, _ = summarise(score(tree, as_csv(loans(1))))
    assert summary.tested.baseline == pytest.approx(0.98) and "true rate" in notes(summary)


@pytest.mark.parametrize("target", ["spend", "status"])
@pytest.mark.parametrize("weighting", [{}, {"weight": "count"}, {"sampling_weight": "wgt"}])
def test_the_training_table_is_no_test(score, target, weighting):
    tree, _ = by_age(loans(), target, set_aside=0.25, **weighting)
    assert not summarise(score(tree, as_csv(loans())))[0].tested.is_test


def test_the_actual_number_is_read_as_the_training_file_wrote_it(score):
    table = loans()
    spend = replace(table["spend"], notation=Notation(convention=",", grouped=True))
    tree, _ = by_age(Table((table["age"], table["noise"], spend)), "spend")
    assert summarise(score(tree, "age;spend\n20;1.250\n50;1.750\n"))[0].tested.mean == 1500


def test_dates_are_written_as_dates_and_the_writer_counts_its_apostrophes(score):
    table = loans()
    due = replace(table["spend"], kind="date", data=(table["spend"].data + 20_000) * 86_400)
    tree, _ = by_age(Table((table["age"], table["noise"], due)), "spend")
    scored = score(tree, "=name,age\n=1+1,20\n-5,50\n")
    written = ScoredTable(scored.cells, None, scored.results(False), summarise(scored)[0])
    text, book = io.BytesIO(), io.BytesIO()
    assert written.write(text, "csv", for_excel=False) == written.guarded_cells() == 2
    header, first, _second = (line.split(",") for line in text.getvalue().decode().splitlines())
    assert header[2:] == ["prediction", "low", "high", "rule", "segment"]
    written.write(book, "xlsx")
    cells = [*openpyxl.load_workbook(book).active.values][1]
    assert [str(cell.date()) for cell in cells[2:5]] == first[2:5]
