"""The sheet that holds any model."""

import random

import pytest
from msgspec.structs import replace

from tests.decision_models import chain, decision, market_test, model_of, random_model
from treeweb.engine.decisions.examples import blank_model, investment, wildcatter
from treeweb.engine.decisions.files import read_model
from treeweb.engine.decisions.modelling.model import Model, NamedValue, Node
from treeweb.engine.decisions.solving.evaluation import assess, evaluate
from treeweb.engine.errors import InputError
from treeweb.engine.exports.decisions.tables import branches_csv, branches_xlsx
from treeweb.engine.i18n import use_language

TEXTS = ["", "Total", "NA", "007", "1.200", "TRUE", "2025-01-31", "-5", "=1+1", "'=1", "@x", "a;b"]
TEXTS += ['"x", y', "'s", "Cổ phiếu", "Node", "_x000D_", "<b>", "+84912345678", "Named value"]
NUMBERS = [
    "",
    "1.234",
    "1234",
    "-1200000.5",
    "0.30000000000000004",
    "12.5%",
    "1/3",
    "-2/7",
    "1e+25",
]
NUMBERS += ["=2*(3+1.125)", "giá bán * 1.234", "-fee", "fee - 1000", "forty", "10-20", "rest"]
HEADER = "Node,Parent,Branch,Probability,Payoff,Type\n"


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "sheet").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_model(tmp_path / "sheet")

    return read


@pytest.fixture(params=[(w, s) for w in (branches_csv, branches_xlsx) for s in ("en", "vi")])
def reloaded(request, read):
    """Exported in one language and opened in the other."""
    write, language = request.param

    def reloaded(model):
        with use_language(language):
            content = write(model, assess(model)[0])
        with use_language("vi" if language == "en" else "en"):
            found, warnings = read(content)
        assert warnings == []
        return found

    return reloaded


def any_model(rng):
    """Often a draft, with texts and numbers that a spreadsheet or its reader might alter."""
    model = random_model(rng)
    ids = rng.sample(range(1000), len(model.nodes))
    nodes = [
        replace(
            node,
            id=ids[node.id],
            parent=None if node.parent is None else ids[node.parent],
            payoff=rng.choice([node.payoff, *NUMBERS]),
            probability=rng.choice([node.probability] * 40 + NUMBERS),
            **{field: rng.choice(TEXTS) for field in ("label", "name", "note")},
        )
        for node in model.nodes
    ]
    names = rng.sample(["fee", "giá bán", *TEXTS], rng.randrange(4))
    return Model(
        goal=rng.choice(["gain", "cost"]),
        criterion=rng.choice(["expected_value", "utility", "worst_case", "risk_adjusted"]),
        risk_tolerance=rng.choice(NUMBERS),
        risk_weight=rng.choice(["0.5", *NUMBERS]),
        values=tuple(NamedValue(name, *rng.choices(NUMBERS, k=3)) for name in names),
        nodes=tuple(nodes),
    )


def test_any_model_comes_back_as_it_was(reloaded):
    rng = random.Random(18)
    known = [investment(), wildcatter(), market_test(), blank_model(), Model(), chain(400)]
    # Nothing in these shows the decimal mark.
    known += [model_of(decision(("A", text))) for text in ("1.234", "=1.234*2", "1.234%")]
    for model in [*known, *(any_model(rng) for _ in range(25))]:
        assert reloaded(model) == model


def test_a_sheet_typed_by_hand_with_a_later_decision(read):
    model, warnings = read(
        "Plan for 2026\n\nParent,Node,Branch,Probability,Payoff,Owner\n"
        'up,c,Expand,,"$1,200",An\nup,d,Stay,,100,\nstart,try,Try,,(50),\n,start,,,,\n'
        "try,up,Demand rises,25%,,\ntry,down,Demand falls,the rest,,\nstart,no,Do nothing,,,\n"
    )
    assert [(o.name, o.expected_value) for o in evaluate(model).options] == [
        ("Try", 250),
        ("Do nothing", 0),
    ]
    assert warnings == ["These columns play no part in the result: Owner."]


def test_vietnamese_headers_with_the_files_own_decimal_mark(read):
    model, _ = read(
        "Nút,Nút cha,Nhánh,Xác suất,Chi phí,Kiểu,Tên,Chi phí kỳ vọng,Nằm trên đường đi tốt nhất\n"
        "0,,,,,May rủi,,1,có\n1,0,A,0.25,1.234,Kết thúc,,1,có\n2,0,B,0.75,2,Kết thúc,,2,có\n"
    )
    assert (model.goal, model.nodes[1]) == ("cost", Node(1, "end", 0, "A", "0.25", "1.234"))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (HEADER, "Exactly one node"),
        (HEADER + "0,,,,,\n1,,,,,\n", "Exactly one node"),
        (HEADER + "0,,,,,\n1,0,A,,,\n1,0,B,,,\n", "Row 4 needs a node number"),
        (HEADER + "0,,,,,\n,0,A,,5,\n", "Row 3 needs a node number"),
        (HEADER + "0,,,,,\n1,7,A,,,\n", "Row 3 is not connected"),
        (HEADER + "0,,,,,\n1,2,A,,,\n2,1,B,,,\n", "Row 3 is not connected"),
        (HEADER + "0,,,,,End\n1,0,A,,,\n", "Row 2 is an end"),
        (HEADER + "0,,,,,Gamble\n", "Row 2 has “Gamble” where one of these belongs: Decision"),
        ("Node,Parent,Payoff,Cost\n0,,1,2\n", "“Payoff” and “Cost” mean the same"),
    ],
)
def test_a_sheet_that_is_no_tree_names_the_cause(read, text, words):
    with pytest.raises(InputError, match=words):
        read(text)
