import json

import pytest

from tests.tables import COUNTS, flats
from treeweb.cli import main
from treeweb.engine.trees.document import load_tree


@pytest.fixture
def run(tmp_path, capsys):
    """Gives the tree, if one was saved, and all that was printed."""

    def command(name, text, *options):
        source, out = tmp_path / "rows.csv", tmp_path / "tree.json"
        source.write_text(text, encoding="utf-8")
        saving = ["--out", str(out)] if name == "train" else []
        status = main([name, str(source), *saving, *options])
        tree = load_tree(out.read_bytes()) if saving and status == 0 else None
        return tree, "".join(capsys.readouterr())

    return command


def test_a_price_is_a_number_and_is_reported_in_its_unit(run):
    tree, said = run("train", flats(), "--target", "Price", "--amount", "Price", "--average", "Fee")
    assert tree.settings.aim == "number"
    assert f"“Price” averages {tree.target.value_text(tree.target.value(tree.root))}" in said
    assert "typically off by $" in said and "of the rows hold" in said
    _, said = run("inspect", flats(), "--target", "Price")
    assert "Variance explained" in said and "Median" in said


def test_classes_and_bands_are_one_option_away(run):
    train = ("train", flats(), "--target", "Price", "--method", "c45")
    tree, said = run(*train)
    assert tree is None and "(--band)" in said and "(--aim classes)" in said
    assert len(run(*train, "--band")[0].classes) == 3
    assert run(*train, "--band", "100000")[0].classes == ("under 100000", "100000 and over")
    assert len(run(*train, "--aim", "classes", "--max-depth", "1")[0].classes) > 400


@pytest.mark.parametrize("command", ["train", "inspect"])
def test_a_table_of_counts_stops_the_command_until_it_is_told(run, command):
    said = run(command, COUNTS, "--target", "Left")[1]
    assert said.startswith("treeweb: ") and "“Freq”" in said and "(--weight)" in said
    assert (
        "1,000 cases in 7 rows" in run(command, COUNTS, "--target", "Left", "--weight", "freq")[1]
    )
    assert "treeweb: " not in run(command, COUNTS, "--target", "Left", "--no-weight")[1]
    assert "treeweb: " not in run(command, COUNTS, "--target", "Freq")[1]


def test_the_weight_is_left_out_even_if_it_is_named_as_an_input(run):
    tree, _ = run(
        "train", COUNTS, *["--target", "Left", "--weight", "Freq", "--columns", "Plan", "Freq"]
    )
    assert (tree.settings.columns, list(tree.left_out)) == (("Plan",), ["Freq"])
    said = run("inspect", COUNTS, "--target", "Left", "--weight", "Freq", "--json")[1]
    assert json.loads(said)["columns"][3]["use"] is False


def test_a_true_rate_corrects_the_rate(run):
    tree, said = run("train", COUNTS, "--target", "Left", "--weight", "Freq", "--true-rate", "2%")
    assert tree.target.outcome == "Yes" and "2.0% of the rows" in said


def test_a_survey_weight_is_offered_and_a_bad_one_named_by_its_row(run):
    survey = "Wave 3\n\nx,y,trọng số\n" + "a,no,1.5\nb,yes,2\n" * 40
    assert "pass it as --sampling-weight" in run("train", survey, "--target", "y")[1]
    for option, cell, cause in (
        ("--sampling-weight", "lost", "in row 84: “lost”"),
        ("--weight", "1", "is 1.5 in row 4, which is no count"),
    ):
        tree, said = run("train", f"{survey}a,no,{cell}", "--target", "y", option, "trọng số")
        assert tree is None and cause in said.splitlines()[-1]


@pytest.mark.parametrize(
    ("options", "rows"),
    [
        ("--set-aside 25%", 150),
        ("--test-on Sold 2025-03", 50),
        ("--test-on Sold 2025-04 2025-Q1", 200),
        ("--test-on Sold 2025-12-01", 2),
        ("--test-from Sold 2025-11", 100),
        ("--test-on District edge", 200),
    ],
)
def test_rows_are_set_aside_by_a_share_a_date_or_values(run, options, rows):
    tree, said = run("train", flats(), "--target", "Price", "--method", "cart", *options.split())
    assert tree.root.aside_rows == pytest.approx(rows, rel=0.02)
    assert f"Tested on the set-aside rows ({tree.root.aside_rows})" in said


def test_periods_with_a_gap_are_refused(run):
    options = ["--target", "Price", "--test-on", "Sold", "2025-01", "2025-03"]
    assert "no gap" in run("train", flats(), *options)[1]


def test_chaid_takes_its_levels(run):
    options = ["--target", "Left", "--weight", "Freq", "--method", "chaid"]
    assert len(run("train", COUNTS, *options)[0].leaves) > 2
    assert len(run("train", COUNTS, *options, "--min-samples-split", "700")[0].leaves) == 2
    assert len(run("train", COUNTS, *options, "--alpha-split", "1e-99")[0].leaves) == 1
