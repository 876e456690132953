from itertools import combinations
from xml.etree import ElementTree

import pytest

from tests.pictures import AWKWARD, fan, full_tree
from treeweb.engine.errors import InputError
from treeweb.engine.exports import layout
from treeweb.engine.exports.labels import text_width, wrap
from treeweb.engine.exports.tree_picture import draw_tree, opening_folds
from treeweb.engine.helper_process import HelperPool
from treeweb.engine.i18n import use_language

SVG = "{http://www.w3.org/2000/svg}"


def texts(picture):
    return [text.text for text in ElementTree.fromstring(picture.svg).iter(f"{SVG}text")]


def overlap(a, b):
    return (
        a.x < b.x + b.width
        and b.x < a.x + a.width
        and a.y < b.y + b.height
        and b.y < a.y + a.height
    )


@pytest.mark.parametrize("text", AWKWARD)
def test_header_value_and_class_stay_plain_text(text):
    picture = draw_tree(fan([text, "other"], column=text, classes=(text, "no")))
    root = ElementTree.fromstring(picture.svg)
    assert {e.tag.removeprefix(SVG) for e in root.iter()} <= {
        "svg",
        "g",
        "title",
        "rect",
        "path",
        "circle",
        "text",
    }
    assert " ".join(filter(None, texts(picture))).count(text) == 5
    assert any(text in title.text for title in root.iter(f"{SVG}title"))


def test_control_characters_are_dropped():
    picture = draw_tree(fan(["a\x00b\x1bc\ufffe", "line\nbreak"], column="x\x07\u202ey"))
    assert {"a b c", "line break", "xy"} <= set(texts(picture))


def test_the_layout_needs_no_fonts(monkeypatch, tmp_path):
    tree = fan(["Thu nhập", "Доход", "年齢"])
    usual = draw_tree(tree)
    (tmp_path / "fonts.conf").write_text("<fontconfig/>")
    monkeypatch.setenv("FONTCONFIG_FILE", str(tmp_path / "fonts.conf"))
    bare = HelperPool(f"{layout.__name__}:run_graphviz", 60)
    monkeypatch.setattr(layout, "_centres", bare)
    assert draw_tree(tree) == usual
    bare.close()


def test_close_cuts_and_small_rates_are_told_apart():
    assert {"99.9%", "99.6%"} <= set(texts(draw_tree(fan("ab", counts=[(999, 1), (996, 4)]))))
    for cut, shown in ((0.000002, "≥ 0.000002"), (0.30000000000000004, "0.30000000000000004")):
        assert shown in "".join(filter(None, texts(draw_tree(full_tree(1, cut)))))


def test_numbers_follow_the_language_and_coordinates_do_not():
    with use_language("vi"):
        picture = draw_tree(fan("ab", counts=[(999, 1), (996, 4)]))
    assert "99,9%" in texts(picture)
    assert float(ElementTree.fromstring(picture.svg).get("width")) == picture.width


@pytest.mark.parametrize("sideways", [False, True])
def test_a_long_header_and_forty_branches_do_not_overlap(sideways):
    header = "How satisfied were you, all things considered, with the help you got " * 2
    picture = draw_tree(
        fan([f"Value {'long ' * (i % 9)}{i}" for i in range(40)], header[:120]), sideways=sideways
    )
    boxes = [card.box for card in picture.cards.values()]
    assert not any(overlap(a, b) for a, b in combinations(boxes, 2))
    places = [box.y if sideways else box.x for box in boxes[1:]]
    assert places == sorted(places)
    assert all(
        box.x + box.width < picture.width and box.y + box.height < picture.height for box in boxes
    )


@pytest.mark.parametrize(
    "text", ["word " * 30, "x" * 120, "年齢" * 60, "Доход семьи " * 10, "a_b-" * 30]
)
def test_wrapped_lines_fit_and_a_cut_is_marked(text):
    lines = wrap(text, 100, 12, max_lines=3)
    assert len(lines) == 3
    assert lines[-1].endswith("…")
    assert all(text_width(line, 12) <= 100 for line in lines)
    assert "".join(wrap(text, 100, 12, max_lines=99)).replace(" ", "") == text.replace(" ", "")


def test_two_thousand_nodes_open_folded():
    tree = full_tree(10)
    picture = draw_tree(tree, folded=opening_folds(tree, max_leaves=8))
    assert (len(tree.nodes), len(picture.cards), len(picture.folded)) == (2047, 15, 8)
    assert "254 nodes folded" in texts(picture)


def test_a_subtree_is_drawn_down_to_its_folds():
    picture = draw_tree(full_tree(4), root=1, folded={2, 9}, folded_captions={2: "see part 2"})
    assert (list(picture.cards), picture.folded) == ([1, 2, 9], {2, 9})
    assert "see part 2" in texts(picture)


def test_a_lit_path_is_unfolded():
    tree = full_tree(5)
    leaf = tree.leaves[-1].id
    root = ElementTree.fromstring(draw_tree(tree, folded=tree.by_id, lit=leaf).svg)
    lit = [int(node.get("data-node")) for node in root.findall(".//*[@class='node lit']")]
    assert lit == [*tree.ancestors(leaf), leaf]


def test_a_picture_past_the_limits_is_refused(monkeypatch):
    with pytest.raises(InputError, match="at most 5,000 nodes"):
        draw_tree(full_tree(12))
    monkeypatch.setattr(layout, "_helper", HelperPool(f"{layout.__name__}:run_graphviz", 0))
    with pytest.raises(InputError, match="took too long"):
        layout.lay_out({0: (123, 45)}, [])


def test_a_class_is_not_broken_within_a_word_to_make_room_for_its_confidence():
    picture = draw_tree(fan(["a", "b"], classes=("republican", "democrat")))
    assert texts(picture).count("republican") == 3
