import csv
import io
from xml.etree import ElementTree

import pytest
from pypdf import PdfReader

from tests.decision_models import chain, chance, decision, model_of
from treeweb.engine.decisions.examples import blank_model, wildcatter
from treeweb.engine.decisions.modelling.outline import outline
from treeweb.engine.decisions.sensitivity.analysis import one_way
from treeweb.engine.decisions.sensitivity.inputs import all_inputs
from treeweb.engine.decisions.solving.evaluation import evaluate
from treeweb.engine.exports.decisions.charts import sensitivity_chart
from treeweb.engine.exports.decisions.picture import draw_model
from treeweb.engine.exports.decisions.report import decision_pdf
from treeweb.engine.exports.decisions.tables import branches_csv, options_csv

AWKWARD = ["=1+1", "<script>", "#let x", "R&D \\N\x07", "年齢", "Доход"]
AWKWARD_MODEL = model_of(
    decision(*((n, 0, chance((n, 0.5, -5), ("b", 0.5, 9), name=n)) for n in AWKWARD))
)


@pytest.mark.parametrize(("key", "label"), [("tolerance-1", "1,000"), ("tolerance-0", "−1,000")])
def test_the_axis_of_risk_tolerance_is_labelled_on_both_sides_of_zero(key, label):
    figures = evaluate(wildcatter()).figures
    varied = next(each for each in all_inputs(figures) if each.key == key)
    chart = sensitivity_chart(figures.model, one_way(figures, varied))
    assert label in ElementTree.fromstring(chart.svg()).itertext()


def picture(model, **view):
    return ElementTree.fromstring(draw_model(outline(model, **view), evaluate(model)).svg)


def pdf_text(model):
    pages = PdfReader(io.BytesIO(decision_pdf("Report", evaluate(model)))).pages
    return " ".join(" ".join(page.extract_text() for page in pages).split())


def test_the_picture_has_the_customary_shapes_and_lights_the_best_path():
    model = wildcatter()
    parts = list(picture(model).iter())
    shapes = {
        (part.get("class"), part.tag.split("}")[1])
        for part in parts
        if "shape" in part.get("class", "")
    }
    assert shapes == {
        ("shape shape-decision", "rect"),
        ("shape shape-chance", "circle"),
        ("shape shape-end", "path"),
    }
    lit = [int(part.get("data-node")) for part in parts if part.get("class") == "node best"]
    assert lit == evaluate(model).lit


def test_a_folded_node_hides_what_follows_unless_that_is_selected():
    model = wildcatter()
    assert 2 not in outline(model, folded={1}).branches
    assert 2 in outline(model, selected=2, folded={1}).branches


def test_a_node_named_as_its_branch_shows_the_name_once():
    survey = chance(("Good", 0.5, 9), ("Bad", 0.5, -5), name="Survey")
    drawn = picture(model_of(decision(("Survey", 0, survey))))
    words = [word for text in drawn.findall(".//{*}text") for word in text.itertext()]
    assert words.count("Survey") == 1


def test_users_text_stays_text_in_picture_csv_and_pdf():
    drawn, printed = list(picture(AWKWARD_MODEL).itertext()), pdf_text(AWKWARD_MODEL)
    for name in AWKWARD:
        assert name.strip("\x07") in drawn
        assert name.strip("\x07") in printed
    evaluation = evaluate(AWKWARD_MODEL)
    tables = options_csv(evaluation), branches_csv(AWKWARD_MODEL, evaluation)
    for table, column in zip(tables, (0, 2), strict=True):
        rows = list(csv.reader(io.StringIO(table.decode("utf-8-sig"))))
        assert "'=1+1" in [row[column] for row in rows]
        assert any("-5" in row for row in rows)


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (wildcatter(), "At 12.5 the best choice flips"),
        (blank_model(), "It is a tie"),
        (model_of(chance(("a", 1, 3)), goal="cost"), "Expected cost with the best choices: 3."),
        (chain(5), "see part 3"),
    ],
    ids=["wildcatter", "blank", "no decision", "deep"],
)
def test_reports(model, words):
    assert words in pdf_text(model)
