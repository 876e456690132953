"""The working of a gain: in entropy, in Gini impurity, or in a number's squared error."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from treeweb.engine.exports.working.parts import (
    Formula,
    Part,
    Step,
    Words,
    amount,
    branch_names,
    figure,
    fraction,
    joined_terms,
    sums_table,
)
from treeweb.engine.i18n import format_number, format_percent
from treeweb.engine.i18n import gettext as _
from treeweb.engine.splits.measures import entropy, gini
from treeweb.engine.splits.totals import Totals, added
from treeweb.engine.tables.values import DAY
from treeweb.engine.trees.editing.scores import Order, ScoredSplit
from treeweb.engine.trees.target import NumberTarget
from treeweb.engine.trees.tree import Tree


def _entropy(name: str, counts: Sequence[float]) -> Formula:
    fractions = [fraction(count, sum(counts)) for count in counts if count]
    terms = joined_terms((f"{each} × log₂({each})" for each in fractions), "−")
    signed = [f"− {term}" for term in terms[:1]] + terms[1:]
    return Formula(name, signed, figure(float(entropy(counts))))


def _gini(name: str, counts: Sequence[float]) -> Formula:
    squares = [f"({fraction(count, sum(counts))})²" for count in counts if count]
    terms = joined_terms(squares, "−", "1") if squares else []
    return Formula(name, terms, figure(float(gini(counts))))


def _squared_error(target: NumberTarget, totals: Totals) -> float:
    """In the number's own unit or, for a date, in days."""
    return target.squared_error(totals) / (DAY**2 if target.kind == "date" else 1)


def _error(target: NumberTarget, name: str, totals: Totals) -> Formula:
    error, size = _squared_error(target, totals), target.size(totals)
    terms = [f"{amount(size)} × {amount((error / size) ** 0.5)}²"] if size else []
    return Formula(name, terms, amount(error))


def _of_branches(formulas: Iterable[Formula]) -> list[Formula]:
    return [replace(formula, is_of_branch=True) for formula in formulas]


def node_step(tree: Tree, totals: Totals, order: Order) -> Step:
    parts = sums_table(tree, "", [_("This node")], np.array([totals.sums]))
    if order == "test":
        return Step(_("What does this node hold?"), parts)
    if isinstance(tree.target, NumberTarget):
        words = _(
            "Squared error adds up each row's squared distance from the mean. That is the rows "
            "times the spread squared."
        )
        formula = _error(tree.target, _("Squared error"), totals)
        return Step(_("How much do the rows here differ?"), [*parts, Words(words), formula])
    if order == "gini":
        words = _("Gini impurity is the chance that two rows drawn at random differ in class.")
        formula = _gini(_("Gini impurity"), totals.sums)
    else:
        words = _(
            "Entropy is 0 when all rows have one class, and highest when the classes are equally "
            "common."
        )
        formula = _entropy(_("Entropy"), totals.sums)
    return Step(_("How mixed is this node?"), [*parts, Words(words), formula])


def gain_steps(tree: Tree, scored: ScoredSplit, order: Order) -> list[Step]:
    if isinstance(tree.target, NumberTarget):
        steps = _error_steps(tree, tree.target, scored)
    else:
        steps = _class_steps(tree, scored, order == "gini")
    if order == "ratio":
        steps += _ratio_steps(scored)
    if order == "lasting" and scored.luck is not None:
        steps.append(_luck_step(scored, scored.luck))
    return steps


def _error_steps(tree: Tree, target: NumberTarget, scored: ScoredSplit) -> list[Step]:
    names, column = branch_names(tree, scored.split), tree.caption(scored.split.column)
    errors = [_squared_error(target, each) for each in scored.totals]
    before, after = amount(_squared_error(target, added(scored.totals))), amount(sum(errors))
    branches = [
        *sums_table(tree, column, names, scored.sums),
        *_of_branches(map(partial(_error, target), names, scored.totals, strict=False)),
    ]
    left = Formula(_("Squared error left"), joined_terms(map(amount, errors)), after)
    terms = [f"({before} − {after})", f"/ {before}"]
    share = Formula(_("Explained"), terms, format_percent(scored.gain, 2), True)
    title = _("How much do they differ in each branch of “%(column)s”?") % {"column": column}
    return [Step(title, branches), Step(_("What does the split gain?"), [left, share])]


def _class_steps(tree: Tree, scored: ScoredSplit, by_gini: bool) -> list[Step]:
    names, column, sums = (
        branch_names(tree, scored.split),
        tree.caption(scored.split.column),
        scored.sums,
    )
    worked, impurity = (_gini, gini) if by_gini else (_entropy, entropy)
    branches = [
        *sums_table(tree, column, names, sums),
        *_of_branches(map(worked, names, sums.tolist(), strict=False)),
    ]
    weighted = (
        f"{fraction(size, scored.size)} × {figure(value)}"
        for size, value in zip(sums.sum(axis=1).tolist(), impurity(sums).tolist(), strict=True)
    )
    before, gain = float(impurity(sums.sum(axis=0))), scored.score("gini" if by_gini else "gain")
    after = figure(max(before - gain, 0))
    average: list[Part] = [
        Words(_("Each branch counts by its share of the rows.")),
        Formula(
            _("Gini of the split") if by_gini else _("Expected entropy"),
            joined_terms(weighted),
            after,
        ),
    ]
    name = _("Gini gain") if by_gini else _("Gain")
    result = Formula(name, [f"{figure(before)} − {after}"], figure(gain), True)
    return [
        Step(_("How mixed is each branch of “%(column)s”?") % {"column": column}, branches),
        Step(_("How mixed are the branches on average?"), average),
        Step(_("What does the split gain?"), [result]),
    ]


def _ratio_steps(scored: ScoredSplit) -> list[Step]:
    steps, net = [], figure(scored.net_gain)
    if scored.correction:
        words = _(
            "The best of %(cuts)s possible cuts gains something by being chosen. C4.5 takes that "
            "off (the MDL correction). Some textbooks leave this step out."
        ) % {"cuts": format_number(scored.ways or 1)}
        cost = f"− log₂({amount(scored.ways or 1)})/{amount(scored.size * scored.scale)}"
        corrected = Formula(_("Corrected gain"), [figure(scored.gain), cost], net)
        steps.append(Step(_("What does choosing the cut cost?"), [Words(words), corrected]))
    information = _entropy(_("Split information"), scored.sums.sum(axis=1).tolist())
    parts: list[Part] = [
        Words(_("Many small branches gain easily, so the gain is set against their number.")),
        information,
        Formula(_("Gain ratio"), [f"{net} / {information.result}"], figure(scored.ratio), True),
    ]
    return [*steps, Step(_("What is its gain ratio?"), parts)]


def _luck_step(scored: ScoredSplit, luck: float) -> Step:
    def text(gain: float) -> str:
        return format_percent(gain, 2) if scored.is_number else figure(gain)

    words = _("Luck alone can give a column of as many values a gain of up to %(luck)s here.")
    parts: list[Part] = [Words(words % {"luck": text(luck)})]
    if scored.lasting_gain:
        terms = [f"{text(scored.gain)} − {text(luck)}"]
        parts.append(Formula(_("Gain beyond luck"), terms, text(scored.lasting_gain)))
    else:
        parts.append(Words(_("This split gains no more, so it may not hold on new rows.")))
    return Step(_("How much of that is beyond luck?"), parts)
