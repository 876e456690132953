from itertools import combinations, pairwise
from string import ascii_uppercase

import pytest
from msgspec.structs import replace

from tests.nodes import make_node
from tests.pictures import by_region, fan, full_tree
from treeweb.engine.exports.card_shapes import pill
from treeweb.engine.exports.shading import STRONGEST, Scale
from treeweb.engine.exports.tree_picture import draw_tree
from treeweb.engine.i18n import use_language
from treeweb.engine.splits.split import CutSplit, GroupSplit


def words(tree, node_id):
    return [" ".join(text.lines) for text in draw_tree(tree).cards[node_id].texts]


def bands(*cuts):
    leaves = [make_node(i, (1, 1), 0) for i in range(1, len(cuts) + 2)]
    split, children = CutSplit("x1", cuts, 0), tuple(leaf.id for leaf in leaves)
    root = make_node(0, (len(leaves),) * 2, 0, split, children)
    return replace(full_tree(1), nodes=(root, *leaves))


def labels(tree, sideways):
    cards = draw_tree(tree, sideways=sideways).cards.values()
    return [" ".join(card.branch.lines) for card in cards if card.branch]


def test_a_number_leads_with_its_mean_in_its_own_unit():
    prices = [["1.000.000 ₫", "2.000.000 ₫", "6.000.000 ₫"], ["7.000.000 ₫"]]
    assert words(by_region(prices, aim="number"), 1) == [
        *("3.000.000 ₫", "0.8×", "3 rows (75%)"),
        *("Median", "2.000.000 ₫", "Spread", "± 2.160.247 ₫"),
    ]


@pytest.mark.parametrize(
    "means", [(-900, -20, -3, 5, 40), (1, 2, 3, 5, 1e6), (1e12 + 1, 1e12 + 2, 1e12 + 4)]
)
def test_negative_and_skewed_means_get_shades_that_can_be_told_apart(means):
    tree = by_region([[mean - 1, mean + 1] for mean in means], aim="number")
    scale = Scale.of(tree)
    shades = [scale.opacity(mean) for mean in means]
    assert (shades[0], shades[-1]) == (0, pytest.approx(STRONGEST))
    assert all(darker - paler > STRONGEST / 10 for paler, darker in pairwise(shades))
    ends = scale.steps[0].label, scale.steps[-1].label
    assert ends == (words(tree, 1)[0], words(tree, len(means))[0])
    for card in draw_tree(tree).cards.values():
        (track, _), *bars = card.bars
        assert all(track.x <= bar.x <= bar.right <= track.right + 1e-6 for bar, _ in bars)


def test_equal_means_have_one_shade():
    assert [step.label for step in Scale.of(by_region([[5, 7], [6]], aim="number")).steps] == [
        "6.00"
    ]


def test_each_of_26_classes_has_a_colour_of_its_own():
    tree = fan("a", classes=tuple(ascii_uppercase), counts=[(1,) * 26])
    _track, *bars = draw_tree(tree).cards[1].bars
    assert len({colour for _box, colour in bars}) == 26


def test_weighted_figures_have_the_real_rows_beside_them():
    classes = [["yes", "no"], ["yes", "no"]]
    tree = by_region(classes, {"n": [900, 100, 600, 2400]}, weight="n", aim="rates", outcome="yes")
    assert words(tree, 1) == ["90.0% yes", "2.4×", "1,000 cases in 2 rows (25%)"]


def test_amounts_are_shown_for_all_rows_and_for_the_outcomes():
    columns = {"loan": ["$1,000", "$3,000", "$4,000", "$12,000"], "age": [20, 40, 50, 60]}
    chosen = {"amounts": ("loan",), "averages": ("age",), "aim": "rates", "outcome": "bad"}
    assert words(by_region([["bad", "good"]] * 2, columns, **chosen), 1)[3:] == [
        *("Total loan", "$4,000 (20%)", "in “bad”", "$1,000 (20%)"),
        *("Average age", "30.0", "in “bad”", "20.0"),
    ]


@pytest.mark.parametrize("sideways", [False, True])
def test_ranges_are_whole_and_have_thousands_marks(sideways):
    tree = bands(-1500.5, 190000, 123456789012345680000)
    last = "123,456,789,012,345,680,000"
    expected = ["< -1,500.5", "-1,500.5 to < 190,000", f"190,000 to < {last}", f"≥ {last}"]
    assert labels(tree, sideways) == expected
    assert labels(bands(1999, 2020), sideways) == ["< 1999", "1999 to < 2020", "≥ 2020"]
    with use_language("vi"):
        assert labels(tree, sideways)[0] == "< -1.500,5"


@pytest.mark.parametrize("sideways", [False, True])
def test_a_long_group_names_fewer_values_rather_than_being_cut(sideways):
    jobs = [f"self-employed in trade {i}" for i in range(12)]
    tree = fan(jobs[:2])
    split = GroupSplit("x", (tuple(jobs[:6]), tuple(jobs[6:])), 0, 0)
    tree = replace(tree, nodes=(replace(tree.root, split=split), *tree.leaves))
    assert all(label.endswith(" more") for label in labels(tree, sideways))


@pytest.mark.parametrize("sideways", [False, True])
def test_labels_cover_no_card_and_figures_are_not_cut(sideways):
    name = "what the customer has paid since the start"
    values = [[1e9, 3e9], [-2.5, 4]]
    tree = by_region(values, {name: [4e11] * 4}, aim="number", amounts=(name,), weight=name)
    cards = draw_tree(tree, sideways=sideways).cards.values()
    boxes = [card.box for card in cards] + [pill(card.branch) for card in cards if card.branch]
    for a, b in combinations(boxes, 2):
        assert a.right <= b.x or b.right <= a.x or a.bottom <= b.y or b.bottom <= a.y
    for card in cards:
        assert all(text.box.bottom <= card.box.bottom for text in card.texts)
        assert not any(line.endswith("…") for text in card.texts[:3] for line in text.lines)
