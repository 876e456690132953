"""Labels, from the profile to the pages and reports of a tree, and never to its programs."""

import html
import re
from dataclasses import replace

import pytest
from django.urls import reverse
from django.utils.html import strip_tags

from apps.trees.models import StoredTree
from tests.datasets import make_dataset
from tests.engine.rules.runners import python_module, sqlite_results
from tests.profiles import ProfilePages
from treeweb.engine.exports.rule_formats import export_rules
from treeweb.engine.rules.extraction import tree_rules
from treeweb.engine.scoring.case import score_case
from treeweb.engine.tables.table import Table
from treeweb.engine.trees.refreshing import refresh

RAW = re.compile(r"\b(y_flag|v_reg|v_age|k_\w+)\b")
# Rows of the table, and what a file to score must hold.
OF_FILES = re.compile(r'aria-label="Rows">.*?</table>|If it also has “y_flag”', re.DOTALL)
LABELS = {"c0": "Left us", "c0-0": "Stayed", "c0-1": "Gone", "c1": "Region <i>", "c2": "Age"}
LABELS |= {"c1-0": "East", "c1-1": "North", "c1-2": "South"}


@pytest.fixture
def pages(owner, owner_client):
    def line(n):
        has_left = (n % 3 == 0 and n % 40 < 25) != (n % 11 == 0)
        return f"k_{'ens'[n % 3]},{20 + n % 40},k_{'01'[has_left]},{n % 7}"

    dataset = make_dataset(owner, "\n".join(["v_reg,v_age,y_flag,other", *map(line, range(600))]))
    return ProfilePages(owner_client, owner, dataset).predict("y_flag")


@pytest.fixture
def stored(pages):
    assert pages.post("labels", **LABELS).url == pages.url()
    pages.post("train", method="cart", looking_for="")
    return StoredTree.objects.get()


def test_pages_and_reports_speak_only_in_labels(stored, pages, owner_client):
    assert set(stored.tree.used_columns) >= {"v_reg", "v_age"}
    assert "What predicts “Left us”?" in pages.get().text
    routes = ("trees:list", "trees:studio", "trees:outline", "trees:picture", "trees:suggestions")
    routes += ("rules:list", "quality:report", "quality:costs", "scoring:predict")
    urls = [reverse(route, args=[stored.pk][route == "trees:list" :]) for route in routes]
    urls += [reverse("rules:rule", args=[stored.pk, 1]), f"{urls[1]}?panel=working"]
    urls.append(f"{urls[1]}?panel=draft&column=v_reg")
    raw = {}
    for url in urls:
        page = owner_client.get(url).getvalue().decode()
        assert "<i>" not in page
        text = html.unescape(strip_tags(OF_FILES.sub("", page)))
        raw[url] = [" ".join(line.split())[:150] for line in text.splitlines() if RAW.search(line)]
    for format in ("text", "csv"):
        text = export_rules(tree_rules(stored.tree), format).decode()
        assert "Region <i> is East" in text
        raw[format] = RAW.findall(text)
    assert {place: found for place, found in raw.items() if found} == {}


def test_programs_keep_the_raw_names(stored):
    case, rule_set = {"v_reg": "k_e", "v_age": "25", "other": "1"}, tree_rules(stored.tree)
    answer = score_case(stored.tree, case)
    assert (answer.prediction, answer.results["prediction"]) == ("Gone", "k_1")
    assert python_module(rule_set)["predict"](case) == "k_1"
    assert sqlite_results(rule_set, [case])[0]["prediction"] == "k_1"


def test_a_tree_is_relabelled_without_training_and_twins_are_refused(stored, owner_client):
    url, form = reverse("rules:labels", args=[stored.pk]), {"revision": stored.revision}
    form |= {f.html_name: f.value() for f in owner_client.get(url).context["form"]}
    response = owner_client.post(url, form | {"c0-0": "gone"})
    assert response.status_code == 422 and "would both read" in response.text
    assert owner_client.post(url, form | {"c0": "Churn", "c0-0": ""}).status_code == 302
    assert owner_client.post(url, form | {"c0": "Stale"}).status_code == 422
    tree = StoredTree.objects.get().tree
    assert (tree.target.caption, tree.class_captions) == ("Churn", ("k_0", "Gone"))
    assert tree.nodes == stored.tree.nodes and tree.caption("v_age") == "Age"


def test_labels_follow_a_column_to_its_new_name(stored):
    columns = stored.dataset_version.table().columns
    table = Table((replace(columns[0], name="area"), *columns[1:]))
    tree = refresh(stored.tree, table, {"v_reg": "area"}).tree
    assert tree.caption("area") == "Region <i>"
    assert tree.column_by_name["area"].value_caption("k_n") == "North"
