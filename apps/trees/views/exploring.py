"""Other ways into a tree: search, outline, a node's rows, and the picture as a file."""

import numpy as np
from django.core.paginator import Paginator
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.views.decorators.http import require_safe

from apps.accounts.requests import SignedInRequest
from apps.trees.rows import dealt_table, pin_rows, reasons_first, rows_csv, rows_page
from apps.trees.studio.node_panel import node_title
from apps.trees.studio.overview import node_warnings
from apps.trees.studio.page import Studio
from apps.trees.studio.previews import bar_length
from apps.trees.studio.staleness import NODE_GONE
from apps.trees.studio.state import chosen_layout, node_of
from treeweb.engine.exports.tree_picture import draw_tree
from treeweb.engine.exports.tree_sheets import draw_branch, draw_legibly
from treeweb.engine.profiling.headers import searchable
from treeweb.engine.rules.wording import Wording, path_text
from treeweb.engine.splits.totals import added
from treeweb.engine.trees.prediction import rows_at
from treeweb.engine.trees.tree import Node
from treeweb.web.responses import download

FOUND_PAGE = 50
OUTLINE_PAGE = 300


@require_safe
def search(request: SignedInRequest, pk: int) -> HttpResponse:
    """Nodes whose condition, name, note or, for a leaf, class has all the words; largest first."""
    studio = Studio.load(request, pk)
    tree, words = studio.state.tree, searchable(request.GET.get("q", "")).split()
    wording = Wording(tree)

    def matches(node: Node) -> bool:
        label = "" if node.split or tree.target.ranks else tree.target.prediction_text(node)
        way = node_title(tree, node, wording, named=False)
        text = searchable(" ".join((way, node.name, node.note, label)))
        return all(word in text for word in words)

    found = sorted(filter(matches, tree.nodes), key=lambda node: -node.rows) if words else []
    page = Paginator(found, FOUND_PAGE).get_page(request.GET.get("page"))
    context = {
        "asked": bool(words),
        "page": page,
        "found": [
            (
                node,
                node_title(tree, node, wording),
                path_text(tree, node.id),
                tree.target.prediction_text(node),
                tree.target.finding(node),
            )
            for node in page
        ],
        "more": len(found) - page.end_index(),
    }
    return render(request, "trees/studio/found.html", studio.context() | context)


@require_safe
def outline(request: SignedInRequest, pk: int) -> HttpResponse:
    studio = Studio.load(request, pk)
    tree = studio.state.tree
    page = Paginator(tree.nodes, OUTLINE_PAGE).get_page(request.GET.get("page"))
    wording, warnings = Wording(tree), node_warnings(tree)
    lines = [
        {
            "node": node,
            "depth": tree.depths[node.id],
            "condition": node_title(tree, node, wording, named=False),
            "label": tree.target.prediction_text(node),
            "confidence": tree.target.headline(node),
            "finding": tree.target.finding(node),
            "bar": bar_length(tree.target, node.train, tree.root.train),
            "median": node.quantiles and tree.target.value_text(node.quantiles[1]),
            "weight": tree.target.weight(node),
            "warning": warnings.get(node.id),
        }
        for node in page
    ]
    return render(request, "trees/outline.html", studio.context() | {"page": page, "lines": lines})


@require_safe
def rows(request: SignedInRequest, pk: int) -> HttpResponseBase:
    """The training or set-aside rows of one node, or of the several that make up a rule."""
    studio = Studio.load(request, pk)
    tree, sample = studio.state.grown, studio.sample
    asked = [node_of(tree, text) for text in request.GET.getlist("node")] or [tree.root]
    nodes = list({node.id: node for node in asked if node}.values())
    if None in asked:
        return render(request, "400.html", {"reason": str(NODE_GONE)}, status=404)
    outdated = pin_rows(request, [tree.path(node.id) for node in nodes])
    aside = request.GET.get("set") == "aside"
    among = sample.aside_rows if aside else sample.train_rows
    parts = [rows_at(tree, node.id, sample.table, among) for node in nodes]
    found = parts[0] if len(parts) == 1 else np.unique(np.concatenate(parts))
    table = dealt_table(sample, tree.settings)
    if request.GET.get("format") == "csv":
        return rows_csv(table, found, f"{studio.stored.name} {nodes[0].id}.csv")

    table = reasons_first(table, tree.target.name, tree.path(nodes[0].id))
    context = {
        "node": nodes[0],
        "paths": [path_text(tree, node.id) for node in nodes],
        "aside": aside,
        "outdated": outdated,
        "training_size": tree.target.size_text(added(node.train for node in nodes)),
        "aside_size": tree.target.size_text(added(node.aside for node in nodes)),
        "training_count": sum(node.rows for node in nodes),
        "aside_count": sum(node.aside_rows for node in nodes),
    }
    context = studio.context() | context | rows_page(request, table, found)
    return render(request, "trees/rows.html", context)


@require_safe
def picture(request: SignedInRequest, pk: int) -> HttpResponseBase:
    """The picture as the studio shows it, or the `whole` tree, with a legend.

    With `bitmap`, it is laid out so that it can be read as a PNG.
    """
    studio = Studio.load(request, pk).insist_on("focus")
    chosen = chosen_layout(request)
    tree, state = studio.state.tree, studio.state.settled(chosen=chosen)
    if "whole" in request.GET:
        image = draw_tree(tree, sideways=chosen, legend=True).svg
    else:
        draw = draw_legibly if "bitmap" in request.GET else draw_branch
        image = draw(tree, state.focus.id, state.closed, state.hidden, bool(state.sideways))
    return download(image, f"{studio.stored.name}.svg")
