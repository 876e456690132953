"""The columns of which an exported program cannot read every cell of the training file."""

from treeweb.engine.exports.code.cells.numbers import unread_frames
from treeweb.engine.exports.code.inputs import inputs_of
from treeweb.engine.i18n import gettext as _
from treeweb.engine.rules.rule import RuleSet


def unread_columns(rule_set: RuleSet, format: str) -> list[str]:
    """A sentence for each, with the form that it needs. Python reads all that TreeWeb does."""
    if format not in ("sql", "pmml"):
        return []
    sentences = {}
    for column in inputs_of(rule_set):
        if column.notation.irregular or unread_frames(column.notation):
            example = "2025-12-31" if column.kind == "date" else "1234.5"
            example = "14:30" if column.notation.convention in ("hours", "minutes") else example
            sentences[column.source] = _(
                "Some cells of “%(column)s” in the training file are written in a way that this "
                "program cannot read. Such a row gets no answer: write the cell as in "
                "%(example)s, or leave it blank."
            ) % {"column": column.source, "example": example}
    return list(sentences.values())
