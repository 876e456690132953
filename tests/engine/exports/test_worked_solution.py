import io
import re

import pytest
from pypdf import PdfReader

from tests.months import month
from treeweb import samples
from treeweb.cli import main

PAPER = ["--target", "MuaMáy", "--columns", "NơiSống", "CôngViệc", "SốNgườiGĐ", "ThuNhậpGĐ"]


@pytest.fixture
def solve(tmp_path):
    def run(file, *options, rows=None):
        tree, out = str(tmp_path / "tree.json"), tmp_path / "solution.pdf"
        assert main(["train", str(file), "--out", tree, *options]) == 0
        if main(["solution", tree, str(rows or file), "--out", str(out)]):
            return None
        pages = PdfReader(io.BytesIO(out.read_bytes())).pages
        return " ".join(" ".join(page.extract_text() for page in pages).split())

    return run


def in_order(text, *parts):
    return re.search(".*".join(map(re.escape, parts)), text)


def test_the_papers_figures_come_node_by_node(solve):
    text = solve(samples.FOLDER / "computer-purchase.csv", *PAPER, "--method", "threshold-id3")
    assert in_order(text, "Step 1", "0.9403", "0.0481", "0.2467", "0.0292", "0.1022")
    assert in_order(text, "split by “CôngViệc”", "Step 2", "0.9710", "0.0200", "0.5710", "Step 3")
    assert "by hand" not in text and "Step 4" not in text


@pytest.mark.parametrize(
    ("method", "measure"), [("c45", "Split information"), ("cart", "Gini of the split")]
)
def test_the_working_is_that_of_the_method(solve, method, measure):
    text = solve(samples.FOLDER / "computer-purchase.csv", *PAPER, "--method", method, "--no-prune")
    assert measure in text and "They all part the same rows" in text
    assert "by hand" not in text


def test_a_number_under_chaid_shows_its_merges_and_test(solve, tmp_path):
    month(1, 300).to_csv(file := tmp_path / "rows.csv", index=False)
    text = solve(file, "--target", "Bill", "--columns", "Age", "Plan", "--method", "chaid")
    assert in_order(text, "Trying “Plan”", "Merged with", "Basic Plus 0.146 alike", "Adjusted p")
    assert "by hand" not in text


def test_other_rows_and_a_large_tree_are_refused(solve, tmp_path, capsys):
    month(1, 450).to_csv(file := tmp_path / "rows.csv", index=False)
    month(2, 400).to_csv(other := tmp_path / "other.csv", index=False)
    assert solve(file, "--target", "Left", rows=other) is None
    assert "not the rows that the tree was trained on" in capsys.readouterr().err
    assert solve(file, "--target", "Left", "--method", "cart", "--no-prune") is None
    assert "up to 20 splits" in capsys.readouterr().err
