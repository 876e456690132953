"""The columns of which an exported program cannot read every cell of the training file."""

from treeweb.engine.exports.code.cells.numbers import unread_frames
from treeweb.engine.i18n import gettext as _
from treeweb.engine.rules.rule import RuleSet
from treeweb.engine.scoring.inputs import needed_inputs


def unread_columns(rule_set: RuleSet, format: str) -> list[str]:
    """A sentence for each, with the form that it needs. Python reads all that TreeWeb does."""
    sentences = []
    for column in needed_inputs(rule_set.tree) if format in ("sql", "pmml") else ():
        if column.notation.irregular or unread_frames(column.notation):
            example = "2025-12-31" if column.kind == "date" else "1234.5"
            example = "14:30" if column.notation.is_clock else example
            sentence = _(
                "Some cells of “%(column)s” in the training file are written in a way that this "
                "program cannot read. Such a row gets no answer: write the cell as in "
                "%(example)s, or leave it blank."
            )
            sentences.append(sentence % {"column": column.name, "example": example})
    return sentences
