"""The user's own words for a tree's report: a title and a conclusion."""

from msgspec.structs import replace

from treeweb.engine.errors import InputError
from treeweb.engine.trees.tree import MAX_CONCLUSION, MAX_TITLE, Tree
lazy from treeweb.engine.trees.editing.edits import tidy_words


def with_report_words(tree: Tree, title: str | None, conclusion: str | None) -> Tree:
    """None keeps what the tree has, and an empty text removes it."""
    if title is None and conclusion is None:
        return tree
    title, conclusion = tidy_words(
        tree.title if title is None else title,
        tree.conclusion if conclusion is None else conclusion,
    )
    if len(title) > MAX_TITLE:
        raise InputError("A title has at most %(limit)s characters.", limit=MAX_TITLE)
    if len(conclusion) > MAX_CONCLUSION:
        raise InputError("A conclusion has at most %(limit)s characters.", limit=MAX_CONCLUSION)
    return replace(tree, title=title, conclusion=conclusion)
