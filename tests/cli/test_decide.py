import json
from pathlib import Path

from pytest import approx

from tests.decision_models import market_test
from treeweb.cli import main
from treeweb.engine.decisions.examples import INVESTMENT_SHEET, wildcatter
from treeweb.engine.decisions.modelling.model import dump_model


def test_json_for_a_sheet(capsys):
    assert main(["decide", str(INVESTMENT_SHEET), "--risk-tolerance", "100", "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert list(result) == ["best", "evpi", "options", "tests"]
    assert (result["best"], result["evpi"]) == (["Xe"], 107.32)
    assert result["options"][0] == approx(
        {"name": "Xe", "expected_value": 23.5, "std_dev": 25.2042, "certainty_equivalent": 20.1169},
        abs=5e-5,
    )


def test_a_negative_tolerance_seeks_risk(capsys):
    assert main(["decide", str(INVESTMENT_SHEET), "--risk-tolerance", "-100", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["best"] == ["Vàng"]


def test_text_for_a_saved_model(tmp_path, capsys):
    (tmp_path / "oil.json").write_bytes(dump_model(wildcatter()))
    assert main(["decide", str(tmp_path / "oil.json")]) == 0
    text = capsys.readouterr().out
    assert "The best choice is “Test”. Expected value: 22.5." in text
    assert "Perfect information is worth 35." in text
    assert "“Test” is worth 12.5 and costs 10, so it gains 2.5 on average." in text


def test_json_has_a_tests_worth_and_no_figure_for_odds_that_contradict(tmp_path, capsys):
    def decide(model):
        (tmp_path / "model.json").write_bytes(dump_model(model))
        assert main(["decide", str(tmp_path / "model.json"), "--json"]) == 0
        printed = capsys.readouterr()
        return json.loads(printed.out), printed.err

    result, _ = decide(market_test())
    assert result["tests"] == [{"name": "Test", "worth": 73, "cost": 20, "net": 53}]
    result, warning = decide(market_test(good=(0.8, 0.1, 0.1)))
    assert (result["evpi"], result["tests"]) == (None, [])
    assert "contradict each other" in warning


def test_a_draft_gives_one_message_and_no_result(tmp_path, capsys):
    (tmp_path / "a.csv").write_text("option,probability,payoff\nA,0.5,1\nA,0.4,2\n")
    assert main(["decide", str(tmp_path / "a.csv")]) == 2
    assert capsys.readouterr() == ("", "treeweb: A: The probabilities add up to 90%, not 100%.\n")


def test_the_manuals_sheet(tmp_path, capsys):
    manual = (Path(__file__).parents[2] / "docs" / "decisions.md").read_text(encoding="utf-8")
    (tmp_path / "example").write_text(manual.split("```csv\n")[1].split("```")[0])
    assert main(["decide", str(tmp_path / "example")]) == 0
    assert "“Launch”. Expected value: 23.5." in capsys.readouterr().out


def test_the_manuals_sheet_with_a_later_decision(tmp_path, capsys):
    manual = (Path(__file__).parents[2] / "docs" / "decisions.md").read_text(encoding="utf-8")
    (tmp_path / "example").write_text(manual.split("```csv\n")[3].split("```")[0])
    assert main(["decide", str(tmp_path / "example")]) == 0
    assert "“Try it”. Expected value: 250." in capsys.readouterr().out
