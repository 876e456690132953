"""Random edits through the studio's own requests, checked against a row-by-row walk."""

import random
import re
from collections import Counter

import numpy as np
import pytest
from django.urls import reverse

from tests.trees import stored_tree
from treeweb.engine.trees.document import load_tree
from treeweb.engine.trees.editing.merging import can_merge_leaves
from treeweb.engine.trees.editing.suggesting import STYLES, orders_for
from treeweb.engine.trees.prediction import predict_classes
from treeweb.engine.trees.training import recounted

METHODS = ["auto", "cart", "chaid", "c45", "id3", "threshold-id3"]
COLUMNS = ["age", "score", "town", "tier", "joined"]


def random_csv(rng):
    lines = [",".join([*COLUMNS, "class"])]
    for _ in range(rng.choice([40, 160])):
        age, town = rng.randint(18, 30), rng.choice("ABCDEF")
        cells = [age, round(rng.gauss(0, 1), 2), town, rng.choice(["low", "high"])]
        cells.append(f"2024-{rng.randint(1, 12):02}-15")
        label = rng.choice("xyz") if rng.random() < 0.3 else "xy"[(age < 24) != (town < "C")]
        lines.append(",".join("" if rng.random() < 0.07 else str(c) for c in [*cells, label]))
    return "\n".join(lines)


def random_edit(rng, tree):
    node = rng.choice(tree.nodes[: rng.choice([3, 1000])])
    column = node.split.column if node.split and rng.random() < 0.6 else rng.choice(COLUMNS)
    cut = {
        "age": lambda: str(rng.randint(18, 31)),
        "joined": lambda: f"2024-{rng.randint(1, 12):02}-15",
    }.get(column, lambda: str(round(rng.gauss(0, 1), 1)))
    draft = {
        "action": "draft",
        "panel": "draft",
        "mode": rng.choice(["cuts", "cuts", "groups"]),
        "cuts": "; ".join(cut() for _ in range(rng.choice([0, 1, 1, 2]))),
        "moves": f"{rng.randint(0, 1)}:{rng.randint(1, 4)}",
        "blanks": rng.choice(["best", "own", "0", "1"]),
    }
    edit = rng.choice(
        [
            *[draft, draft | {"keep": "on"}] * 3,
            *[{"action": "suggested"}] * 2,
            {"action": "grow-level"},
            {"action": "grow", "method": rng.choice(METHODS), "levels": 2},
            {"action": "grow", "method": rng.choice(METHODS), "regrow": "on"},
            {"action": "label", "label": rng.choice(["", 0, 1])},
            {"action": "describe", "name": f"Node {rng.random()}"},
            *({"action": name} for name in ("prune", "merge", "lock", "unlock-all", "round")),
        ]
    )
    view = {"style": rng.choice(STYLES), "order": rng.choice(orders_for(tree))}
    return {"node": node.id, "column": column, **view, **edit}


def cell(column, row):
    value = column.data[row]
    if column.kind == "category":
        return column.labels[value] if value >= 0 else None
    return None if np.isnan(value) else float(value)


def walked_counts(tree, sample, rows):
    """Fails unless each row passes the condition of exactly one branch at every split it meets."""
    counts = Counter()
    for row in rows:
        node = tree.root
        counts[node.id, sample.y[row]] += 1
        while node.split:
            value = cell(sample.table[node.split.column], row)
            [child] = (
                c for i, c in enumerate(node.children) if node.split.condition(i).accepts(value)
            )
            node = tree.by_id[child]
            counts[node.id, sample.y[row]] += 1
    return {n.id: tuple(counts[n.id, k] for k in range(len(tree.classes))) for n in tree.nodes}


@pytest.mark.parametrize("seed", range(8))
def test_children_partition_their_parent_and_undo_restores_the_same_json(owner, owner_client, seed):
    rng = random.Random(seed)
    options = {"set_aside": 0.25 * (seed % 2), "class_weight": "balanced" if seed > 5 else None}
    stored = stored_tree(owner, random_csv(rng), "class", COLUMNS, by_hand=True, **options)
    sample, documents = stored.sample(), [stored.document]

    def post(data):
        url = reverse("trees:edit", args=[stored.pk])
        response = owner_client.post(url, {"revision": stored.revision, **data})
        stored.refresh_from_db()
        return response.status_code

    for _ in range(40):
        before, edit = stored.tree, random_edit(rng, stored.joined_tree)
        status = post(edit)
        assert status in (200, 400, 422)
        if status != 200 or stored.document == documents[-1]:
            assert stored.document == documents[-1]
            continue
        documents.append(stored.document)
        tree = load_tree(stored.document)
        # The studio looks for leaves to merge only when this holds.
        if can_merge_leaves(tree, tree.root.id):
            assert stored.summary["rules"] < stored.summary["leaves"]
        assert {n.id: n.sums for n in tree.nodes} == walked_counts(tree, sample, sample.train_rows)
        if options["set_aside"]:
            assert {n.id: n.aside_sums for n in tree.nodes} == walked_counts(
                tree, sample, sample.aside_rows
            )
        if edit["action"] == "merge":
            assert (
                predict_classes(tree, sample.table) == predict_classes(before, sample.table)
            ).all()
        assert all(tree.by_id[old.id].split == old.split for old in before.nodes if old.locked)

    assert len(documents) > 8
    for document in reversed(documents[:-1]):
        assert (post({"action": "undo"}), stored.document) == (200, document)
    for document in documents[1:]:
        assert (post({"action": "redo"}), stored.document) == (200, document)


