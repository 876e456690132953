"""The report's first page: its key figures, what was found and the main rules."""

from treeweb.engine.exports.pdf.blocks import (
    Block,
    Bullets,
    Heading,
    KeyFigures,
    Paragraph,
)
from treeweb.engine.i18n import format_number, format_percent, ngettext
from treeweb.engine.i18n import gettext as _
from treeweb.engine.rules.gains import Gains
from treeweb.engine.rules.rule import Rule, RuleSet
from treeweb.engine.rules.summary import (
    comparison_sentence,
    doubt_sentences,
    partial_sentence,
)
from treeweb.engine.rules.wording import Wording, brief
from treeweb.engine.trees.quality import wording as quality_wording
from treeweb.engine.trees.quality.evaluation import Evaluation, never_predicted
from treeweb.engine.trees.quality.ranking import TOP_SHARE, class_of_interest, outcome_ranking
from treeweb.engine.trees.tree import Tree

MAIN_RULES = 4


def summary_blocks(rule_set: RuleSet, evaluation: Evaluation, wording: Wording) -> list[Block]:
    tree, gains = rule_set.tree, rule_set.gains
    if gains:
        figures, paragraphs = _finding_figures(gains, evaluation), _finding_words(gains, evaluation)
    else:
        figures, paragraphs = _class_figures(rule_set, evaluation), _class_words(tree, evaluation)
    figures.append((format_number(tree.root.rows + tree.root.aside_rows), _("rows of data")))
    blocks: list[Block] = [KeyFigures(figures), Heading(_("Summary"))]
    blocks += [Paragraph(partial_sentence(rule_set), "notice")] if rule_set.is_partial else []
    blocks += [Paragraph(" ".join(filter(None, part))) for part in paragraphs]
    blocks += [Paragraph(sentence, "notice") for sentence in doubt_sentences(tree)]
    if rule_set.kind == "short":
        # A rule of an ordered list means nothing without those before it, so none is quoted.
        return [*blocks, Paragraph(comparison_sentence(rule_set), "notice")]
    if main := _highest_rates(rule_set) if gains else _main_rules(rule_set):
        items = [_quoted(rule_set, rule, wording) for rule in main]
        title = _("The highest rates") if gains else _("The main rules")
        blocks += [Heading(title, 2), Bullets(items)]
    return blocks


def _finding_figures(gains: Gains, evaluation: Evaluation) -> list[tuple[str, str]]:
    tree, target = gains.tree, gains.target
    words = {"label": brief(target.outcome), "top": format_percent(TOP_SHARE, 0)}
    figures = [
        (format_percent(target.rate(target.whole)), _("of the rows are “%(label)s”") % words),
        (format_number(len(tree.leaves)), ngettext("segment", "segments", len(tree.leaves))),
    ]
    if tree.used_columns and (ranking := outcome_ranking(tree, evaluation)):
        caption = _("of “%(label)s” in the top %(top)s, when tested")
        if not evaluation.is_test:
            caption = _("of “%(label)s” in the top %(top)s of the training rows")
        figures.insert(0, (format_percent(ranking.gain_at(), 0), caption % words))
    return figures


def _finding_words(gains: Gains, evaluation: Evaluation) -> list[list[str]]:
    ranking = outcome_ranking(gains.tree, evaluation)
    words = {"target": gains.target.name, "label": gains.target.outcome}
    return [
        [
            _("These segments tell how likely “%(target)s” is to be “%(label)s”.") % words,
            quality_wording.gains_sentence(evaluation, ranking) if ranking else "",
        ],
        [quality_wording.source_sentence(evaluation), gains.held_sentence],
    ]


def _highest_rates(rule_set: RuleSet) -> list[Rule]:
    shown = {rule.number for rule in rule_set.shown}
    return [rule for rule in rule_set.in_order if rule.rows and rule.number in shown][:MAIN_RULES]


def _quoted(rule_set: RuleSet, rule: Rule, wording: Wording) -> str:
    template = _("Rule %(number)s: %(sentence)s (%(evidence)s).")
    words = {"number": rule.number, "sentence": rule_set.sentence(rule, wording)}
    if not (standing := rule_set.standing(rule)):
        return template % (words | {"evidence": rule_set.tree.target.evidence(rule)})
    rows = ngettext("%(rows)s row", "%(rows)s rows", rule.rows) % {"rows": format_number(rule.rows)}
    return f"{template % (words | {'evidence': rows})} {standing.verdict_sentence}".rstrip()


def _class_figures(rule_set: RuleSet, evaluation: Evaluation) -> list[tuple[str, str]]:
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
    shares = [(format_percent(share), caption) for share, caption in results]
    return [(format_number(count), rules), *shares]


def _class_words(tree: Tree, evaluation: Evaluation) -> list[list[str]]:
    seeks = len(tree.classes) == 2 or tree.settings.is_weighted
    sought = quality_wording.sought_sentence(evaluation) if seeks else ""
    rare = quality_wording.rare_class_sentence(tree, evaluation)
    finding = [
        _("These rules predict “%(target)s”.") % {"target": tree.target.name},
        sought,
        rare if never_predicted(tree) or not sought else "",
    ]
    testing = [
        quality_wording.source_sentence(evaluation),
        quality_wording.accuracy_sentence(evaluation),
        quality_wording.weighting_sentence(tree, evaluation),
    ]
    return [finding, testing]


def _main_rules(rule_set: RuleSet) -> list[Rule]:
    """The rules that get most rows right, taking the classes in turn, the rarest first."""
    turns: dict[int, int] = {}
    ranked, target = [], rule_set.tree.target
    for rule in sorted(rule_set.shown, key=lambda rule: -target.hits(rule.train, rule.label)):
        turns[rule.label] = turns.get(rule.label, 0) + 1
        ranked.append((turns[rule.label], rule))
    ranked.sort(key=lambda pair: (pair[0], target.hits(target.whole, pair[1].label)))
    return [rule for _turn, rule in ranked if rule.rows][:MAIN_RULES]
