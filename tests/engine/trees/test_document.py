import codecs
import json
from contextlib import suppress

import numpy as np
import pytest

from tests.engine.rules.random_trees import random_case
from tests.engine.rules.small_trees import AGE, NO, YES, age_cut, chain_tree, tree_of
from treeweb.engine.errors import InputError
from treeweb.engine.exports.rule_formats import export_rules
from treeweb.engine.rules.extraction import tree_rules
from treeweb.engine.scoring.files import score_file
from treeweb.engine.scoring.summary import summarise
from treeweb.engine.tables.options import ReadingOptions
from treeweb.engine.trees.document import dump_tree, load_tree

TREE = tree_of([age_cut(30), NO, [age_cut(50), YES, NO]], AGE)


def changed(tree, path, value):
    document = place = json.loads(dump_tree(tree))
    for key in path[:-1]:
        place = place[key]
    place[path[-1]] = value
    return json.dumps(document)


@pytest.mark.parametrize("tree", [TREE, chain_tree(3000)], ids=["small", "deep"])
def test_a_tree_comes_back_the_same(tree):
    assert load_tree(codecs.BOM_UTF8 + dump_tree(tree)) == tree


def test_exported_rules_can_be_read_as_their_tree():
    assert load_tree(export_rules(tree_rules(TREE), "json")) == TREE


@pytest.mark.parametrize("text", [b"", b"a,b\n1,2", b"[]", b"{}", b"\xff\xfe", b'{"format": 1}'])
def test_other_files_are_named_as_such(text):
    with pytest.raises(InputError, match="not a tree saved by TreeWeb"):
        load_tree(text)


@pytest.mark.parametrize(
    ("path", "value", "cause"),
    [
        (["format"], 99, "format 99"),
        (["format"], 0, "format 0"),
        (["nodes"], [], "no nodes"),
        (["classes"], ["no", "no"], "classes"),
        (["nodes", 2, "children"], [3, 0], "out of place"),
        (["nodes", 4, "id"], 3, "repeated"),
        (["nodes", 1, "label"], 2, "class of node 1"),
        (["nodes", 1, "counts"], [2, 2], "below node 0 do not add up"),
        (["nodes", 1, "counts"], [2.5, 1.5], "class of node 1"),
        (["nodes", 1, "rows"], 5, "class of node 1"),
        (["nodes", 1, "aside_rows"], 5, "class of node 1"),
        (["nodes", 0, "split", "column"], "other", "split of node 0"),
        (["nodes", 0, "split", "cuts"], [30, 40], "split of node 0"),
        (["nodes", 0, "split", "blank_branch"], -1, "split of node 0"),
        (["columns", 0, "kind"], "category", "split of node 0"),
        (
            ["settings", "steps"],
            [{"step": "band", "column": "x", "cuts": [1], "labels": []}],
            "step 1",
        ),
    ],
)
def test_damage_is_named(path, value, cause):
    with pytest.raises(InputError, match=cause):
        load_tree(changed(TREE, path, value))


def paths(value, path=()):
    items = value.items() if isinstance(value, dict) else enumerate(value[:4])
    for key, item in items:
        yield (*path, key)
        if isinstance(item, dict | list):
            yield from paths(item, (*path, key))


@pytest.mark.parametrize("seed", [1, 3, 15])
def test_a_changed_file_is_refused_or_works(seed, tmp_path):
    case, rng = random_case(seed), np.random.default_rng(seed)
    case.scores(tmp_path)
    places = list(paths(json.loads(dump_tree(case.tree))))
    values = [-1, 0, 7, 1e300, "", "age", "joined", "date", "category", [], [0], ["x"], None]
    refused = 0
    for _ in range(100):
        path, value = places[rng.integers(len(places))], values[rng.integers(len(values))]
        try:
            tree = load_tree(changed(case.tree, path, value))
        except InputError:
            refused += 1
            continue
        for format in ("csv", "sql", "python", "pmml"):
            assert export_rules(tree_rules(tree), format)
        with suppress(InputError):
            summarise(score_file(tree, tmp_path / "rows.csv", ReadingOptions(decimal=".")))
    assert 0 < refused < 100
