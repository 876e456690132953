from html import unescape

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils.html import strip_tags

from apps.trees.models import StoredTree
from tests.engine.rules.small_trees import AGE, NO, YES, age_cut, balanced_tree, tree_of
from tests.trees import stored_tree


def rows_listed(response):
    return [line.rule.rows for line in response.context["lines"]]


def test_each_rule_is_a_sentence_with_links_to_its_node_and_rows(owner_client, transport, url):
    response = owner_client.get(url("list", transport))
    text = strip_tags(response.text)
    assert "If Thu nhập is [10,) and Giá xăng is Cao or Vừa, then Đi xe is Taxi" in text
    assert len(response.context["lines"]) == 6
    for line in response.context["lines"]:
        assert f'{transport.get_absolute_url()}?node={line.rule.nodes[0]}"' in response.text
        assert f"{url('rule', transport, line.rule.number)}?set=tree#rows" in response.text


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        ({"sort": "-rows"}, [4, 3, 2, 1, 1, 1]),
        ({"predicts": 1, "sort": "rows"}, [1, 1, 2]),
        ({"column": 0}, [1, 1]),
        ({"rows": "2,5", "confidence": "99,5 %", "sort": "rows"}, [3, 4]),
        ({"q": "vua taxi"}, [4]),
    ],
)
def test_sorting_filtering_and_searching(owner_client, transport, url, query, rows):
    response = owner_client.get(url("list", transport), query)
    assert rows_listed(response) == rows
    assert ("Downloads hold only these" in response.text) == (len(rows) < 6)


def test_a_bad_filter_is_named_kept_and_ignored(owner_client, transport, url):
    response = owner_client.get(
        url("list", transport), {"rows": "many", "sort": "x", "predicts": 9}
    )
    assert len(rows_listed(response)) == 6
    assert "is not a number" in response.text
    assert 'value="many"' in response.text


def test_no_match_has_an_empty_state(owner_client, transport, url):
    assert "No rule passes" in owner_client.get(url("list", transport), {"q": "zzz"}).text


def test_set_aside_figures_are_shown_when_there_are_any(owner_client, churn, transport, url):
    response = owner_client.get(url("list", churn))
    assert "right on set-aside rows" in response.text
    assert response.context["own"].aside_accuracy == pytest.approx(churn.summary["accuracy"])
    assert "Set-aside" not in owner_client.get(url("list", transport)).text


def test_users_text_stays_text(owner, owner_client, url):
    tree = tree_of([age_cut(30), NO, YES], AGE, classes=("<script>", "%(x)s"), target="<i>")
    stored = StoredTree.store(owner, "t", tree)
    for address in (url("list", stored), url("rule", stored, 1)):
        html = owner_client.get(address).text
        assert "&lt;script&gt;" in html
        assert "<script>" not in html
        assert "<i>" not in html


def test_the_page_does_not_grow_with_the_tree(owner, owner_client, url):
    costs = []
    for leaves in (60, 3000):
        stored = StoredTree.store(owner, "t", balanced_tree(leaves))
        with CaptureQueriesContext(connection) as queries:
            size = len(owner_client.get(url("list", stored)).content)
        costs.append((len(queries), size))
    assert costs[1][0] <= costs[0][0]
    assert costs[1][1] < 1.1 * costs[0][1]


@pytest.mark.parametrize(
    ("typed", "sentence_has"),
    [
        ("age >= 30", ["Age ≥ 30", "30 ≤ Age"]),
        ("age>=30", ["Age ≥ 30", "30 ≤ Age"]),
        ("age => 50", ["Age ≥ 50"]),
        ("≥ 50", ["Age ≥ 50"]),
        ("30 <= age", ["30 ≤ Age"]),
        ("age<30", ["Age < 30"]),
        ("band = low", ["is low"]),
        ("band != low", ["is not low"]),
        ("band <> low", ["is not low"]),
        ("band ≠ low", ["is not low"]),
        ("<=50K", ["is <=50K"]),
        ("band = high age < 30", ["Age < 30 and Band is not low"]),
    ],
)
def test_search_takes_signs_as_they_are_typed(owner, owner_client, url, typed, sentence_has):
    bands = ["low", "high", "b", "c", "d", "e", "f"]
    lines = [
        f"{age},{band},{'<=50K' if band == bands[0] else (age >= 30) + (age >= 50)}\n"
        for age in (20, 29, 31, 49, 51, 60)
        for band in bands
    ]
    stored = stored_tree(owner, "Age,Band,y\n" + "".join(lines), "y", method="cart", prune=False)

    def sentences(query):
        lines = owner_client.get(url("list", stored), query).context["lines"]
        return [unescape(strip_tags(line.sentence)) for line in lines]

    expected = [each for each in sentences({}) if any(part in each for part in sentence_has)]
    assert sentences({"q": typed}) == expected != []
    assert sentences({"q": "high"}) == []
