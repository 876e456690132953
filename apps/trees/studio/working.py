"""The panel that works a split out with the node's own numbers."""

from typing import Any

from apps.trees.studio.previews import branch_totals
from apps.trees.studio.state import State
from apps.trees.studio.suggestions import order_choices, ranked_splits
from treeweb.engine.exports.working import choice_step, cut_step, node_step, split_steps
from treeweb.engine.exports.working.choice import score_name, score_text
from treeweb.engine.splits.sample import Sample
from treeweb.engine.trees.editing.scorer import Scorer
from treeweb.engine.trees.editing.scores import ScoredSplit
from treeweb.engine.trees.editing.structure import training_rows


def _own_split(state: State, sample: Sample | None) -> ScoredSplit | None:
    """Of a split that is shown joined, the first step, which is what the method chose here."""
    tree, node = state.grown, state.grown.by_id[state.node.id]
    if node.split is None or not node.rows:
        return None
    target = tree.target
    scale = target.effective_size(node.train) / (target.size(node) or 1)
    own = ScoredSplit(node.split, branch_totals(tree, node), not tree.classes, scale)
    if sample is None:
        return own
    # Only the search knows the merges behind a grouping.
    for found in ranked_splits(state, sample):
        if found.split == node.split:
            return found
    scorer = Scorer(sample, training_rows(tree, sample, node.id), state.order)
    return scorer.scored(node.split, own.sums)


def working_context(state: State, sample: Sample | None) -> dict[str, Any]:
    """For the column named, as suggested; else for the node's own split, or a leaf's best."""
    tree, node, order = state.grown, state.node, state.order
    ranked = ranked_splits(state, sample) if sample else []
    named = (found for found in ranked if found.split.column == state.column)
    suggested = next(named, ranked[0] if ranked and not node.split else None)
    steps = [node_step(tree, node.train, order)]
    if worked := suggested or _own_split(state, sample):
        if sample and not worked.grouping:
            cut = cut_step(tree, sample, training_rows(tree, sample, node.id), worked.split, order)
            steps += [cut] if cut else []
        steps += split_steps(tree, worked, order)
    steps += [choice_step(tree, ranked, order)] if len(ranked) > 1 else []
    return {
        "steps": steps,
        "ranked": [(found, score_text(found, order)) for found in ranked],
        "suggested": suggested,
        "score": suggested
        and f"{score_name(order, not tree.classes)} {score_text(suggested, order)}",
        "is_first_step": not suggested and node != tree.by_id[node.id],
        "orders": order_choices(tree),
    }
