import csv
import io
import re
from xml.etree import ElementTree

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.trees import stored_tree
from treeweb.engine.splits.search import rank_splits

ROUTES = ["studio", "suggestions", "outline", "rows", "search", "picture"]


def drawn(response):
    return [int(node) for node in re.findall(r'<g [^>]*data-node="(\d+)"', response.text)]


@pytest.fixture
def large(owner):
    return stored_tree(owner, "churn.csv", "Left", method="cart", prune=False)


def test_suggestions_come_from_training_rows_alone(churn_root, ask):
    sample, page = churn_root.sample(), ask("suggestions", churn_root, order="gain").text
    assert (len(sample.train_rows), len(sample.aside_rows)) == (3000, 1000)
    ranked = rank_splits(sample, sample.train_rows)
    assert re.findall(r">(0\.\d{4})</button>", page) == [f"{c.measures.gain:.4f}" for c in ranked]


def test_the_working_uses_the_nodes_own_numbers(five_rules, ask):
    page = re.sub("<[^>]+>", "", ask("studio", five_rules, panel="working").text)
    assert "− 9/14 × log₂(9/14) − 5/14 × log₂(5/14) = 0.9403" in page
    assert "5/14 × 0.9710 + 5/14 × 0.9710 + 4/14 × 0.0000 = 0.6935" in page
    assert "0.9403 − 0.6935 = 0.2467" in page


def test_the_working_of_a_leaf_is_that_of_its_best_split(owner, ask):
    root = stored_tree(owner, "transport.csv", "Đi xe", by_hand=True, method="id3")
    best, other = (ask("studio", root, panel="working", column=c).text for c in ("", "Giá xăng"))
    assert "1.5850 − 0.8755</span> <span>= <strong>0.7094" in best
    assert "<strong>0.6175" in other


def test_a_large_tree_opens_folded_and_unfolds_to_any_node(large, ask):
    tree = large.joined_tree
    assert len(tree.nodes) > 1000
    assert len(drawn(ask("studio", large))) < 20
    deepest = max(tree.depths, key=tree.depths.get)
    assert {deepest, *tree.ancestors(deepest)} <= set(drawn(ask("studio", large, node=deepest)))
    assert len(drawn(ask("studio", large, unfold="all"))) == len(tree.nodes)


def test_a_focus_draws_that_branch_alone(five_rules, ask):
    assert drawn(ask("studio", five_rules, focus=1)) == [n.id for n in five_rules.tree.subtree(1)]


def test_a_split_with_too_many_branches_draws_the_largest_and_the_selected(owner, ask):
    rows = "".join(f"town {i % 200},{'ab'[i % 200 % 2]}\n" for i in range(600))
    stored = stored_tree(owner, "town,y\n" + rows, "y", ["town"], method="id3")
    page = ask("studio", stored, node=200)
    assert (len(drawn(page)), drawn(page)[-1]) == (62, 200)
    assert "139 more branches" in page.text


@pytest.mark.parametrize("junk", ["", "abc", "-1", "99999", "9" * 5000, "²", "z", "zé", "zeJw"])
def test_an_address_that_names_nothing_shows_the_root(five_rules, ask, junk):
    names = ("node", "focus", "opened", "closed", "panel", "column", "style")
    assert 'data-selected="0"' in ask("studio", five_rules, **dict.fromkeys(names, junk)).text


def test_the_panel_lists_the_largest_branches_and_leads_to_them(owner, ask):
    rows = "".join(f"town {i},{'ab'[i % 2]}\n" * i for i in range(1, 9))
    stored = stored_tree(owner, "town,y\n" + rows, "y", ["town"], method="id3")
    links = re.findall(r'data-go-to="(\d+)" title="town (\d)"', ask("studio", stored).text)
    assert [(stored.tree.by_id[int(i)].rows, int(town)) for i, town in links] == [
        (size, size) for size in (5, 6, 7, 8)
    ]


def test_the_bar_says_how_much_of_the_rarer_class_is_found(churn_root, ask):
    ask("edit", churn_root, action="outcome", outcome="")
    assert "finds <strong>0%</strong> of “Yes”" in ask("studio", churn_root).text
    ask("edit", churn_root, action="draft", column="Age", cuts="30")
    page = ask("edit", churn_root, action="label", node=1, label=1)
    root, young = churn_root.tree.root, churn_root.tree.by_id[1]
    assert f"finds <strong>{young.aside_sums[1] / root.aside_sums[1]:.0%}</strong>" in page.text


