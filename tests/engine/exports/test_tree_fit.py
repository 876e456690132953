import pytest
from msgspec.structs import replace

from tests.nodes import make_node
from tests.pictures import fan, full_tree
from treeweb.engine.exports.tree_fit import SCREEN, fit_tree
from treeweb.engine.exports.tree_picture import draw_tree
from treeweb.engine.splits.split import CutSplit


@pytest.mark.parametrize("room", [SCREEN, (500, 900), (2000, 400)])
@pytest.mark.parametrize("sideways", [None, False, True])
def test_a_fitted_tree_fills_its_room_and_no_more(room, sideways):
    tree = full_tree(6)
    fit = fit_tree(tree, *room, sideways=sideways)

    def fits(folded):
        picture = draw_tree(tree, folded=folded, sideways=fit.sideways)
        return picture.width <= room[0] and picture.height <= room[1]

    assert sideways in (None, fit.sideways)
    assert fits(fit.folded)
    assert not any(fits(fit.folded - {i}) for i in draw_tree(tree, folded=fit.folded).folded)


def test_a_tree_turns_only_where_that_shows_more_or_larger():
    assert fit_tree(full_tree(2), *SCREEN) == (frozenset(), False)
    assert fit_tree(fan("abcdefghij"), *SCREEN) == (frozenset(), True)
    assert not draw_tree(full_tree(2), sideways=None).sideways
    assert draw_tree(full_tree(5), sideways=None).sideways


def test_a_top_split_that_overflows_still_lets_a_branch_open_beside_it():
    tree = full_tree(2)
    root = replace(tree.root, split=CutSplit("x2", (0.5, 0.6), 0), children=(5, 1, 6))
    tree = replace(tree, nodes=(root, *(tree.by_id[i] for i in (5, 1, 2, 3, 6))))
    assert fit_tree(tree, 800, 200, sideways=True).folded == set()


def test_the_branch_that_explains_most_opens_though_it_is_the_smaller():
    tree = full_tree(2)
    counts = [(1050, 1050), (1000, 1000), (501, 499), (499, 501), (50, 50), (50, 0), (0, 50)]
    nodes = zip(tree.nodes, counts, strict=True)
    tree = replace(tree, nodes=tuple(make_node(n.id, c, 0, n.split, n.children) for n, c in nodes))
    assert fit_tree(tree, 520, 1000, sideways=False).folded == {1}