@pytest.mark.parametrize("weights", [{}, {"weight": "count"}, {"sampling_weight": "wgt"}])
@pytest.mark.parametrize("target", ["class", "spend"])
def test_after_any_edit_the_totals_are_those_of_a_recount(owner, ask, target, weights):
    rng = random.Random(f"{target}{weights}")
    header, *lines = random_csv(rng).splitlines()
    table = [f"{header},spend,loan,count,wgt"]
    for line in lines:
        spend = 1e9 + rng.expovariate(0.01) * (3 if line.endswith("x") else 1)
        loan = rng.choice(["", rng.randint(1, 900)])
        table.append(f"{line},{spend:.2f},{loan},{rng.randint(0, 4)},{rng.uniform(0.1, 3):.2f}")
    options = {"set_aside": 0.25, "amounts": ("loan",), **weights}
    stored = stored_tree(owner, "\n".join(table), target, COLUMNS, by_hand=True, **options)
    others = [{"action": "undo"}, {"action": "amounts", "amounts": "loan", "averages": "age"}]
    documents = set()
    for _ in range(40):
        edit = rng.choice(others) if rng.random() < 0.1 else random_edit(rng, stored.joined_tree)
        assert ask("edit", stored, **edit).status_code in (200, 400, 422)
        documents.add(stored.document)
        tree = load_tree(stored.document)
        for node, again in zip(tree.nodes, recounted(tree, stored.sample()).nodes, strict=True):
            assert (node.rows, node.aside_rows) == (again.rows, again.aside_rows)
            assert node.quantiles == again.quantiles
            assert node.train.numbers == pytest.approx(again.train.numbers, abs=1e-6)
            assert node.aside.numbers == pytest.approx(again.aside.numbers, abs=1e-6)
        view = {name: edit[name] for name in ("node", "style", "order", "column") if name in edit}
        panel = rng.choice(["working", "working", "draft", "rounding"])
        page = ask("studio", stored, htmx=True, revision=stored.revision, panel=panel, **view)
        assert not re.search(r"\b(nan|inf)\b", page.text)
    assert len(documents) > 8


def sparse_csv(rng):
    """Most values are absent from most nodes, and some columns are blank for whole towns."""
    lines = [",".join([*COLUMNS, "class"])]
    for _ in range(rng.choice([12, 60, 200])):
        town = rng.randrange(rng.choice([2, 9]))
        age = rng.choice([town, 0.3, 0.30000000000000004, 16777217]) if town % 3 else ""
        score = rng.choice(["", "1e-7", str(rng.gauss(0, 1))])
        tier = f"tier {town // 2 + rng.randrange(2)}" if town != 1 else ""
        joined = f"2024-03-0{town + 1} 0{rng.randrange(2)}:00:0{rng.randrange(3)}"
        label = rng.choice("xyz") if rng.random() < 0.5 else "xy"[town % 2]
        lines.append(f"{age},{score},town {town},{tier},{joined},{label}")
    return "\n".join(lines)


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("seed", range(6))
def test_every_suggestion_can_be_taken_as_it_is_or_through_its_form(owner, ask, seed, style):
    rng = random.Random(seed)
    table = (sparse_csv if seed % 3 else random_csv)(rng)
    stored = stored_tree(owner, table, "class", COLUMNS, by_hand=True, set_aside=0.25 * (seed % 2))
    sample, pending, taken = stored.sample(), [0], 0
    while pending and taken < 12:
        where = {"node": pending.pop(rng.randrange(len(pending))), "style": style, "steps": 1}
        page = ask("suggestions", stored, **where).text
        offered = re.findall(r'"suggested"}\' name="column" value="(\w+)"', page)
        for column in rng.sample(offered, len(offered)):
            branches = []
            for action in ("draft", "suggested", "draft"):
                answer = ask("edit", stored, action=action, column=column, **where)
                assert answer.status_code == 200, (column, action)
                tree = load_tree(stored.document)
                below = tree.subtree(where["node"])[1:]
                branches.append([leaf.sums for leaf in below if leaf.rows])
            assert branches[1] == branches[2]
            assert tree.by_id[where["node"]].split.column == column
            counts = walked_counts(tree, sample, sample.train_rows)
            assert {node.id: node.sums for node in tree.nodes} == counts
            taken += 1
        pending += stored.tree.by_id[where["node"]].children
    assert taken > len(COLUMNS)