def test_a_split_that_changes_no_prediction_says_so(churn_root, five_rules, ask):
    ask("edit", churn_root, action="outcome", outcome="")
    page = ask("edit", churn_root, action="draft", column="Age", cuts="30")
    assert "changes no prediction" in page.text
    assert "Part of rule 1" in ask("studio", churn_root, node=1).text
    assert "changes no prediction" not in ask("studio", five_rules).text


def test_a_bar_of_zeros_does_not_flatten_the_chart(owner, ask):
    rows = "0,a\n" * 500 + "".join(f"{i},b\n" for i in range(1, 31))
    stored = stored_tree(owner, "x,y\n" + rows, "y", ["x"], by_hand=True)
    page = ask("studio", stored, panel="draft").text
    heights = [float(height) for height in re.findall(r"v([\d.]+)h-", page)]
    assert (max(heights), min(heights) > 10) == (100, True)
    assert "tallest bar is shortened" in page


def test_search_ignores_case_and_accents(five_rules, ask):
    found = re.findall(r'data-go-to="(\d+)"', ask("search", five_rules, q="nongthon").text)
    [node] = [five_rules.tree.by_id[int(i)] for i in found]
    assert node.sums == (0, 2)


def test_a_nodes_rows_are_paged_and_download_whole(churn_root, ask):
    ask("edit", churn_root, action="draft", column="Age", cuts="30")
    node = churn_root.tree.by_id[1]
    assert ask("rows", churn_root, node=1).text.count("<td>C-") == 50
    for which, count in (("", node.rows), ("aside", sum(node.aside_sums))):
        file = ask("rows", churn_root, node=1, set=which, format="csv").getvalue()
        rows = list(csv.DictReader(io.StringIO(file.decode("utf-8-sig"))))
        assert len(rows) == count
        assert all(float(row["Age"]) < 30 for row in rows if row["Age"])
    assert ask("rows", churn_root, node=77).status_code == 404


def test_the_picture_downloads_as_shown_or_whole(five_rules, ask):
    def nodes(**query):
        image = ElementTree.fromstring(ask("picture", five_rules, **query).getvalue())
        return len(image.findall(".//*[@data-node]"))

    assert (nodes(closed="1"), nodes(closed="1", whole="")) == (6, 8)


@pytest.mark.parametrize("route", ROUTES)
def test_queries_do_not_grow_with_rows_or_nodes(five_rules, large, ask, route):
    def queries(stored):
        with CaptureQueriesContext(connection) as captured:
            assert ask(route, stored, q="a").status_code == 200
        return len(captured)

    queries(five_rules)
    assert queries(large) == queries(five_rules) < 10


def test_users_text_stays_text(owner, ask):
    text = "<script>'&"
    rows = "".join(f"{text}{i % 2},{i},{text}{i % 2}\n" for i in range(9))
    columns = [f"{text}x", f"{text}n"]
    stored = stored_tree(
        owner, f"{text}x,{text}n,{text}y\n{rows}", f"{text}y", columns, method="id3"
    )
    pages = [ask("edit", stored, action="describe", name=text, note=text)]
    pages += [ask(route, stored, q="script") for route in ROUTES[:-1]]
    pages += [ask("edit", stored, action="suggested", column=columns[1])]
    pages += [
        ask("studio", stored, panel=p, column=c) for p in ("draft", "working") for c in columns
    ]
    for page in pages:
        assert "<script>" not in page.text
        assert "&lt;script&gt;" in page.text


@pytest.mark.parametrize(
    ("towns", "rows_each", "spread"), [(3, 4, False), (8, 200, False), (8, 4, True)]
)
def test_only_many_thin_branches_are_called_spread(owner, ask, towns, rows_each, spread):
    rows = "".join(f"town {i},{'ab'[i % 2]}\n" * rows_each for i in range(towns))
    stored = stored_tree(owner, "town,y\n" + rows, "y", ["town"], method="id3")
    assert ("This tree is spread" in ask("studio", stored).text) is spread


def test_the_picture_of_a_branch_says_how_rows_get_there(five_rules, ask):
    image = ElementTree.fromstring(ask("picture", five_rules, focus=2).getvalue())
    assert "CôngViệc is CNVC and ThuNhậpGĐ < 60" in " ".join(image.itertext())


def test_a_picture_in_parts_has_every_node_that_is_shown(large, ask):
    def nodes(**query):
        image = ElementTree.fromstring(ask("picture", large, **shown, **query).getvalue())
        return {node.get("data-node") for node in image.findall(".//*[@data-node]")}, image

    splits = [str(node.id) for node in large.tree.nodes if node.split]
    shown = {"opened": ".".join(splits), "closed": splits[3], "layout": "down"}
    (whole, wide), (parted, sheet) = nodes(), nodes(bitmap="")
    assert parted == whole
    assert float(sheet.get("width")) < 16_000 < float(wide.get("width"))
