"""The first page for a tree that names the class."""

from treeweb.engine.exports.palette import ACCENT, class_colour
from treeweb.engine.exports.pdf.blocks import Cell, Clauses, Grid, Headline, KeyFigures, Swatch
from treeweb.engine.exports.report import cells
from treeweb.engine.exports.report.amounts import amount_cell, amount_heading
from treeweb.engine.exports.report.finding.page import MOST_BARS, MOST_LINES, FirstPage, trust
from treeweb.engine.exports.report.plots import QUIET, Bar, Bars
from treeweb.engine.i18n import format_number, format_percent, ngettext, pgettext
from treeweb.engine.i18n import gettext as _
from treeweb.engine.rules.extraction import rule_count
from treeweb.engine.rules.rule import Rule, RuleSet
from treeweb.engine.rules.summary import comparison_sentence, size_title
from treeweb.engine.rules.wording import Wording, brief
from treeweb.engine.trees.quality import wording as words
from treeweb.engine.trees.quality.evaluation import Evaluation, column_importance, never_predicted
from treeweb.engine.trees.quality.ranking import class_of_interest
from treeweb.engine.trees.tree import Tree

_COLUMNS_NAMED = 3


def class_page(rule_set: RuleSet, evaluation: Evaluation, wording: Wording) -> FirstPage:
    tree = rule_set.tree
    # Of two classes, or with costs or class weights, finding one matters more than accuracy.
    seeks = _is_after_one_class(tree) and evaluation.beats_balanced_baseline
    holds = seeks or evaluation.beats_baseline
    grounds = (words.accuracy_sentence(evaluation), words.weighting_sentence(tree, evaluation))
    main = _main_rules(rule_set)[: MOST_LINES + 1]
    return FirstPage(
        Headline(_headline(tree, evaluation, seeks), _lead(tree, evaluation)),
        _figures(rule_set, evaluation, seeks),
        _recall_plot(evaluation) if evaluation.is_test else _importance_plot(tree),
        trust(tree, evaluation, holds, *grounds),
        _("The main rules") if rule_set.kind == "tree" else _("The shortened list begins"),
        [_table(rule_set, main[:lines], wording) for lines in range(len(main), 0, -1)],
    )


def _is_after_one_class(tree: Tree) -> bool:
    return len(tree.classes) == 2 or tree.settings.is_weighted


def _headline(tree: Tree, evaluation: Evaluation, seeks: bool) -> str:
    count = rule_count(tree)
    sought = evaluation.class_scores[class_of_interest(evaluation)]
    if not evaluation.is_test:
        template = ngettext(
            "%(count)s rule gets “%(target)s” right for %(accuracy)s of the known rows",
            "%(count)s rules get “%(target)s” right for %(accuracy)s of the known rows",
            count,
        )
    elif seeks and sought.predicted:
        template = _(
            "%(share)s of the rows hold %(found)s of the cases where %(target)s is “%(label)s”"
        )
    elif evaluation.beats_baseline:
        template = _(
            "The rules get “%(target)s” right for %(accuracy)s of new rows, against "
            "%(baseline)s by guessing"
        )
    else:
        template = _("The rules are not shown to predict %(target)s better than guessing")
    return template % {
        "count": format_number(count),
        "target": brief(tree.target.caption, 60),
        "label": brief(sought.label),
        "accuracy": format_percent(evaluation.accuracy, 0),
        "baseline": format_percent(evaluation.baseline, 0),
        "share": format_percent(sought.predicted / evaluation.rows, 0),
        "found": format_percent(sought.hits / sought.rows, 0),
    }


def _lead(tree: Tree, evaluation: Evaluation) -> str:
    names = ", ".join(f"“{brief(name)}”" for name in list(column_importance(tree))[:_COLUMNS_NAMED])
    sought = words.sought_sentence(evaluation) if _is_after_one_class(tree) else ""
    rare = words.rare_class_sentence(tree, evaluation)
    sentences = [
        _("What decides most: %(names)s.") % {"names": names},
        sought,
        rare if never_predicted(tree) or not sought else "",
    ]
    return " ".join(filter(None, sentences))


