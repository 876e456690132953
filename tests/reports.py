"""Trees to report on, and the text of each format."""

import html
import io
import re

import openpyxl
import pypdf
from msgspec.structs import replace
from pptx import Presentation

from tests.engine.rules.random_trees import AWKWARD
from tests.engine.rules.small_trees import NO, YES, tree_of
from tests.weighted import by_age, loans
from treeweb.engine.exports.rule_formats import export_rules
from treeweb.engine.rules.extraction import tree_rules
from treeweb.engine.splits.split import GroupSplit
from treeweb.engine.trees.tree import ColumnInfo

HOSTILE = "</script><img src=x onerror=alert(1)> #panic() &amp;"


def loan_tree(target, **settings):
    settings = {"set_aside": 0.3, "amounts": ("loan",)} | settings
    return by_age(loans(rows=2000), target, **settings)[0]


def awkward_tree():
    split = GroupSplit("=A1<b>", tuple((label,) for label in AWKWARD), 0, 0)
    leaves = [YES if i % 2 else NO for i in range(len(AWKWARD))]
    column = ColumnInfo(split.column, "category", AWKWARD)
    tree = tree_of([split, *leaves], column, classes=("=2+2", "http://x"), target="{=y}")
    # As a tree of rates it keeps a rule for each value.
    settings = tree.settings.looking_for("=2+2")
    return replace(tree, settings=settings, title=HOSTILE, conclusion=f"=SUM(1)\n{HOSTILE}")


def exported(tree, format):
    return export_rules(tree_rules(tree), format)


def slides_of(content):
    return list(Presentation(io.BytesIO(content)).slides)


def workbook_of(content):
    return openpyxl.load_workbook(io.BytesIO(content))


def pages_of(content):
    return pypdf.PdfReader(io.BytesIO(content)).pages


def text_in(content, format):
    """On one line. A workbook's percentages and counts are written as its formats show them."""
    match format:
        case "pdf":
            parts = [page.extract_text() for page in pages_of(content)]
        case "pptx":
            paragraphs = (p for slide in slides_of(content) for p in slide.element.xpath("//a:p"))
            parts = [paragraph.text for paragraph in paragraphs]
        case "html":
            visible = re.sub(r"<(script|style)\b.*?</\1>", "", content.decode(), flags=re.DOTALL)
            parts = [html.unescape(re.sub("<[^>]*>", " ", visible))]
        case "xlsx":
            rows = (row for sheet in workbook_of(content) for row in sheet.iter_rows())
            parts = [_shown(cell) for row in rows for cell in row if cell.value is not None]
    return " ".join(" ".join(parts).replace("\u200b", "").split())


def _shown(cell):
    found = re.fullmatch(r"(#,##)?0(?:\.(0+))?(%?)", cell.number_format)
    if not found or isinstance(cell.value, str):
        return str(cell.value)
    return f"{cell.value:,.{len(found[2] or '')}{found[3] or 'f'}}"
