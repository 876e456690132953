import io
import sqlite3
import subprocess
import sys
from importlib.resources import files

import pypdf
import pytest

from tests.engine.rules.raw_files import raw_case
from tests.engine.rules.small_trees import transport_tree
from treeweb.cli import main
from treeweb.engine.trees.document import dump_tree

SAMPLES = files("treeweb") / "samples"


@pytest.fixture
def saved(tmp_path):
    path = tmp_path / "tree.json"
    path.write_bytes(dump_tree(transport_tree()))
    return path


@pytest.fixture
def rules(saved, capsysbinary):
    def rules(*arguments, code=0):
        assert main(["rules", str(saved), *map(str, arguments)]) == code
        out, error = capsysbinary.readouterr()
        return (error if code else out).decode()

    return rules


def test_text_is_the_default(rules):
    assert "If Thu nhập is [10,) and Giá xăng is Cao or Vừa, then Đi xe is Taxi (4 rows" in rules()


def test_csv_has_a_byte_order_mark_only_in_a_file(rules, tmp_path):
    printed = rules("--format", "csv")
    assert printed.startswith("Rule,")
    assert len(printed.splitlines()) == 7
    assert rules("--out", tmp_path / "rules.csv") == ""
    assert (tmp_path / "rules.csv").read_bytes().decode() == "\ufeff" + printed


def test_sql_runs_on_sqlite(rules):
    database = sqlite3.connect(":memory:")
    database.execute('CREATE TABLE data ("Giới tính", "Thu nhập", "Giá xăng")')
    database.execute("INSERT INTO data VALUES ('Nam', '[10,)', 'Vừa')")
    assert database.execute(rules("--format", "sql")).fetchall() == [
        ("Nam", "[10,)", "Vừa", "Taxi")
    ]
    database.close()


def test_pdf(rules, tmp_path):
    rules("--format", "pdf", "--title", "Đi lại", "--paper", "letter", "--out", tmp_path / "r")
    page = pypdf.PdfReader(io.BytesIO((tmp_path / "r").read_bytes())).pages[0]
    assert (page.extract_text().splitlines()[0], page.mediabox.width) == ("Đi lại", 612)


def test_filters_mark_the_output_as_partial(rules):
    assert "Partial: 1 of the 6 rules" in rules("--class", "Cup", "--min-rows", 2)


def test_the_shortened_list_needs_the_training_file(rules):
    text = rules("--shorten", SAMPLES / "transport.csv")
    assert "Otherwise, Đi xe is" in text
    assert "Shortening takes the rules from 6 to" in text
    assert "no column" in rules("--shorten", SAMPLES / "computer-purchase.csv", code=2)


def test_bad_input_is_explained_and_loses_nothing(rules, saved):
    before = saved.read_bytes()
    assert "Bus, Cup, Taxi" in rules("--class", "Train", code=2)
    assert "No rule" in rules("--min-rows", 99, code=2)
    assert "--out" in rules("--format", "csv", "--out", saved, code=2)
    assert saved.read_bytes() == before
    saved.write_text("a,b")
    assert "not a tree" in rules(code=2)


@pytest.mark.parametrize("format", ["text", "csv", "sql", "python"])
def test_no_heavy_library_is_imported(saved, format):
    heavy = {"pandas", "sklearn", "scipy", "django", "numba", "pyarrow", "numpy"}
    script = (
        "import sys; from treeweb.cli import main; main(sys.argv[1:]);"
        f"sys.exit(' '.join({heavy} & set(sys.modules)) or 0)"
    )
    command = [sys.executable, "-c", script, "rules", saved, "--format", format]
    assert subprocess.run(command, capture_output=True, check=False).stderr == b""


def test_a_tree_of_rates_gives_segments_and_a_list_that_names_the_class(tmp_path, capsys):
    data, tree = str(SAMPLES / "churn.csv"), str(tmp_path / "tree.json")
    main(["train", data, "--target", "Left", "--method", "cart", "--aim", "rates", "--out", tree])
    capsys.readouterr()
    main(["rules", tree])
    assert ". Left is Yes for " in capsys.readouterr().out.splitlines()[0]
    main(["rules", tree, "--shorten", data])
    out, warnings = capsys.readouterr()
    assert out.startswith("1. If ") and "A shortened list names the class" in warnings


def test_a_column_that_a_program_cannot_read_whole_is_named(tmp_path, capsys):
    saved = tmp_path / "tree.json"
    saved.write_bytes(dump_tree(raw_case("{} .", tmp_path, more=["12 or 13"]).rule_set.tree))
    for format, is_named in (("sql", True), ("pmml", True), ("python", False)):
        main(["rules", str(saved), "--format", format, "--out", str(tmp_path / "rules")])
        assert ("Some cells of “x”" in capsys.readouterr().err) == is_named


def test_a_title_and_a_conclusion_go_with_the_tree_into_its_reports(rules, tmp_path):
    titled, page = tmp_path / "titled.json", tmp_path / "report.html"
    rules("--title", "Ai đi xe buýt", "--conclusion", "Thêm tuyến.", "--out", titled)
    assert main(["rules", str(titled), "--out", str(page)]) == 0
    assert "<h1>Ai đi xe buýt</h1>" in page.read_text("utf-8")
    assert "<p>Thêm tuyến.</p>" in page.read_text("utf-8")
    assert "at most 120 characters" in rules("--title", "x" * 121, code=2)
