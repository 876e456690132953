"""The parts of the studio that are about the whole tree: picture, warnings and score."""

from dataclasses import dataclass
from typing import Any

from django.utils.safestring import mark_safe
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from apps.history.models import LastChange
from apps.trees.remedy import remedy_for
from apps.trees.studio.state import State
from treeweb.engine.errors import InputError
from treeweb.engine.exports.tree_picture import draw_tree
from treeweb.engine.i18n import format_number
from treeweb.engine.trees.quality.evaluation import stored_evaluation
from treeweb.engine.trees.training import is_spread
from treeweb.engine.trees.tree import Tree

CLASSES_IN_LEGEND = 8
WARNINGS_SHOWN = 3


def node_warnings(tree: Tree) -> dict[int, str]:
    """The words for each node that gets a warning mark."""
    disagreement = _("The set-aside rows disagree with the training rows here.")
    warnings = {node.id: disagreement for node in tree.nodes if tree.target.disagrees(node)}
    for node in tree.nodes if tree.doubts else ():
        if node.split and node.split.column in tree.doubts:
            warnings[node.id] = str(tree.doubts[node.split.column])
    return warnings


def picture_context(state: State) -> dict[str, Any]:
    try:
        picture = draw_tree(
            state.tree,
            root=state.focus.id,
            folded=state.closed,
            hidden=state.hidden,
            warnings=node_warnings(state.tree),
            sideways=state.sideways,
            fold_handles=True,
        )
    except InputError as error:
        return {"picture_error": str(error)}
    # Safe: the drawing escapes every text it is given.
    return {"picture": mark_safe(picture.svg)}


@dataclass(frozen=True)
class TreeWarning:
    node_id: int
    title: str
    text: str


def tree_warnings(tree: Tree) -> list[TreeWarning]:
    warnings = []
    if (wide := is_spread(tree)) and wide.split:
        text = _(
            "“%(column)s” gets %(count)s branches, so each rule rests on few rows and says little "
            "about new ones. Cut the column in two, or group its values."
        ) % {"column": tree.caption(wide.split.column), "count": format_number(len(wide.children))}
        warnings.append(TreeWarning(wide.id, _("This tree is spread."), text))
    for column in [name for name in tree.used_columns if name in tree.doubts][:WARNINGS_SHOWN]:
        node = next(n for n in tree.nodes if n.split and n.split.column == column)
        title = _("Rules that use “%(column)s” may be nonsense.") % {"column": column}
        warnings.append(TreeWarning(node.id, title, str(tree.doubts[column])))
    return warnings


def next_step(tree: Tree) -> dict[str, Any]:
    """For a tree fresh from training that is likely to disappoint: the way to a better one."""
    if tree.hand_edited or tree.settings.is_weighted:
        return {}
    # Balancing changes no rate and no mean.
    remedy = None if tree.target.ranks else remedy_for(tree, stored_evaluation(tree))
    if remedy and remedy.can_balance:
        return {"remedy": remedy}
    is_mixed = not all(map(tree.target.is_pure, tree.leaves))
    return {"tuned_to_one_split": bool(tree.size_curve) and len(tree.leaves) == 2 and is_mixed}


def _signed(value: float, decimals: int = 0) -> str:
    return ("+" if value > 0 else "−") + format_number(abs(value), decimals)


def _r2_effect(change: float) -> tuple[str, str]:
    if abs(change) < 0.00005:
        return _("same error"), ""
    return (
        f"R² {_signed(change, 3 if abs(change) >= 0.001 else 4)}",
        "good" if change > 0 else "bad",
    )


def change_effects(change: LastChange, now: dict[str, Any]) -> list[tuple[str, str]]:
    """What the last change did to the rules and to how well the tree does, each with its tone."""
    if now.get("outcome") != change.before.get("outcome"):
        return []
    figure = "r2" if "r2" in now else "found" if now.get("outcome") else "accuracy"
    effects = []
    if rules := now["rules"] - change.before["rules"]:
        if figure != "accuracy":
            text = ngettext("%(change)s segment", "%(change)s segments", abs(rules))
        else:
            text = ngettext("%(change)s rule", "%(change)s rules", abs(rules))
        effects.append((text % {"change": _signed(rules)}, ""))
    elif leaves := now["leaves"] - change.before["leaves"]:
        text = ngettext("%(change)s leaf", "%(change)s leaves", abs(leaves))
        effects.append((text % {"change": _signed(leaves)}, ""))
    points = 100 * ((now[figure] or 0) - (change.before[figure] or 0))
    if figure == "r2":
        effects.append(_r2_effect(points / 100))
    elif abs(points) >= 0.005:
        text = _("%(change)s points") % {"change": _signed(points, 1 if abs(points) >= 0.1 else 2)}
        effects.append((text, "good" if points > 0 else "bad"))
    else:
        effects.append((_("finds as many") if figure == "found" else _("same accuracy"), ""))
    return effects


def legend(tree: Tree) -> list[tuple[int, str]]:
    """The classes, or the largest of them, with their indexes."""
    mix = tree.class_target.mix(tree.root) if tree.classes else []
    largest = sorted(range(len(mix)), key=lambda index: -mix[index].rows)
    return [(index, mix[index].name) for index in sorted(largest[:CLASSES_IN_LEGEND])]
