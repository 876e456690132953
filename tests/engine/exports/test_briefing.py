"""The one report in its four formats."""

import io
import math
import zipfile
from itertools import combinations

import numpy as np
import pytest
from msgspec.structs import replace
from pptx.enum.shapes import MSO_SHAPE_TYPE
from pptx.util import Pt

from tests.engine.rules.random_trees import AWKWARD, NUMBERS, random_case
from tests.engine.rules.small_trees import AGE, NO, balanced_tree, transport_tree, tree_of
from tests.months import month
from tests.reports import (
    HOSTILE,
    awkward_tree,
    exported,
    loan_tree,
    pages_of,
    slides_of,
    text_in,
    workbook_of,
)
from tests.weighted import by_age, leaf_of, loans
from treeweb.engine.exports.report.diagram import draw_diagrams
from treeweb.engine.exports.report.diagram_layout import Area
from treeweb.engine.exports.report.report import Report
from treeweb.engine.exports.rule_formats import REPORTS
from treeweb.engine.i18n import use_language
from treeweb.engine.rules.extraction import tree_rules
from treeweb.engine.tables.frames import table_of
from treeweb.engine.tables.units import Unit
from treeweb.engine.trees.quality.cross_validation import cross_validate
from treeweb.engine.trees.refreshing import refresh
from treeweb.engine.trees.sampling import make_sample
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.training import train


def trained(frame, target, columns, **settings):
    settings = Settings(target, columns, **settings)
    sample = make_sample(table_of(frame), settings)
    return train(sample, settings), sample


def refreshed_tree():
    tree, _sample = trained(month(1), "Left", ("Age", "Plan"), aim="rates", outcome="Yes")
    april = table_of(month(2, young=0.4, basic_young_rate=0.25))
    return refresh(tree, april, then="March", now="April").tree


def talkative_tree():
    words = {"title": "Một tiêu đề rất dài " * 6, "conclusion": "Nên gọi cho họ ngay. " * 28}
    return replace(loan_tree("status", averages=("age", "spend")), **words)


TREES = {
    "rates": lambda: loan_tree("status"),
    "number": lambda: loan_tree("spend", weight="count"),
    "classes": lambda: loan_tree("status", aim="classes", sampling_weight="wgt"),
    "dates": lambda: random_case(4, NUMBERS["days"]).tree,
    "textbook": transport_tree,
    "root": lambda: tree_of(NO, AGE),
    "number root": lambda: trained(month(1), "Bill", ("Age",), aim="number", max_depth=0)[0],
    "refreshed": refreshed_tree,
    "talkative": talkative_tree,
    "large": lambda: balanced_tree(64),
}


@pytest.mark.parametrize("format", REPORTS)
@pytest.mark.parametrize("target", ["status", "spend"])
def test_each_format_has_the_figures_of_the_rows(target, format):
    tree, sample = by_age(loans(rows=2000), target, set_aside=0.3, amounts=("loan",))
    values, loan = (sample.table[name].data for name in (target, "loan"))
    train_rows, aside_rows = sample.train_rows, sample.aside_rows
    leaves = leaf_of(sample, train_rows)
    best = max(range(4), key=lambda leaf: values[train_rows[leaves == leaf]].mean())
    top, tested = train_rows[leaves == best], aside_rows[leaf_of(sample, aside_rows) == best]
    shown = "{:.1%}".format if target == "status" else "{:.1f}".format
    line = [f"{len(top) / len(leaves):.1%}", f"{len(top):,}", shown(values[top].mean())]
    line += [shown(values[tested].mean()), f"{loan[top].sum():,.0f}"]
    text = text_in(exported(tree, format), format)
    assert " ".join(line) in text
    assert f"{loan[top].sum() / loan[train_rows].sum():.0%} of the total loan is theirs" in text
    assert "Confirmed by a test on new rows" in text


@pytest.mark.parametrize("format", REPORTS)
def test_users_text_stays_text(format):
    content = exported(awkward_tree(), format)
    text = text_in(content, format)
    for words in (HOSTILE, "=SUM(1)", "=A1<b>", *filter(str.isprintable, AWKWARD)):
        assert words in text
    if format == "html":
        assert content.count(b"<script") == 2 and b"<img" not in content


@pytest.mark.parametrize("aim", ["rates", "classes"])
def test_no_workbook_has_a_formula_or_a_link_not_even_behind_a_chart(aim):
    tree = awkward_tree()
    tree = replace(tree, settings=tree.settings.looking_for("=2+2" if aim == "rates" else None))
    slides = zipfile.ZipFile(io.BytesIO(exported(tree, "pptx")))
    behind = [slides.read(name) for name in slides.namelist() if name.endswith(".xlsx")]
    assert behind
    for book in map(workbook_of, [exported(tree, "xlsx"), *behind]):
        cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
        assert not any(cell.data_type == "f" or cell.hyperlink for cell in cells)


