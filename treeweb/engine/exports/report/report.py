"""The report as a whole, and its summary."""

from treeweb.engine.exports.palette import class_colour
from treeweb.engine.exports.pdf.blocks import (
    Block,
    Bullets,
    Contents,
    Heading,
    KeyFigures,
    Legend,
    Paragraph,
    Swatch,
    Together,
)
from treeweb.engine.exports.pdf.render import Paper, render_pdf
from treeweb.engine.exports.report.appendices import fallback_blocks, list_blocks
from treeweb.engine.exports.report.data import data_blocks
from treeweb.engine.exports.report.quality import importance_blocks, quality_blocks
from treeweb.engine.exports.report.rule_table import rule_blocks
from treeweb.engine.exports.report.tree_parts import tree_blocks
from treeweb.engine.i18n import format_number, format_percent, ngettext
from treeweb.engine.i18n import gettext as _
from treeweb.engine.progress import Progress, no_progress, stage
from treeweb.engine.rules.extraction import rule_numbers
from treeweb.engine.rules.rule import Rule, RuleSet
from treeweb.engine.rules.summary import (
    comparison_sentence,
    doubt_sentences,
    partial_sentence,
)
from treeweb.engine.rules.value_lists import ValueLists
from treeweb.engine.rules.wording import Wording, brief
from treeweb.engine.trees.quality import wording as quality_wording
from treeweb.engine.trees.quality.evaluation import Evaluation, never_predicted, stored_evaluation
from treeweb.engine.trees.quality.ranking import class_of_interest
from treeweb.engine.trees.tree import Tree
lazy from treeweb.engine.trees.editing.merging import can_merge_leaves, merge_leaves

MOST_RULES = 5_000
FEW_RULES = 30
MAIN_RULES = 4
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
    rules, ways = rule_blocks(rule_set, wording), fallback_blocks(rule_set)
    overview, *parts = _pictures(rule_set, wording, paper, stage(progress, 0, 0.5))
    quality = quality_blocks(rule_set, evaluation, wording)
    progress(0.6)
    blocks = _summary(rule_set, evaluation, wording) + importance_blocks(tree) + data_blocks(tree)
    if len(rule_set.shown) <= FEW_RULES:
        blocks += [overview, *rules, *ways, *quality]
    else:
        # Many pages of rules would bury what follows them.
        blocks += [Contents(_("Contents")), overview, *quality, *rules, *ways]
    blocks += parts + list_blocks(lists)
    title = title or _("Rules that predict %(target)s") % {"target": tree.target.name}
    return render_pdf(title, blocks, data_name, paper)


def _key_figures(rule_set: RuleSet, evaluation: Evaluation) -> KeyFigures:
    tree, count = rule_set.tree, len(rule_set.rules)
    rules = ngettext("rule", "rules", count)
    accuracy = _("right when tested") if evaluation.is_test else _("fit on the training rows")
    if rule_set.kind == "short":
        rules = ngettext("rule in the shortened list", "rules in the shortened list", count)
        accuracy = (
            _("right when the tree was tested") if evaluation.is_test else _("fit of the tree")
        )
    guessing = _("by always guessing “%(label)s”") % {"label": brief(evaluation.baseline_class)}
    results = [(evaluation.accuracy, accuracy), (evaluation.baseline, guessing)]
    sought = evaluation.class_scores[class_of_interest(evaluation)]
    if tree.settings.is_weighted and evaluation.beats_balanced_baseline and sought.predicted:
        # Such a tree is not after accuracy.
        label = {"label": brief(sought.label)}
        results = [
            (sought.hits / sought.rows, _("of “%(label)s” rows found by the tree") % label),
            (sought.predicted / evaluation.rows, _("of all rows picked to find them")),
        ]
    return KeyFigures(
        [
            (format_number(count), rules),
            *((format_percent(share), caption) for share, caption in results),
            (format_number(tree.root.rows + tree.root.aside_rows), _("rows of data")),
        ]
    )


def _summary(rule_set: RuleSet, evaluation: Evaluation, wording: Wording) -> list[Block]:
    tree = rule_set.tree
    seeks = len(tree.classes) == 2 or tree.settings.is_weighted
    sought = quality_wording.sought_sentence(evaluation) if seeks else ""
    rare = quality_wording.rare_class_sentence(tree, evaluation)
    finding = (
        _("These rules predict “%(target)s”.") % {"target": tree.target.name},
        sought,
        rare if never_predicted(tree) or not sought else "",
    )
    testing = (
        quality_wording.source_sentence(evaluation),
        quality_wording.accuracy_sentence(evaluation),
        quality_wording.weighting_sentence(tree, evaluation),
    )
    blocks: list[Block] = [_key_figures(rule_set, evaluation), Heading(_("Summary"))]
    blocks += [Paragraph(partial_sentence(rule_set), "notice")] if rule_set.is_partial else []
    blocks += [Paragraph(" ".join(filter(None, part))) for part in (finding, testing)]
    blocks += [Paragraph(sentence, "notice") for sentence in doubt_sentences(tree)]
    if rule_set.kind == "short":
        # A rule of an ordered list means nothing without those before it, so none is quoted.
        return [*blocks, Paragraph(comparison_sentence(rule_set), "notice")]
    if main := _main_rules(rule_set):
        items = [
            _("Rule %(number)s: %(sentence)s (%(evidence)s).")
            % {
                "number": r.number,
                "sentence": rule_set.sentence(r, wording),
                "evidence": tree.target.evidence(r),
            }
            for r in main
        ]
        blocks += [Heading(_("The main rules"), 2), Bullets(items)]
    return blocks


def _main_rules(rule_set: RuleSet) -> list[Rule]:
    """The rules that get most rows right, taking the classes in turn, the rarest first."""
    turns: dict[int, int] = {}
    ranked, target = [], rule_set.tree.target
    for rule in sorted(rule_set.shown, key=lambda rule: -target.hits(rule.train, rule.label)):
        turns[rule.label] = turns.get(rule.label, 0) + 1
        ranked.append((turns[rule.label], rule))
    ranked.sort(key=lambda pair: (pair[0], target.hits(target.whole, pair[1].label)))
    return [rule for _turn, rule in ranked if rule.rows][:MAIN_RULES]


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
    key = Legend([Swatch(label, class_colour(i)) for i, label in enumerate(tree.classes[:40])])
    overview = Together([Heading(_("The tree")), key, first])
    return [overview, Heading(_("The tree in parts")), *rest] if rest else [overview]
