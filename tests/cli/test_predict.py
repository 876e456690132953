import csv
import io
import subprocess
import sys
from datetime import datetime
from importlib.resources import files

import openpyxl
import pytest

from tests.weighted import as_csv, by_age, loans
from treeweb.cli import main
from treeweb.engine.trees.document import dump_tree

TRAINING = str(files("treeweb") / "samples" / "computer-purchase.csv")
NEW = (
    "mã,côngviệc,ThuNhậpGĐ,NơiSống,ngày,ghi chú\n"
    '007,CNVC,49,NôngThôn,2025-03-04,"a, b"\n'
    "008,CNVC,60.5,T.Phố,2025-03-05,=1+1\n"
    "009,Nông dân,,T.Phố,,\n"
)


@pytest.fixture
def paths(tmp_path, capsys):
    tree, new = tmp_path / "tree.json", tmp_path / "new.csv"
    method = ["--method", "threshold-id3"]
    assert main(["train", TRAINING, "--target", "MuaMáy", *method, "--out", str(tree)]) == 0
    new.write_text(NEW, encoding="utf-8")
    capsys.readouterr()
    return str(tree), str(new)


def test_the_files_columns_then_prediction_confidence_and_rule(paths, capsys):
    assert main(["predict", *paths]) == 0
    printed = capsys.readouterr()
    header, first, second, third = csv.reader(io.StringIO(printed.out))
    assert header == [*NEW.splitlines()[0].split(","), "prediction", "confidence", "rule"]
    assert first[:8] == ["007", "CNVC", "49", "NôngThôn", "2025-03-04", "a, b", "Không", "1"]
    assert second[5:7] == ["'=1+1", "Có"]
    assert third[0] == "009"
    assert "“CôngViệc” has a value that the tree has not seen here. Rows: 1." in printed.err
    assert "get an apostrophe in CSV: 1." in printed.err


def test_a_workbook_keeps_numbers_dates_and_codes(paths, tmp_path):
    out = tmp_path / "scored.xlsx"
    assert main(["predict", *paths, "--notes", "--out", str(out)]) == 0
    header, first, second, third = openpyxl.load_workbook(out).active.values
    assert header[-1] == "note"
    assert first[:8] == ("007", "CNVC", 49, "NôngThôn", datetime(2025, 3, 4), "a, b", "Không", 1)
    assert (second[2], second[5]) == (60.5, "=1+1")
    assert "has not seen" in third[-1]


def test_the_training_file_is_not_called_a_test(paths, capsys):
    assert main(["predict", paths[0], TRAINING]) == 0
    assert "fits 100.0% of its training rows" in capsys.readouterr().err


def test_a_missing_column_exits_with_2_and_prints_no_rows(paths, tmp_path, capsys):
    (tmp_path / "new.csv").write_text("CôngViệc,NơiSống\nCNVC,T.Phố\n", encoding="utf-8")
    assert main(["predict", *paths]) == 2
    printed = capsys.readouterr()
    assert (printed.out, "missing: “ThuNhậpGĐ”" in printed.err) == ("", True)


def test_the_input_is_never_overwritten(paths, tmp_path):
    assert main(["predict", *paths, "--out", paths[1]]) == 2
    assert (tmp_path / "new.csv").read_text(encoding="utf-8") == NEW


def test_it_starts_without_the_heavy_libraries(paths):
    script = "import sys, treeweb.cli; treeweb.cli.main(sys.argv[1:]); print(*sys.modules)"
    command = [sys.executable, "-c", script, "predict", *paths]
    output = subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stdout
    assert "Không" in output
    assert not {"pandas", "sklearn", "django"} & set(output.split())


def test_a_number_gets_its_mean_and_range_and_the_file_its_error(tmp_path, capsys):
    tree, old, new = (tmp_path / name for name in ("tree.json", "old.csv", "new.csv"))
    tree.write_bytes(dump_tree(by_age(loans(), "spend")[0]))
    old.write_text(as_csv(loans()), encoding="utf-8")
    new.write_text("age,spend\n20,40\n50,90\n", encoding="utf-8")
    assert main(["predict", str(tree), str(new)]) == 0
    printed = capsys.readouterr()
    first, _second = csv.DictReader(io.StringIO(printed.out))
    young = loans()["spend"].data[loans()["age"].data < 30]
    assert float(first["prediction"]) == pytest.approx(young.mean())
    assert [*first][2:] == ["prediction", "low", "high", "rule", "segment"]
    assert "typically off by" in printed.err
    assert main(["rules", str(tree), "--shorten", str(old)]) != 0
    assert "predicts a number" in capsys.readouterr().err
