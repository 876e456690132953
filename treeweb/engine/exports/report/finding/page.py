"""What the first page holds, whatever the kind of tree."""

from collections.abc import Sequence
from dataclasses import dataclass

from treeweb.engine.exports.palette import ACCENT, WARNING
from treeweb.engine.exports.pdf.blocks import Callout, Grid, Headline, KeyFigures
from treeweb.engine.exports.report.plots import Plot
from treeweb.engine.i18n import gettext as _
from treeweb.engine.rules.summary import doubt_sentences
from treeweb.engine.trees.quality.evaluation import AnyEvaluation
from treeweb.engine.trees.quality.wording import source_sentence
from treeweb.engine.trees.tree import Tree

MOST_LINES = 5
MOST_BARS = 8
_MOST_DOUBTS = 2


@dataclass(frozen=True)
class FirstPage:
    """`tables` are ever shorter versions of one table, of which a format takes the first that it
    has room for. `picked` are the leaves to act on."""

    headline: Headline
    figures: KeyFigures
    plot: Plot
    trust: Callout
    table_title: str = ""
    tables: Sequence[Grid] = ()
    picked: frozenset[int] = frozenset()


def trust(tree: Tree, evaluation: AnyEvaluation, holds: bool, *sentences: str) -> Callout:
    """The verdict of a test, which `holds` or not, and the grounds for it."""
    doubts = doubt_sentences(tree)[:_MOST_DOUBTS]
    if not evaluation.is_test:
        verdict = _("Not tested on new rows")
    elif not holds:
        verdict = _("Not confirmed by the test")
    elif doubts:
        verdict = _("Confirmed by the test, but a column is in doubt")
    else:
        verdict = _("Confirmed by a test on new rows")
    is_sound = evaluation.is_test and holds and not doubts
    items = list(filter(None, [*doubts, source_sentence(evaluation), *sentences]))
    return Callout(verdict, items, ACCENT if is_sound else WARNING)
