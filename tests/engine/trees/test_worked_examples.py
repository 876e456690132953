"""The trees of the two worked examples."""

from importlib.resources import files

import pytest

from treeweb.engine.profiling.advice import choose_columns
from treeweb.engine.rules.extraction import tree_rules
from treeweb.engine.splits.search import cut_table, is_distinct_valued, rank_splits
from treeweb.engine.tables.reading import read_table
from treeweb.engine.tables.table import Column, Table
from treeweb.engine.trees.prediction import predict_classes, rows_at
from treeweb.engine.trees.sampling import make_sample
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.training import is_spread, train

USUAL = ("NơiSống", "CôngViệc", "SốNgườiGĐ", "ThuNhậpGĐ")
FIVE_RULES = {
    "If CôngViệc is SvCNTT, then MuaMáy is Có",
    "If CôngViệc is CNVC and ThuNhậpGĐ < 60, then MuaMáy is Không",
    "If CôngViệc is CNVC and ThuNhậpGĐ ≥ 60, then MuaMáy is Có",
    "If CôngViệc is HSSV and NơiSống is T.Phố, then MuaMáy is Có",
    "If CôngViệc is HSSV and NơiSống is NôngThôn, then MuaMáy is Không",
}


def example(name):
    return read_table(files("treeweb") / "samples" / f"{name}.csv")


def trained(name, target, columns, method):
    settings = Settings(target, columns, method=method)
    sample = make_sample(example(name), settings)
    return sample, train(sample, settings)


def purchase(columns, method):
    return trained("computer-purchase", "MuaMáy", columns, method)


def sentences(tree):
    rules = tree_rules(tree)
    return {rules.sentence(rule) for rule in rules.rules}


def gains_under(sample, tree, value):
    branch = tree.root.split.groups.index((value,))
    rows = rows_at(tree, tree.root.children[branch], sample.table, sample.train_rows)
    ranked = rank_splits(sample, rows, "each-value")
    gains = {c.split.column: round(c.measures.gain, 4) for c in ranked}
    return rows, round(ranked[0].measures.entropy, 4), gains


def test_id3_spreads_on_income():
    _, tree = purchase(USUAL, "id3")
    assert (tree.root.split.column, len(tree.root.children)) == ("ThuNhậpGĐ", 9)
    assert is_spread(tree) is tree.root


def test_threshold_id3_gives_five_rules():
    sample, tree = purchase(USUAL, "threshold-id3")
    assert [name for name in USUAL if is_distinct_valued(sample, name)] == ["ThuNhậpGĐ"]
    assert tree.root.split.column == "CôngViệc"
    assert sentences(tree) == FIVE_RULES
    assert is_spread(tree) is None


def test_a_civil_servant_earning_49_in_the_country_does_not_buy():
    sample, tree = purchase(USUAL, "threshold-id3")
    row = sample.table.take(slice(1, 2))  # CNVC, NôngThôn
    row = row.with_column(Column("ThuNhậpGĐ", "number", row["ThuNhậpGĐ"].data * 0 + 49))
    assert tree.classes[predict_classes(tree, Table(row.columns))[0]] == "Không"


def test_gains_among_civil_servants():
    sample, tree = purchase(USUAL, "threshold-id3")
    rows, entropy, gains = gains_under(sample, tree, "CNVC")
    assert (entropy, gains) == (0.9710, {"NơiSống": 0.02, "SốNgườiGĐ": 0.571, "ThuNhậpGĐ": 0.971})
    cuts = cut_table(sample, "ThuNhậpGĐ", rows)
    assert dict(zip(cuts.values, cuts.gain.round(4), strict=True)) == {
        40: 0.171,
        45: 0.42,
        60: 0.971,
    }


def test_a_card_number_forced_in_gives_the_nonsense_rule():
    _, tree = purchase((*USUAL[:3], "SốCMND"), "threshold-id3")
    nonsense = "If CôngViệc is CNVC and SốCMND ≥ 196224003, then MuaMáy is Có"
    assert nonsense in sentences(tree)


def test_the_whole_file_gives_the_five_rules_with_no_choice_made():
    columns, left_out, _ = choose_columns(example("computer-purchase"), "MuaMáy")
    assert set(left_out) == {"SốPhiếuĐT", "HọVàTên", "SốCMND"}
    assert sentences(purchase(columns, "threshold-id3")[1]) == FIVE_RULES


@pytest.fixture
def transport():
    return trained("transport", "Đi xe", ("Giới tính", "Thu nhập", "Giá xăng"), "id3")


def test_gains_within_each_income(transport):
    assert gains_under(*transport, "[10,)")[1:] == (
        0.7219,
        {"Giá xăng": 0.7219, "Giới tính": 0.171},
    )
    assert gains_under(*transport, "[0,10)")[1:] == (
        0.9852,
        {"Giá xăng": 0.6995, "Giới tính": 0.0202},
    )


def test_transport_has_seven_leaves_and_six_rules(transport):
    _, tree = transport
    assert len(tree.leaves) == 7
    assert sentences(tree) == {
        "If Thu nhập is [0,10) and Giá xăng is Cao, then Đi xe is Bus",
        "If Thu nhập is [0,10) and Giá xăng is Vừa, then Đi xe is Cup",
        "If Thu nhập is [0,10) and Giá xăng is Thấp and Giới tính is Nam, then Đi xe is Bus",
        "If Thu nhập is [0,10) and Giá xăng is Thấp and Giới tính is Nữ, then Đi xe is Cup",
        "If Thu nhập is [10,) and Giá xăng is Thấp, then Đi xe is Cup",
        "If Thu nhập is [10,) and Giá xăng is Cao or Vừa, then Đi xe is Taxi",
    }
