import json

import pytest

from tests.months import month
from treeweb.cli import main
from treeweb.engine.trees.document import load_tree


@pytest.fixture
def refresh(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    month(1).to_csv("march.csv", index=False)
    assert main(["train", "march.csv", "--target", "Left", "--out", "march.json"]) == 0

    def run(frame, *options, **saving):
        frame.to_csv("april.csv", index=False, **saving)
        capsys.readouterr()
        status = main(["refresh", "march.json", "april.csv", "--out", "april.json", *options])
        return status, *capsys.readouterr()

    return run


def test_the_json_has_the_files_rates_and_the_new_tree_predicts(refresh, tmp_path):
    before, april = (tmp_path / "march.json").read_bytes(), month(2, 2000, basic_young_rate=0.46)
    status, out, _err = refresh(april, "--json")
    change = json.loads(out)
    assert status == 0
    assert change["then"] == (month(1).Left == "Yes").mean()
    assert change["now"] == (april.Left == "Yes").mean()
    assert change["mix"] + change["within"] == pytest.approx(change["now"] - change["then"])
    assert sum(rule["now"]["rows"] for rule in change["rules"]) == 2000
    old, new = load_tree(before), load_tree((tmp_path / "april.json").read_bytes())
    assert [rule["number"] for rule in change["rules"]] == [*range(1, len(old.leaves) + 1)]
    assert [node.split for node in new.nodes] == [node.split for node in old.nodes]
    assert (tmp_path / "march.json").read_bytes() == before
    assert main(["predict", "april.json", "april.csv"]) == 0


def test_a_file_saved_another_way_gives_the_same_change(refresh):
    april = month(2)
    untidy = april.assign(Plan=april.Plan.str.lower()).rename(columns=str.upper).iloc[:, ::-1]
    assert refresh(untidy, "--json", sep=";", decimal=",") == refresh(april, "--json")


def test_a_renamed_column_is_asked_for(refresh, tmp_path):
    april = month(2, basic_young_rate=0.46).rename(columns={"Age": "Years"})
    status, _out, err = refresh(april)
    assert (status, (tmp_path / "april.json").exists()) == (2, False)
    assert "“Age”" in err and "--rename" in err and "Years" in err
    april.loc[:4, "Plan"] = "Student"
    status, out, err = refresh(april, "--rename", "Age=Years")
    assert status == 0
    assert out.startswith("The rate of “Yes” in “Left” rose from")
    assert "Years < 30" in out and "Beyond chance" in out
    assert "Student (5)" in err