def _figures(rule_set: RuleSet, evaluation: Evaluation, seeks: bool) -> KeyFigures:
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
    if seeks and sought.predicted:
        label = {"label": brief(sought.label)}
        results = [
            (sought.hits / sought.rows, _("of “%(label)s” rows found by the tree") % label),
            (sought.predicted / evaluation.rows, _("of all rows picked to find them")),
        ]
    shares = [(format_percent(share), caption) for share, caption in results]
    rows = (format_number(tree.root.rows + tree.root.aside_rows), _("rows of data"))
    return KeyFigures([*shares, (format_number(count), rules), rows])


def _importance_plot(tree: Tree) -> Bars:
    shares = list(column_importance(tree).items())[:MOST_BARS]
    return Bars(_("Columns that matter"), [Bar(name, cells.percent(n)) for name, n in shares])


def _recall_plot(evaluation: Evaluation) -> Bars:
    scores = sorted((s for s in evaluation.class_scores if s.rows), key=lambda s: -s.hits / s.rows)
    bars = [Bar(score.label, cells.percent(score.recall), ACCENT) for score in scores]
    if len(bars) <= MOST_BARS:
        return Bars(_("How much of each class is found"), bars)
    hardest = [bar._replace(colour=QUIET) for bar in bars[-MOST_BARS // 2 :]]
    return Bars(_("The classes found most and least often"), bars[: MOST_BARS // 2] + hardest)


def _main_rules(rule_set: RuleSet) -> list[Rule]:
    """The rules that get most rows right: the sought class's, then the other classes' in turn.

    A rule of an ordered list means nothing without those before it, so a list keeps its order.
    """
    if rule_set.kind == "short":
        return list(rule_set.rules)
    turns: dict[int, int] = {}
    ranked, target = [], rule_set.tree.class_target
    for rule in sorted(rule_set.rules, key=lambda rule: -target.hits(rule.train, rule.label)):
        turns[rule.label] = turns.get(rule.label, 0) + 1
        ranked.append((turns[rule.label], rule))
    ranked.sort(key=lambda pair: (pair[1].label != target.sought, pair[0]))
    return [rule for _turn, rule in ranked if rule.rows]


def _table(rule_set: RuleSet, rules: list[Rule], wording: Wording) -> Grid:
    tree = rule_set.tree
    header: list[Cell] = [
        "#",
        _("If"),
        brief(tree.target.caption),
        pgettext("size of a segment", "Share"),
        size_title(tree.target),
        _("Right"),
    ]
    header += [_("Tested")] * rule_set.has_aside
    header += [amount_heading(tree, column) for column in tree.settings.amount_columns[:1]]
    rows = []
    for rule in rules:
        figures = rule_set.figures(rule)
        row: list[Cell] = [
            str(rule.number),
            Clauses(
                wording.conditions(rule.conditions) or [_("Otherwise")], wording.joint, rule.name
            ),
            Swatch(tree.target.prediction_text(rule), class_colour(rule.label)),
            cells.percent(figures.share),
            cells.count(tree.target.size(rule)),
            cells.percent(figures.confidence),
        ]
        row += [cells.percent(rule_set.aside_figures(rule).confidence)] * rule_set.has_aside
        rows.append(row + [amount_cell(tree, amount) for amount in tree.target.amounts(rule)[:1]])
    notes = [
        _("Counted on the training data: %(size)s.") % {"size": tree.target.size_text(tree.root)}
    ]
    notes += [_("“Tested” is the same figure on the set-aside rows.")] * rule_set.has_aside
    notes += [comparison_sentence(rule_set)] if rule_set.kind == "short" else []
    widths = cells.column_widths(header, rows)
    return Grid(header, rows, "rll".ljust(len(header), "r"), widths, " ".join(notes))
