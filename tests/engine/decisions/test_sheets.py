import pytest
from pytest import approx

from treeweb.engine.decisions.files import read_model
from treeweb.engine.decisions.information.value import value_of_information
from treeweb.engine.decisions.solving.evaluation import assess, evaluate
from treeweb.engine.errors import InputError

HEADER = "option,outcome,probability,payoff\n"


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "sheet.csv").write_text(text, encoding="utf-8")
        return read_model(tmp_path / "sheet.csv")[0]

    return read


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "A,up,0.75,1200.5\nA,down,0.25,-2\nB,,,7\n",
        HEADER + "A,up,3/4,1200.5\nB,sure,1,7\na ,down,the rest,-2\n",
        HEADER + "A,,,\n,up,0.75,1200.5\n,down,0.25,-2\nB,sure,100%,7\n",
        'Payoff ($),Probability (%),OPTION\n"$1,200.50",75,A\n(2),25,\n7,100,B\n',
        "Phương án;Vốn;Kết quả;Xác suất;Lợi nhuận\nA;9;Lợi;0,75;1.200,5\n"
        ";;Hại;0,25;-2\nB;1;Lợi;1;7\n",
        "Plans for 2025\n\nphuong_an\txac_suat\tloi_nhuan\nA\t75%\t1200.5\n\t25%\t-2\nB\t100%\t7\n",
        "STT;Tên phương án;Xác suất xảy ra;Lợi nhuận dự kiến\n"
        "1;A;0,75;1200,5\n;;0,25;-2\n2;B;1;7\n",
        HEADER + "A,up,0.75,1200.5\n,down,0.25,-2\n,Total,1,\nB,-,-,7\n",
        "Option,Boom,Slump\nProbability,75%,25%\nA,1200.5,-2\nB,7,7\n",
        "Phương án;Tốt;Xấu;Kỳ vọng\nA;1200,5;-2;899,875\nB;7;7;7\nXác suất;0,75;0,25;\n",
        "Option,Boom (75%),Slump (p = 0.25)\nA,1200.5,-2\nB,7,7\n",
    ],
)
def test_sheets_as_people_save_them(read, text):
    options = evaluate(read(text)).options
    assert {option.name: option.expected_value for option in options} == approx(
        {"A": 899.875, "B": 7}
    )


def test_a_cost_column_makes_lower_better(read):
    evaluation = evaluate(read("option,probability,cost\nRepair,0.5,10\n,0.5,50\nReplace,1,35\n"))
    assert [option.is_best for option in evaluation.options] == [True, False]
    assert evaluation.options[0].worst_case == 50


def test_options_with_the_same_outcomes_and_odds_face_one_event(read):
    model = read(HEADER + "A,rain,0.5,10\nA,sun,0.5,0\nB,rain,0.5,0\nB,sun,0.5,10\n")
    assert value_of_information(evaluate(model).figures).evpi == 5


def test_a_payoff_table_says_which_way_is_better(tmp_path):
    for corner, goal, warnings in (("Option", "gain", 1), ("Cost", "cost", 0)):
        (tmp_path / "table.csv").write_text(f"{corner},Rain (0.4),Sun (0.6)\nA,1,2\nB,3,0\n")
        model, said = read_model(tmp_path / "table.csv")
        assert (model.goal, len(said)) == (goal, warnings)


def test_an_outcome_may_have_the_name_of_a_total(read):
    assert evaluate(read(HEADER + "A,EV,0.1,-50\n,petrol,0.9,0\n")).options[0].worst_case == -50


def test_a_model_edited_by_hand_may_have_bare_numbers(read):
    model = read(
        '{"format": 1, "risk_tolerance": 100, "nodes": [{"id": 0, "kind": "decision"},'
        '{"id": 1, "kind": "end", "parent": 0, "payoff": -2.5}]}'
    )
    assert (model.risk_tolerance, model.nodes[1].payoff) == ("100", "-2.5")


def test_a_cell_that_is_no_number_is_kept_and_marked(read):
    model = read(HEADER + "A,up,0.5,forty\nA,down,0.5,1\nB,sure,1,2\n")
    (problem,) = assess(model)[1]
    assert model.nodes[problem.node].payoff == "forty"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("option,probability,size\nA,1,2\n", "no column named payoff"),
        ("option,probability,payoff,cost\nA,1,2,1\n", "both “payoff” and “cost”"),
        ("option,probability,revenue,cost\nA,1,2,1\n", "both “revenue” and “cost”"),
        ("option,probability,cost saved\nA,1,2\n", "no column named payoff"),
        ("option,probability,loss\nA,1,-2\nB,1,0\n", "Every figure in “loss” is negative"),
        (HEADER + ",up,1,2\nB,up,1,2\n", "Row 2 does not name"),
        (HEADER + "A,up,0.5,2\nA,down,0.5,\n", "Row 3 has no payoff"),
    ],
)
def test_a_sheet_that_cannot_be_understood_names_the_cause(read, text, words):
    with pytest.raises(InputError, match=words):
        read(text)


LAUNCH = "Launch,It sells,0.7,40\n,It fails,0.3,-15\n"


@pytest.mark.parametrize(
    "text",
    [
        HEADER + LAUNCH + "Expected value,,,23.5\nWait,,,0\n",
        HEADER + LAUNCH + "Expected value,,,23.5\nWait,,,0\nExpected value,,,0\n",
        HEADER + LAUNCH + "EV of Launch,,100%,24\nWait,,,0\nBest option,,,Launch\n",
        HEADER + LAUNCH + "Giá trị kỳ vọng (triệu),,,99\nWait,,,0\nMax EMV,,,23.5\n",
        "Option,Up,Down\nProbability,0.7,0.3\nLaunch,40,-15\nBest payoff,40,-15\nWait,0,0\n",
        "Option,Up (70%),Down (30%)\nLaunch,40,-15\nExpected value,23.5,\nWait,0,0\n",
    ],
)
def test_a_row_that_sums_up_the_others_is_no_option_and_that_is_said(tmp_path, text):
    (tmp_path / "sheet.csv").write_text(text, encoding="utf-8")
    model, warnings = read_model(tmp_path / "sheet.csv")
    assert [option.name for option in evaluate(model).options] == ["Launch", "Wait"]
    assert any("not read as options" in warning for warning in warnings)


@pytest.mark.parametrize(
    "rows",
    ["Sell the idea,,,23.5\n", "EV,,,12\n", "Total refit,,,25\n", "EV,,,\n,a,0.5,1\n,b,0.5,2\n"],
)
def test_an_option_may_look_like_a_summary(read, rows):
    names = [option.name for option in evaluate(read(HEADER + LAUNCH + rows + "B,,,0\n")).options]
    assert names == ["Launch", rows.split(",")[0], "B"]
