"""Trees of format 1 open as format 2, with the rules that release 0.1.0 gave them."""

import json
import shutil

import pytest

from tests.releases.record import RELEASES
from tests.servers import query, treeweb
from treeweb.engine.rules.extraction import tree_rules
from treeweb.engine.trees.document import dump_tree, load_tree

RELEASE = RELEASES / "0.1.0"
# The training rows of rules 1, 2, ..., as that release printed them.
RULE_ROWS = {
    "auto": [3, 4, 6, 115, 8, 3, 46, 41, 40, 191, 15, 8],
    "costs": [9, 8, 75, 4, 8, 30, 11, 24, 9, 4, 65, 177, 3, 15, 8],
    "prepared": [2, 3, 6, 109, 5, 2, 0, 24, 2, 3, 3, 11, 23, 13, 4, 171, 21, 6, 4, 6, 4, 15, 13],
    "vietnamese": [3, 2, 2, 3, 4],
}


def has_its_rows(segment):
    counted = sum(segment["counts"]), sum(segment.get("aside", ()))
    return (segment.get("rows", 0), segment.get("aside_rows", 0)) == counted


@pytest.mark.parametrize("name", RULE_ROWS)
def test_rules_keep_their_numbers(name):
    tree = load_tree((RELEASE / f"{name}.json").read_bytes())
    assert [rule.rows for rule in tree_rules(tree).rules] == RULE_ROWS[name]


@pytest.mark.parametrize("name", RULE_ROWS)
def test_a_node_keeps_every_field_and_gains_its_rows(name):
    released = (RELEASE / f"{name}.json").read_bytes()
    saved = json.loads(dump_tree(load_tree(released)))
    assert saved["format"] == 2
    for old, new in zip(json.loads(released)["nodes"], saved["nodes"], strict=True):
        # As text, since a count of 3.0 would equal one of 3.
        assert json.dumps({field: new[field] for field in old}) == json.dumps(old)
        assert has_its_rows(new)


def test_stored_trees_and_shortened_lists_are_migrated(tmp_path):
    shutil.unpack_archive(RELEASE / "data-folder.zip", tmp_path)
    assert treeweb("manage", "--data-dir", tmp_path, "migrate").returncode == 0
    trees = [*map(json.loads, query(tmp_path, "SELECT document FROM trees_storedtree"))]
    lists = [*map(json.loads, query(tmp_path, "SELECT document FROM rules_shortlist"))]
    assert [tree["format"] for tree in trees] == [2] * 4 and len(lists) == 4
    for segments in (*(tree["nodes"] for tree in trees), *lists):
        assert all(map(has_its_rows, segments))
