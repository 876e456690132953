"""The panel that rounds cuts, and the range over which a node's cuts do about as well."""

from typing import Any

from django.http import QueryDict
from django.utils.translation import gettext as _

from apps.trees.studio.state import State
from apps.trees.summary import headline, summarise
from treeweb.engine.errors import InputError
from treeweb.engine.rules.wording import shown_cut
from treeweb.engine.splits.sample import Sample
from treeweb.engine.splits.split import CutSplit
from treeweb.engine.tables.values import Kind
from treeweb.engine.trees.editing.cut_ranges import CutRange, cut_range
from treeweb.engine.trees.editing.joining import steps_of
from treeweb.engine.trees.editing.rounding import Move, round_cuts, rows_moved
from treeweb.engine.trees.editing.structure import training_rows
from treeweb.engine.trees.tree import Tree

MOVES_SHOWN, RANGES_SHOWN = 40, 4


def _texts(kind: Kind, span: CutRange, to: float) -> dict[str, str]:
    cuts = span.cut, to, min(span.low, to), max(span.high, to)
    cut, rounded, low, high = (shown_cut(kind, cuts, each) for each in cuts)
    return {
        "cut": cut,
        "to": rounded,
        "range": _("%(low)s to %(high)s") % {"low": low, "high": high},
    }


def ranges_shown(state: State) -> int:
    """One for each cut of the node's own split, unless they are too many to read."""
    cuts = len(split.cuts) if isinstance(split := state.node.split, CutSplit) else 0
    return cuts if cuts <= RANGES_SHOWN else 0


def range_sentences(state: State, sample: Sample) -> list[str]:
    tree, split = state.grown, state.node.split
    if split is None or not ranges_shown(state):
        return []
    spans = [
        cut_range(sample, training_rows(tree, sample, step.id), step.split, index)
        for step in steps_of(tree, state.node)
        if isinstance(step.split, CutSplit)
        for index in range(len(step.split.cuts))
    ]
    kind = tree.column_by_name[split.column].kind
    return [
        (
            _("%(cut)s does about as well as any cut from %(range)s.")
            if span.low < span.high
            else _("%(cut)s does clearly better than the cuts next to it.")
        )
        % _texts(kind, span, span.cut)
        for span in sorted(filter(None, spans), key=lambda span: span.cut)
    ]


def is_one_split(state: State, data: QueryDict) -> bool:
    return data.get("scope") == "split" and isinstance(state.node.split, CutSplit)


def rounded(state: State, sample: Sample, data: QueryDict) -> tuple[Tree, list[Move]]:
    """The node's own split if the `scope` is "split", or else all that is at and below it."""
    own = {step.id for step in steps_of(state.grown, state.node)}
    return round_cuts(
        state.grown, sample, state.node.id, own if is_one_split(state, data) else None
    )


def rounding_context(state: State, sample: Sample, data: QueryDict) -> dict[str, Any]:
    tree, context = state.grown, {"one_split": is_one_split(state, data)}
    try:
        changed, moves = rounded(state, sample, data)
    except InputError as error:
        return context | {"error": str(error)}

    def line(move: Move) -> tuple[str, ...]:
        return move.column, *_texts(
            tree.column_by_name[move.column].kind, move.span, move.to
        ).values()

    before, after = headline(summarise(tree)), headline(summarise(changed))
    return context | {
        "moves": [line(move) for move in moves[:MOVES_SHOWN]],
        "more_moves": max(len(moves) - MOVES_SHOWN, 0),
        "costs": [
            (name, was, now) for (name, was), (_name, now) in zip(before, after, strict=True)
        ],
        "share_moved": rows_moved(tree, changed, sample),
    }
