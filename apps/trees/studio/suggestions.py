"""Every column's best split at a node, and the choice of how they are ranked."""

from functools import lru_cache
from typing import Any, NamedTuple
from weakref import ref

from django.utils.translation import gettext as _

from apps.trees.studio.previews import Preview
from apps.trees.studio.state import State
from treeweb.engine.errors import InputError
from treeweb.engine.exports.working.choice import score_name, score_text
from treeweb.engine.exports.working.significance import p_text
from treeweb.engine.splits.sample import Sample
from treeweb.engine.tables.conditions import Condition
from treeweb.engine.trees.editing.scores import Order, ScoredSplit, average_gain, reaches
from treeweb.engine.trees.editing.structure import rows_on_path
from treeweb.engine.trees.editing.suggesting import Search, Style, orders_for, suggest_splits
from treeweb.engine.trees.tree import Tree

SUGGESTIONS_SHOWN = 25


@lru_cache(maxsize=64)
def _ranked(held: ref[Sample], path: tuple[Condition, ...], search: Search) -> list[ScoredSplit]:
    # The reference is weak so that this cache keeps no table alive.
    sample = held()
    assert sample is not None
    return suggest_splits(sample, rows_on_path(held, path, False), search)


def ranked_splits(state: State, sample: Sample, style: Style | None = None) -> list[ScoredSplit]:
    """Found on training rows alone, and remembered: taking a suggestion searches nothing."""
    search = Search.of(state.tree, style or state.style, state.order)
    return _ranked(ref(sample), state.grown.path(state.node.id), search)


def suggestion_for(state: State, sample: Sample) -> ScoredSplit:
    for found in ranked_splits(state, sample):
        if found.split.column == state.column:
            return found
    raise InputError(
        "All rows here have the same “%(name)s”, so it cannot split them.", name=state.column
    )


class OrderChoice(NamedTuple):
    order: Order
    name: str
    meaning: str


def order_choices(tree: Tree) -> dict[Order, OrderChoice]:
    is_number = not tree.classes
    meanings = {
        "lasting": _("What should hold on new rows."),
        "gain": _("How much of the variance lies between the branches.")
        if is_number
        else _("Information gain, as in ID3. It favours columns of many values."),
        "ratio": _("Gain set against the number of branches, by the rules of C4.5."),
        "gini": _("The fall in Gini impurity, as in CART."),
        "test": _("The smallest adjusted p first, as in CHAID."),
    }
    names = {order: score_name(order, is_number) for order in orders_for(tree)}
    names["test"] = _("F test") if is_number else _("Chi-square")
    return {order: OrderChoice(order, name, meanings[order]) for order, name in names.items()}


class Way(NamedTuple):
    """A suggestion as it is listed. One that `could_be_luck` shows no score."""

    preview: Preview
    score: float
    score_text: str
    could_be_luck: bool
    remark: str


def suggestions_context(state: State, sample: Sample, everything: bool) -> dict[str, Any]:
    tree, order, ranked = state.tree, state.order, ranked_splits(state, sample)
    average = average_gain(ranked)

    def way(found: ScoredSplit) -> Way:
        remark = p_text(found.log_p) if found.grouping or order == "test" else ""
        if order == "ratio" and not reaches(found, average):
            remark = _("Its gain is too low for C4.5 to choose it.")
        text = ("p " if order == "test" else "") + score_text(found, order)
        is_luck = order == "lasting" and not found.lasting_gain
        preview = Preview.of(tree, found.split, found.totals)
        return Way(preview, max(found.score(order), 0), text, is_luck, remark)

    ways = [way(found) for found in (ranked if everything else ranked[:SUGGESTIONS_SHOWN])]
    return {
        "ways": ways,
        "not_listed": len(ranked) - len(ways),
        "unable": len(tree.columns) - len(ranked),
        "top_score": max((each.score for each in ways), default=0),
        "pure": tree.target.is_pure(state.node),
        "orders": order_choices(tree),
    }
