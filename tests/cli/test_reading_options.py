import json
import shlex
from pathlib import Path

from tests.manual import examples, manual_page
from treeweb.cli import main


def test_an_ambiguous_file_names_the_option_that_then_reads_it(tmp_path, capsys):
    path = tmp_path / "sales.txt"
    path.write_text("Sales\n\ncode\tamount\tsize\n1\t1,234\t-1\n2\t2,500\t4\n", encoding="utf-8")
    assert main(["inspect", str(path), "--json"]) == 2
    assert "--decimal comma" in capsys.readouterr().err

    options = ["--decimal", "comma", "--type", "code=category", "--blank=-1", "--separator", "tab"]
    assert main(["inspect", str(path), "--json", *options]) == 0
    output = capsys.readouterr()
    columns = [(c["type"], c["blanks"]) for c in json.loads(output.out)["columns"]]
    assert columns == [("category", 0), ("number", 0), ("number", 1)]
    assert "warning: Skipped above the table: “Sales”" in output.err


def test_a_faulty_type_is_explained(tmp_path, capsys):
    assert main(["inspect", str(tmp_path), "--type", "size=big"]) == 2
    assert "COLUMN=number" in capsys.readouterr().err


def test_the_example_in_the_manual(tmp_path, monkeypatch, capsys):
    file, session = examples(manual_page("reading-files"))
    command, printed = session.split("\n", 1)
    monkeypatch.chdir(tmp_path)
    Path("sales.csv").write_text(file, encoding="utf-8")
    assert main(shlex.split(command)[2:]) == 0
    output = capsys.readouterr()
    assert output.err + output.out == printed
