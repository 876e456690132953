import io
import math
import re

import pypdf
import pytest
import typst
from msgspec.structs import replace

from tests.engine.rules.random_trees import AWKWARD, random_case
from tests.engine.rules.small_trees import (
    AGE,
    NO,
    YES,
    age_cut,
    balanced_tree,
    transport_tree,
    tree_of,
)
from tests.nodes import make_node
from treeweb.engine.exports.pdf import render
from treeweb.engine.exports.report import report
from treeweb.engine.exports.report.rule_table import rule_table
from treeweb.engine.exports.rule_formats import ExportOptions, export_rules
from treeweb.engine.i18n import message
from treeweb.engine.rules.extraction import tree_rules
from treeweb.engine.rules.shortening import shorten
from treeweb.engine.rules.wording import Wording
from treeweb.engine.splits.split import CutSplit, GroupSplit
from treeweb.engine.trees.tree import ColumnInfo


def report_pdf(rule_set, title="", data_name="", paper="a4"):
    return export_rules(
        rule_set, "pdf", ExportOptions(paper=paper, title=title, data_name=data_name)
    )


def read(content):
    return pypdf.PdfReader(io.BytesIO(content))


def text_of(pdf):
    return " ".join(
        " ".join(page.extract_text() for page in pdf.pages).replace("\u200b", "").split()
    )


def text_and_smallest_print(pdf):
    sizes = []

    def note(text, matrix, text_matrix, _font, size):
        if text.strip():
            sizes.append(size * math.hypot(*matrix[:2]) * math.hypot(*text_matrix[:2]))

    return " ".join(page.extract_text(visitor_text=note) for page in pdf.pages), min(sizes)


def by_value(labels, name="x", **options):
    split = GroupSplit(name, tuple((label,) for label in labels), 0, 0)
    leaves = [YES if i % 2 else NO for i in range(len(labels))]
    return tree_of([split, *leaves], ColumnInfo(name, "category", tuple(labels)), **options)


def test_the_report_has_every_part_and_no_bitmap():
    tree = replace(transport_tree(), left_out={"Số phiếu": message("It holds codes.")})
    pdf = read(report_pdf(tree_rules(tree), "Đi lại", "transport.csv"))
    text = text_of(pdf)
    for words in (
        *("Đi lại", "transport.csv", "The main rules", "#6", "Giá xăng is Cao or Vừa"),
        *("Where to look first", "Blanks and new values", "how good the tree is"),
        *("That is no test", "At random"),
        *("Số phiếu It holds codes.", f"Page 2 of {len(pdf.pages)}"),
    ):
        assert words in text
    assert not any(page.images for page in pdf.pages)


@pytest.mark.parametrize(("paper", "width"), [("a4", 595), ("letter", 612)])
def test_a_root_alone_on_either_paper(paper, width):
    pdf = read(report_pdf(tree_rules(tree_of(NO, AGE)), paper=paper))
    assert round(pdf.pages[0].mediabox.width) == width
    assert "buys is “no” for" in text_of(pdf)


def test_awkward_text_is_printed_as_typed():
    tree = by_value(AWKWARD, "#let x = <b>", classes=("R&D", "<=50K"), target="$y$ \x07")
    text = text_of(read(report_pdf(tree_rules(tree), "#panic()")))
    for words in ("#panic()", "#let x = <b>", *(w.replace("\x07", " ") for w in AWKWARD)):
        assert words in text


def test_three_scripts_need_no_font_from_the_machine(monkeypatch):
    bundled = typst.Fonts(False, False, font_paths=render.FONT_FOLDERS)
    monkeypatch.setattr(render, "_fonts", lambda: bundled)
    names = ("Thu nhập", "Доход", "年齢")
    # This standard refuses a character for which no font has a shape.
    compile = typst.compile
    monkeypatch.setattr(typst, "compile", lambda *a, **k: compile(*a, **k, pdf_standards="a-2u"))
    text = text_of(read(report_pdf(tree_rules(by_value(names, "年齢", classes=names[:2])))))
    assert all(name in text for name in names)
    with pytest.raises(typst.TypstError):
        report_pdf(tree_rules(tree_of(NO, AGE)), "ภาษาไทย")


