import re

import pytest

from tests.trees import stored_tree


@pytest.fixture
def segments(owner):
    options = {"method": "cart", "max_rules": 6, "set_aside": 0.25}
    return stored_tree(owner, "churn.csv", "Left", aim="rates", **options)


def rates(response):
    return [line.standing.train.rate for line in response.context["lines"]]


def test_the_page_opens_as_a_gains_table(owner_client, segments, url):
    page = owner_client.get(url("list", segments))
    assert len(rates(page)) == len(segments.tree.leaves) > 2
    assert rates(page) == sorted(rates(page), reverse=True)
    for words in ("Looking for: Yes", "Found so far", "Held", "By tenth", "the top 20% hold"):
        assert words in page.text
    assert "Confidence" not in page.text and "Predicts" not in page.text
    likely = owner_client.get(url("list", segments), {"rate": "30", "sort": "rate"})
    assert rates(likely) == sorted(rate for rate in rates(page) if rate >= 0.3) != []


def test_a_segments_page_works_out_its_rate_and_takes_a_name(owner_client, segments, url):
    leaf = segments.tree.leaves[0]
    page = owner_client.get(url("rule", segments, 1)).text
    assert f"{leaf.sums[1]} of its {leaf.rows} training rows are “Yes”" in page
    assert "The expected range is" in page
    owner_client.post(url("name", segments, 1), {"name": "Loyal", "revision": segments.revision})
    found = owner_client.get(url("list", segments), {"q": "loyal"}).context["lines"]
    assert [line.rule.number for line in found] == [1]


def test_no_shortened_list_is_offered(owner_client, segments, url):
    page = owner_client.get(url("list", segments), {"set": "short"})
    assert rates(page) and re.search(r"<details open>\s*<summary>Why there is no short", page.text)
    export = owner_client.get(url("export", segments), {"set": "short", "format": "text"})
    for refused in (export, owner_client.post(url("shorten", segments))):
        assert refused.status_code == 400 and "looks for an outcome has none" in refused.text


def test_a_long_list_of_values_is_folded_and_stays_text(owner, owner_client, url):
    rows = (f"<b>town {n % 40},{'Yes' if n % 40 < 18 else 'No'}" for n in range(800))
    stored = stored_tree(owner, "\n".join(["town,buys", *rows]), "buys", ["town"], aim="rates")
    page = owner_client.get(url("list", stored)).text
    assert "Show all" in page and "&lt;b&gt;town 17" in page and "<b>town" not in page
