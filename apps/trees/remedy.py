"""What the studio and the Quality page say of a class that the tree passes over."""

from dataclasses import dataclass

from treeweb.engine.trees.quality.evaluation import AnyEvaluation
from treeweb.engine.trees.quality.wording import RARE, rare_class_sentence
from treeweb.engine.trees.tree import Tree


@dataclass(frozen=True)
class Remedy:
    sentence: str
    can_balance: bool


def remedy_for(tree: Tree, evaluation: AnyEvaluation) -> Remedy | None:
    if not (sentence := rare_class_sentence(tree, evaluation)):
        return None
    counts = [rows for _class, rows, _share in tree.class_target.mix(tree.root) if rows]
    # Classes of about one size are balanced already.
    is_uneven = min(counts) < RARE * max(counts)
    return Remedy(sentence, is_uneven and tree.settings.class_weight != "balanced")
