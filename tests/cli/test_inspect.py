import json
from pathlib import Path

import treeweb
from treeweb.cli import main

PURCHASES = str(Path(treeweb.__file__).parent / "samples" / "computer-purchase.csv")


def inspect(capsys, *arguments):
    assert main(["inspect", *arguments]) == 0
    return capsys.readouterr().out


def test_json_without_a_target_has_only_the_facts(capsys):
    found = json.loads(inspect(capsys, PURCHASES, "--json"))
    assert list(found) == ["rows", "columns"]
    assert found["columns"][2] == {"name": "SốCMND", "type": "number", "distinct": 14, "blanks": 0}


def test_json_with_a_target_adds_gain_and_advice(capsys):
    found = json.loads(inspect(capsys, PURCHASES, "--target", "MuaMáy", "--json"))
    card = found["columns"][2]
    assert (found["rows"], found["entropy"]) == (14, 0.9403)
    assert list(card) == ["name", "type", "distinct", "blanks", "gain", "use", "reason"]
    assert (card["gain"], card["use"]) == (0.1022, False)
    assert "identify" in card["reason"]
    used = [column["name"] for column in found["columns"] if column["use"]]
    assert used == ["NơiSống", "CôngViệc", "SốNgườiGĐ", "ThuNhậpGĐ"]


def test_text_lists_the_best_column_first_and_gives_reasons(capsys):
    _, table, reasons = inspect(capsys, PURCHASES, "--target", "muamáy").split("\n\n")
    assert table.splitlines()[1].split()[:5] == ["CôngViệc", "category", "3", "0", "0.2467"]
    assert "HọVàTên: It holds names." in reasons


def test_one_row_and_a_lone_column(capsys, tmp_path):
    (tmp_path / "one.csv").write_text("answer\nyes\n")
    found = json.loads(inspect(capsys, str(tmp_path / "one.csv"), "--target", "answer", "--json"))
    assert (found["rows"], found["entropy"]) == (1, 0)


def test_unknown_target_is_named(capsys):
    assert main(["inspect", PURCHASES, "--target", "Mua"]) == 2
    assert "no column “Mua”" in capsys.readouterr().err
