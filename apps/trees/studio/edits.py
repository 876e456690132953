"""From what a button or form posted to the edited tree, with words for its history."""

from django.http import QueryDict
from msgspec.structs import replace

from apps.trees.studio.describing import Description
from apps.trees.studio.draft import Draft
from apps.trees.studio.rounding import rounded
from apps.trees.studio.state import State, whole_number
from apps.trees.studio.suggestions import suggestion_for
from treeweb.engine.errors import InputError
from treeweb.engine.i18n import Message, message
from treeweb.engine.rules.wording import one_line
from treeweb.engine.splits.sample import Sample
from treeweb.engine.trees.editing import edits
from treeweb.engine.trees.editing.joining import steps_of
from treeweb.engine.trees.editing.merging import merge_leaves
from treeweb.engine.trees.editing.structure import with_nodes
from treeweb.engine.trees.tree import Tree
from treeweb.web.queries import chosen_index


def edited(state: State, sample: Sample, data: QueryDict) -> tuple[Tree, Message]:
    tree, node = state.grown, state.node
    match data.get("action"):
        case "suggested":
            split = suggestion_for(state, sample).split
            what = message("Split by “%(column)s”", column=one_line(tree.caption(split.column)))
            return edits.split_node(tree, sample, node.id, split, allow_empty=True), what
        case "draft":
            return _own_split(state, sample, data)
        case "round":
            tree, moves = rounded(state, sample, data)
            if not moves:
                raise InputError("No cut here can be rounder and still do about as well.")
            return tree, message("Rounded the cuts")
        case "prune":
            return edits.prune(tree, node.id), message("Pruned a branch")
        case "merge":
            return merge_leaves(tree, node.id), message("Merged leaves of one class")
        case "lock":
            return _locked_split(state, True), message("Locked a node")
        case "lock-all":
            return edits.set_lock(tree, node.id, True), message("Locked a branch")
        case "unlock":
            return _locked_split(state, False), message("Unlocked a node")
        case "unlock-all":
            return edits.set_lock(tree, node.id, False), message("Unlocked a branch")
        case "label":
            tree = edits.set_label(tree, node.id, whole_number(data.get("label")))
            label = one_line(tree.target.prediction_text(tree.by_id[node.id]))
            return tree, message("Set a leaf to “%(label)s”", label=label)
        case "describe":
            words = Description.posted(node, data)
            tree = edits.describe(tree, node.id, words.name, words.note)
            return tree, message("Changed a node's name or note")
    raise InputError("That did not work. Reload the page and try again.")


def _locked_split(state: State, locked: bool) -> Tree:
    steps = steps_of(state.grown, state.node)
    return with_nodes(state.grown, [replace(step, locked=locked) for step in steps])


def with_outcome(tree: Tree, data: QueryDict) -> tuple[Tree, Message]:
    """The outcome is posted as its place among the classes, or empty for naming the class."""
    if data.get("outcome") == "":
        return edits.set_outcome(tree, None), message("Went back to naming the class")
    if (index := chosen_index(data, "outcome", tree.classes)) is None:
        raise InputError("Choose one of the tree's classes.")
    what = message("Looked for “%(label)s”", label=one_line(tree.class_captions[index]))
    return edits.set_outcome(tree, tree.classes[index]), what


def _own_split(state: State, sample: Sample, data: QueryDict) -> tuple[Tree, Message]:
    draft = Draft(state, sample, data)
    tree, node, split = with_nodes(state.grown, [state.node]), state.node, draft.split
    column = one_line(tree.caption(split.column))
    # With only leaves below there is no box to tick, and their names and chosen classes stay.
    only_leaves = len(tree.subtree(node.id)) == 1 + len(node.children)
    if not (data.get("keep") or (only_leaves and draft.changes_own_split)):
        what = message("Split by “%(column)s”", column=column)
        return edits.split_node(tree, sample, node.id, split), what
    changed = edits.change_split(tree, sample, node.id, split)
    if tree.by_id.keys() - changed.by_id.keys():
        return changed, message(
            "Changed the split by “%(column)s”; branches left without rows were removed",
            column=column,
        )
    return changed, message("Changed the split by “%(column)s”", column=column)
