"""What a tree predicts. The target turns a segment's sums into impurity, prediction, loss and
words, so that cards, rules, scoring and exports need not know what the sums are."""

from treeweb.engine.trees.target.base import Amount, Figures, Finding, Result, Target
from treeweb.engine.trees.target.classes import ClassTarget, RateTarget
from treeweb.engine.trees.target.number import NumberTarget

__all__ = [
    "Amount",
    "ClassTarget",
    "Figures",
    "Finding",
    "NumberTarget",
    "RateTarget",
    "Result",
    "Target",
]
