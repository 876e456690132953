"""Which rules to act on first when looking for one class, whatever class they predict."""

from dataclasses import dataclass

import numpy as np

from treeweb.engine.i18n import format_number, format_percent
from treeweb.engine.i18n import gettext as _
from treeweb.engine.rules.extraction import rule_numbers
from treeweb.engine.rules.rule import Rule, RuleSet
from treeweb.engine.trees.quality.evaluation import Evaluation, stored_evaluation
from treeweb.engine.trees.quality.ranking import bands
from treeweb.engine.trees.target import Figures

MOST_STEPS = 10


@dataclass(frozen=True)
class Step:
    """`figures` are for the class sought. `taken` is the share of all rows that this rule and
    those before it hold, and `found` their share of the class. Rows are weighted."""

    rule: Rule
    figures: Figures
    taken: float
    found: float | None


@dataclass(frozen=True)
class Targeting:
    label: str
    steps: list[Step]
    caption: str


def targeting(own: RuleSet, evaluation: Evaluation, index: int) -> Targeting | None:
    """The tree's own rules in an order set by the training rows alone, and counted on others."""
    tree = own.tree
    if evaluation.source == "cross-validation":
        # Its leaves are those of the folds' trees.
        stored = stored_evaluation(tree)
        assert isinstance(stored, Evaluation)
        evaluation = stored
    whole = tuple(score.rows for score in evaluation.class_scores)
    if index >= len(tree.classes) or not whole[index] or len(own.rules) < 2:
        return None
    numbers = rule_numbers(tree)
    tested = np.zeros((len(own.rules) + 1, len(whole)))
    np.add.at(tested, [numbers[leaf.id] for leaf in tree.leaves], evaluation.tested)
    # By the lower bound, or rules that are pure by the luck of a few rows would fill the list.
    target = tree.class_target
    ranked = sorted(
        (rule for rule in own.rules if target.hits(rule.train, index)),
        key=lambda rule: -target.interval(rule.train, index)[0],
    )[:MOST_STEPS]
    # The rules that are not listed make a last band, so that the shares are of all rows.
    counts = tested[[rule.number for rule in ranked]]
    counts = np.vstack([counts, tested.sum(axis=0) - counts.sum(axis=0)])
    lines = bands(counts.sum(axis=1), counts[:, index], np.zeros(len(counts)))
    steps = []
    for rule, band in zip(ranked, lines, strict=False):
        figures = Figures(round(band.rows), band.rows / evaluation.rows, band.rate, lift=band.lift)
        steps.append(Step(rule, figures, band.taken, band.recall))
    if evaluation.is_test:
        template = _(
            "The rules that were surest to hold “%(label)s” rows in training come first, whatever "
            "they predict. The figures are for %(rows)s tested rows, of which %(share)s are "
            "“%(label)s”."
        )
    else:
        template = _(
            "The rules that are surest to hold “%(label)s” rows come first, whatever they predict. "
            "The figures are for the %(rows)s training rows, of which %(share)s are “%(label)s”."
        )
    caption = template % {
        "rows": format_number(evaluation.real_rows),
        "share": format_percent(whole[index] / evaluation.rows),
        "label": tree.class_captions[index],
    }
    return Targeting(tree.class_captions[index], steps, caption) if steps else None