@pytest.mark.parametrize(
    "tree",
    [
        balanced_tree(200),
        by_value([f"town {i}" for i in range(40)]),
        by_value([f"{i}" + "long label " * 9 for i in range(12)], "h" * 120),
    ],
    ids=["200 leaves", "40 branches", "long words"],
)
def test_a_large_tree_is_drawn_whole_and_legibly_across_pages(tree):
    text, smallest = text_and_smallest_print(read(report_pdf(tree_rules(tree), paper="letter")))
    assert len(re.findall(r"#(\d+)", text)) == len(tree.leaves)
    assert smallest >= 7.99


def test_a_large_tree_has_one_card_for_the_leaves_of_a_rule():
    text = text_of(read(report_pdf(tree_rules(by_value([f"town {i}" for i in range(60)])))))
    assert re.findall(r"#(\d+)", text) == ["1", "2"]


def test_parts_are_linked_from_the_cards_that_name_them():
    pdf = read(report_pdf(tree_rules(balanced_tree(64))))
    text = text_of(pdf)
    parts = re.findall(r"\bPart (\d+)", text)
    assert parts
    assert sorted(re.findall(r"See part (\d+)", text)) == sorted(parts)
    # After the contents, one link into each part and one back.
    assert sum(len(page.get("/Annots", ())) for page in pdf.pages[1:]) == 2 * len(parts)


def test_a_shortened_and_filtered_list_says_so():
    case = random_case(0)
    short = shorten(case.tree, case.sample)
    text = text_of(read(report_pdf(short.showing(short.rules[-1:]))))
    assert "The shortened list of rules" in text
    assert f"Partial: 1 of the {len(short.rules)} rules" in text
    assert "On the set-aside rows the list is right for" in text


def test_a_balanced_tree_is_summed_up_by_what_it_finds():
    nodes = (
        make_node(0, (90, 10), 0, age_cut(30), (1, 2), aside=(45, 5)),
        make_node(1, (70, 2), 0, aside=(36, 1)),
        make_node(2, (20, 8), 1, aside=(9, 4)),
    )
    plain = tree_of([age_cut(30), NO, YES], AGE)
    settings = replace(plain.settings, class_weight="balanced")
    text = text_of(read(report_pdf(tree_rules(replace(plain, settings=settings, nodes=nodes)))))
    assert "80.0% of “yes” rows found by the tree 26.0% of all rows picked" in text
    assert "“yes” makes up 30.8%, against 10.0% overall" in text
    assert "Automatic, balanced" in text
    assert "Judge such a rule by its lift" in text


def test_past_the_limit_the_largest_rules_are_listed_as_partial(monkeypatch):
    monkeypatch.setattr(report, "MOST_RULES", 1)
    text = text_of(read(report_pdf(tree_rules(tree_of([age_cut(30), NO, YES], AGE)))))
    assert "Partial: 1 of the 2 rules" in text
    assert re.findall(
        r"(\d) age . 30", text.split("every row matches")[1].split("Appendix")[0]
    ) == ["2"]


def test_a_long_list_of_values_is_printed_once_and_last():
    text = text_of(read(report_pdf(tree_rules(by_value([f"town{i}x" for i in range(400)])))))
    assert "x is in list 1 (200 values)" in text
    before, appendix = text.rsplit("Lists of values", 1)
    assert "town301x" not in before
    assert appendix.count("town301x") == 1


def test_a_rule_is_not_parted_by_the_end_of_a_page_unless_it_is_taller_than_one():
    names = [f"column {n}" for n in range(90)]
    shape = YES
    for depth, name in enumerate(names):
        shape = [CutSplit(name, (1.0,), 0), shape, YES if depth % 2 else NO]
    rule_set = tree_rules(tree_of(shape, *(ColumnInfo(name, "number") for name in names)))

    def lines_by_page(rules):
        lowest = []

        def note(text, matrix, text_matrix, _font, _size):
            if "< 1" in text:
                lowest.append(matrix[5] + text_matrix[5] * matrix[3])

        pdf = read(
            render.render_pdf(
                "", [rule_table(rule_set.showing(rules), Wording(rule_set.tree)).table]
            )
        )
        counts = [page.extract_text(visitor_text=note).count("column") for page in pdf.pages]
        assert min(lowest) > 40
        return counts

    assert sum(lines_by_page(rule_set.rules[:1])) == 90
    assert all(count % 20 == 0 for count in lines_by_page(rule_set.rules[71:72] * 14))
