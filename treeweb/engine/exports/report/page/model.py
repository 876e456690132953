"""What the file's scripts know of the tree: its boxes and splits, and how to prepare a case."""

from collections.abc import Iterator
from typing import Any

import msgspec

from treeweb.engine.exports.report.tiles import Tiles
from treeweb.engine.i18n import gettext as _
from treeweb.engine.rules.amounts import amount_sentence
from treeweb.engine.rules.extraction import rule_numbers
from treeweb.engine.rules.results import json_results
from treeweb.engine.rules.rule import Rule, RuleSet
from treeweb.engine.scoring.inputs import needed_inputs
from treeweb.engine.splits.split import CutSplit
from treeweb.engine.tables.formulas.terms import in_order
from treeweb.engine.tables.notation import spelling
from treeweb.engine.tables.steps import (
    AddFormula,
    FilterRows,
    made_column,
    step_columns,
)
from treeweb.engine.tables.values import DAY
from treeweb.engine.trees.redaction import formula_labels
from treeweb.engine.trees.tree import Node, Tree

type Json = dict[str, Any]


def page_model(own: RuleSet, tiles: Tiles) -> Json:
    """`own` are the tree's own rules, all of them, since a case can reach any."""
    tree, numbers = own.tree, rule_numbers(own.tree)
    steps = list(_steps(tree))
    calculated = {name for step in steps for name in step.get("reads", ())}
    cuts = [(n.split.column, n.split.cuts) for n in tree.nodes if isinstance(n.split, CutSplit)]
    cuts += [(step["column"], step["cuts"]) for step in steps if "cuts" in step]
    # A date is asked for with its time only where the time can matter.
    timed = calculated | {name for name, each in cuts if any(cut % DAY for cut in each)}
    inputs: list[Json] = []
    for info in needed_inputs(tree):
        captions = list(map(info.value_caption, info.labels))
        inputs.append({"name": info.name, "kind": info.kind, "labels": info.labels})
        inputs[-1] |= {"caption": info.caption, "captions": captions}
        if info.kind == "date":
            inputs[-1]["has_times"] = info.name in timed
        # A formula can make something of text that the tree does not name, so that is typed.
        if info.kind == "category" and info.name in calculated:
            inputs[-1]["spellings"] = _spellings(info.labels)
    return {
        "nodes": [_node(tree, node, tiles, numbers.get(node.id)) for node in tree.nodes],
        "rules": [_rule(own, rule, tiles) for rule in own.rules],
        "inputs": inputs,
        "steps": steps,
        "captions": [(name, tree.caption(name)) for name in tree.used_columns],
        "spelling": {
            "plainer": spelling.PLAINER,
            "tones": spelling.LATE_TONES,
            "errors": spelling.ERROR_CELLS,
            "markers": tree.settings.blank_markers,
        },
        "words": {
            "blank": _("(blank)"),
            "other": _("(another value)"),
            "fold": _("Fold or unfold"),
            "left_blank": _("Left blank, and so sent the way of blanks: %(names)s."),
            "unreadable": _("%(name)s: this is not a number or a whole date."),
        },
    }


def _node(tree: Tree, node: Node, tiles: Tiles, number: int | None) -> Json:
    tile = tiles[node.id]
    about = [tree.target.evidence(node) + ".", amount_sentence(tree, node.train), node.note]
    return {
        "split": node.split,
        "children": [tree.positions[child] for child in node.children],
        "rule": number,
        "rows": node.rows,
        "name": tile.name,
        "condition": tile.condition,
        "figures": [run.text for run in tile.figures],
        "tag": tile.tag,
        "fill": tile.fill,
        "picked": node.id in tiles.picked,
        "about": " ".join(filter(None, about)),
    }


def _rule(own: RuleSet, rule: Rule, tiles: Tiles) -> Json:
    tree = own.tree
    finding = tree.target.finding(rule) if rule.rows else None
    title = _("Rule %(number)s") % {"number": rule.number} if tiles.numbers else ""
    return {
        "answer": finding.text if finding else tree.target.prediction_text(rule),
        "title": " · ".join(filter(None, (title, rule.name, tree.target.evidence(rule)))),
        "sentence": own.sentence(rule, tiles.wording),
        "results": json_results(tree, rule),
    }


def _steps(tree: Tree) -> Iterator[Json]:
    """Those that change a value on its way to a split. A filter drops no case."""
    known, labels = {info.name for info in needed_inputs(tree)}, formula_labels(tree)
    for step in tree.settings.steps:
        if isinstance(step, FilterRows) or not known.issuperset(step_columns(step)):
            continue
        known.update(filter(None, [made_column(step)]))
        if not isinstance(step, AddFormula):
            yield msgspec.to_builtins(step)
            continue
        formula = step.compiled()
        places = {term: place for place, term in enumerate(in_order(formula.result))}
        yield {
            "step": "formula",
            "name": step.name,
            "kind": formula.kind,
            "reads": step_columns(step),
            "spellings": _spellings(labels.get(step.name, ())),
            "terms": [
                (term.operation, [places[each] for each in term.operands], term.value, term.is_text)
                for term in places
            ],
        }


def _spellings(labels: tuple[str, ...]) -> list[list[tuple[str, str]]]:
    """For each way in which text can match a label, the labels by their keys."""
    return [list(spelling.label_table(labels, key).items()) for key in spelling.KEYS]
