"""The form for a node's name and note, which two people may have open at once."""

from dataclasses import dataclass
from typing import Self

from django.http import QueryDict

from treeweb.engine.trees.editing.combining import combine_texts
from treeweb.engine.trees.editing.edits import tidy_words
from treeweb.engine.trees.tree import Node


@dataclass(frozen=True)
class Description:
    """`clashes` says that a field holds two people's words, which the user has yet to see."""

    name: str
    note: str
    clashes: bool = False

    @classmethod
    def posted(cls, node: Node, data: QueryDict) -> Self:
        """What was typed, with all that has been saved since the form was opened."""
        name, note = tidy_words(data.get("name", ""), data.get("note", ""))
        was = tidy_words(data.get("was_name", node.name), data.get("was_note", node.note))
        stored = tidy_words(node.name, node.note)
        name, names_clash = combine_texts(was[0], name, stored[0], " / ")
        note, notes_clash = combine_texts(was[1], note, stored[1], "\n")
        return cls(name, note, names_clash or notes_clash)