@pytest.mark.parametrize("language", ["en", "vi"])
@pytest.mark.parametrize("kind", TREES)
def test_the_finding_takes_one_page_and_no_print_is_under_8_points(kind, language):
    tree, sizes = TREES[kind](), []

    def note(text, matrix, text_matrix, _font, size):
        if text.strip():
            sizes.append(size * math.hypot(*matrix[:2]) * math.hypot(*text_matrix[:2]))

    with use_language(language):
        pages, slides = pages_of(exported(tree, "pdf")), slides_of(exported(tree, "pptx"))
        verdict = Report.of(tree_rules(tree)).finding.trust.title
    texts = [" ".join(page.extract_text(visitor_text=note).split()) for page in pages]
    assert verdict in texts[0]
    for slide in slides:
        sizes += [int(size) / 100 for size in slide.element.xpath("//@sz[number(.) > 0]")]
        for shape in slide.shapes:
            if not getattr(shape, "begin_x", None):
                assert shape.left >= 0 and shape.left + shape.width <= Pt(960)
                assert shape.top >= 0 and shape.top + shape.height <= Pt(540)
    assert min(sizes) > 7.99


@pytest.mark.parametrize("seed", range(8))
def test_parts_hold_every_leaf_once_in_boxes_that_do_not_touch(seed):
    tiles, area = Report.of(tree_rules(random_case(seed).tree)).tiles, Area(500, 650)
    parts = draw_diagrams(tiles, [area], (10, 8), 1000).parts
    drawn = [id for part in parts for id in part.shapes if not tiles.tree.by_id[id].split]
    assert sorted(drawn) == sorted(leaf.id for leaf in tiles.tree.leaves)
    for part in parts:
        assert part.extent[0] <= area.width + 0.1 and part.extent[1] <= area.height + 0.1
        for a, b in combinations((shape.box for shape in part.shapes.values()), 2):
            apart = abs(a.centre_x - b.centre_x) > (a.width + b.width) / 2
            assert apart or abs(a.centre_y - b.centre_y) > (a.height + b.height) / 2


@pytest.mark.parametrize("kind", ["rates", "large"])
def test_slides_have_glued_shapes_and_native_tables_and_charts(kind):
    tree = TREES[kind]()
    slides = slides_of(exported(tree, "pptx"))
    shapes = [shape for slide in slides for shape in slide.shapes]
    assert {MSO_SHAPE_TYPE.TABLE, MSO_SHAPE_TYPE.CHART} <= {shape.shape_type for shape in shapes}
    assert MSO_SHAPE_TYPE.PICTURE not in {shape.shape_type for shape in shapes}
    drawing = next(slide for slide in slides if slide.shapes.title.text == "The tree")
    ids = [shape.shape_id for shape in drawing.shapes]
    boxes = [s.shape_id for s in drawing.shapes if s.shape_type == MSO_SHAPE_TYPE.AUTO_SHAPE]
    assert len(set(ids)) == len(ids)
    assert list(map(int, drawing.element.xpath("//a:endCxn/@id"))) == boxes[1:]
    assert set(map(int, drawing.element.xpath("//a:stCxn/@id"))) < set(boxes)


def test_the_workbook_has_the_gains_table_the_picture_and_the_columns_unit():
    tree = loan_tree("spend")
    dong = Unit(after=" ₫", mark=",")
    tree = replace(tree, number=replace(tree.number, unit=dong), units={"loan": Unit(before="$")})
    book = workbook_of(exported(tree, "xlsx"))
    assert book.sheetnames[:4] == ["Rules", "The finding", "Gains", "The tree"]
    formats = {
        title.value: cell.number_format for title, cell in zip(*book["Rules"][1:2], strict=True)
    }
    assert formats["Mean"] == '#,##0.00" ₫"' and formats["Total of loan"] == '"$"#,##0'
    means = [row[2] for row in book["Gains"].iter_rows(values_only=True) if type(row[0]) is int]
    assert means == pytest.approx(sorted(map(tree.target.value, tree.leaves), reverse=True))
    assert len(book["The tree"]._images) == len(book["The finding"]._charts) == 1


@pytest.mark.parametrize("format", REPORTS)
def test_a_refreshed_tree_tells_what_changed(format):
    rates = [
        f"{(frame.Left == 'Yes').mean():.1%}" for frame in (month(1), month(2, 3000, 3, 0.4, 0.25))
    ]
    text = text_in(exported(refreshed_tree(), format), format)
    assert "rose from {} to {}".format(*rates) in text
    assert "Beyond chance" in text and "April" in text


def test_segments_that_only_fit_noise_are_not_recommended():
    frame = month(1, rows=600).assign(Noise=np.random.default_rng(0).random(600))
    settings = {"aim": "rates", "outcome": "Yes", "method": "cart", "prune": False}
    tree, _sample = trained(frame, "Left", ("Noise",), set_aside=0.3, **settings)
    page = Report.of(tree_rules(tree)).finding
    assert page.headline.text == "No segment stands out reliably on Left"
    assert page.trust.title == "Not confirmed by the test"

    tree, sample = trained(frame, "Left", ("Noise",), **settings)
    assert Report.of(tree_rules(tree)).finding.trust.title == "Not tested on new rows"
    folds = cross_validate(sample, tree.settings).evaluation
    assert Report.of(tree_rules(tree), evaluation=folds).finding.trust.title == page.trust.title


def test_the_html_file_names_no_value_that_the_tree_may_not_hold():
    frame = month(1).assign(Mail=lambda frame: [f"secret{i % 700}@x.vn" for i in frame.index])
    tree, sample = trained(frame, "Left", ("Age",), max_depth=1)
    secret = replace(tree.columns[0], name="Mail", kind="category", histogram=None)
    secret = replace(secret, labels=tuple(sample.table["Mail"].labels))
    content = exported(replace(tree, columns=(*tree.columns, secret)), "html")
    assert b"secret" not in content and b"default-src &#x27;none&#x27;" in content
