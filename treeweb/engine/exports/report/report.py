"""The report as a whole."""

from treeweb.engine.exports.palette import class_colour
from treeweb.engine.exports.pdf.blocks import (
    Block,
    Contents,
    Heading,
    Legend,
    Paragraph,
    Swatch,
    Together,
)
from treeweb.engine.exports.pdf.render import Paper, render_pdf
from treeweb.engine.exports.report.appendices import fallback_blocks, list_blocks
from treeweb.engine.exports.report.data import data_blocks
from treeweb.engine.exports.report.gains_tables import segment_blocks, tenth_blocks
from treeweb.engine.exports.report.quality import importance_blocks, quality_blocks
from treeweb.engine.exports.report.rule_table import rule_blocks
from treeweb.engine.exports.report.summary import summary_blocks
from treeweb.engine.exports.report.tree_parts import tree_blocks
from treeweb.engine.exports.shading import RateScale
from treeweb.engine.i18n import gettext as _
from treeweb.engine.progress import Progress, no_progress, stage
from treeweb.engine.rules.extraction import rule_numbers
from treeweb.engine.rules.rule import RuleSet
from treeweb.engine.rules.value_lists import ValueLists
from treeweb.engine.rules.wording import Wording
from treeweb.engine.trees.quality.evaluation import Evaluation, stored_evaluation
from treeweb.engine.trees.tree import Tree
lazy from treeweb.engine.trees.editing.merging import can_merge_leaves, merge_leaves

MOST_RULES = 5_000
FEW_RULES = 30
MERGED_FROM_LEAVES = 50


def report_pdf(
    rule_set: RuleSet,
    title: str = "",
    data_name: str = "",
    evaluation: Evaluation | None = None,
    paper: Paper = "a4",
    progress: Progress = no_progress,
) -> bytes:
    """Past MOST_RULES, the report lists those with most rows and says that it is partial."""
    tree = rule_set.tree
    evaluation = evaluation or stored_evaluation(tree)
    if len(rule_set.shown) > MOST_RULES:
        kept = {r.number for r in sorted(rule_set.shown, key=lambda r: -r.rows)[:MOST_RULES]}
        rule_set = rule_set.showing(tuple(r for r in rule_set.shown if r.number in kept))
    lists = ValueLists()
    wording = Wording(tree, lists)
    if gains := rule_set.gains:
        rules = segment_blocks(rule_set, gains, wording) + tenth_blocks(gains)
    else:
        rules = rule_blocks(rule_set, wording)
    ways = fallback_blocks(rule_set)
    overview, *parts = _pictures(rule_set, wording, paper, stage(progress, 0, 0.5))
    quality = quality_blocks(rule_set, evaluation, wording)
    progress(0.6)
    blocks = summary_blocks(rule_set, evaluation, wording)
    blocks += importance_blocks(tree) + data_blocks(tree)
    if len(rule_set.shown) <= FEW_RULES:
        blocks += [overview, *rules, *ways, *quality]
    else:
        # Many pages of rules would bury what follows them.
        blocks += [Contents(_("Contents")), overview, *quality, *rules, *ways]
    blocks += parts + list_blocks(lists)
    return render_pdf(tree.title or title or _title(tree), blocks, data_name, paper)


def _title(tree: Tree) -> str:
    words = {"target": tree.target.name, "label": tree.target.outcome}
    if tree.target.outcome:
        return _("Where %(target)s is likely to be %(label)s") % words
    return _("Rules that predict %(target)s") % words


def _merged(tree: Tree) -> Tree:
    """One card a rule: a branch for every value would fill pages with leaves that say the same."""
    return merge_leaves(tree, tree.root.id) if can_merge_leaves(tree, tree.root.id) else tree


def _pictures(rule_set: RuleSet, wording: Wording, paper: Paper, progress: Progress) -> list[Block]:
    tree = (
        _merged(rule_set.tree) if len(rule_set.tree.leaves) > MERGED_FROM_LEAVES else rule_set.tree
    )
    numbers = rule_numbers(tree) if rule_set.kind == "tree" else {}
    caption = _("Rule %(number)s")
    captions = {leaf: caption % {"number": number} for leaf, number in numbers.items()}
    first, *rest = tree_blocks(tree, captions, wording, paper, progress)
    overview = Together([Heading(_("The tree")), *_key(tree), first])
    return [overview, Heading(_("The tree in parts")), *rest] if rest else [overview]


def _key(tree: Tree) -> list[Block]:
    if scale := RateScale.of(tree):
        title = f"{scale.title}. {_('× is lift: times the overall rate')}."
        steps = [Swatch(step.label, step.on_paper) for step in scale.steps]
        return [Paragraph(title, "note"), Legend(steps)]
    return [Legend([Swatch(label, class_colour(i)) for i, label in enumerate(tree.classes[:40])])]
