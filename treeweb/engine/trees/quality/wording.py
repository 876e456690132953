"""A tree's quality in plain words, for page and report. Each claim is backed by a test."""

from treeweb.engine.i18n import format_number, format_percent, format_weight, message, ngettext
from treeweb.engine.i18n import gettext as _
from treeweb.engine.tables.values import listed
from treeweb.engine.trees.quality import number_wording
from treeweb.engine.trees.quality.evaluation import (
    AnyEvaluation,
    Evaluation,
    column_importance,
    never_predicted,
)
from treeweb.engine.trees.quality.number_evaluation import NumberEvaluation
from treeweb.engine.trees.quality.ranking import (
    TOP_SHARE,
    GainsCurve,
    Ranking,
    class_of_interest,
    outcome_ranking,
)
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.tree import Tree

NAMES_SHOWN = 5
# Of the rows that a class would have if all were equally common.
RARE = 2 / 3


def choice_words(settings: Settings) -> list[str]:
    """How the costs and the size were set: "balanced", "at most 10 rules"."""
    words = []
    if settings.is_weighted:
        words.append(_("balanced") if settings.class_weight == "balanced" else _("with costs"))
    if rules := settings.max_rules:
        template = ngettext("at most %(rules)s rule", "at most %(rules)s rules", rules)
        words.append(template % {"rules": format_number(rules)})
    return words


def source_sentence(evaluation: AnyEvaluation) -> str:
    rows = evaluation.real_rows
    sentences = {
        "training": message(
            "Measured on the rows that the tree learned from (%(rows)s). That is no test: "
            "expect it to do worse on new rows.",
            rows=rows,
        ),
        "set-aside": message(
            "Tested on the set-aside rows (%(rows)s), which training never saw.", rows=rows
        ),
        "cross-validation": message(
            "Tested by cross-validation: each of the %(rows)s rows was predicted by a tree "
            "trained the same way without that row.",
            rows=rows,
        ),
        "file": message("Tested on the rows of a second file (%(rows)s).", rows=rows),
    }
    said = [str(sentences[evaluation.source]), weights_sentence(evaluation)]
    is_counts = evaluation.weighting and evaluation.weighting.kind == "frequency"
    if is_counts and not evaluation.chosen_by and not evaluation.group:
        # Cases are dealt out, so training did see these rows, with their other cases.
        by_case = {
            "set-aside": _("Tested on the set-aside cases (%(cases)s), which training never saw."),
            "cross-validation": _(
                "Tested by cross-validation: each of the %(cases)s cases was predicted by a tree "
                "trained the same way without that case."
            ),
        }
        if evaluation.source in by_case:
            return by_case[evaluation.source] % {"cases": format_number(evaluation.rows)}
    if evaluation.chosen_by and evaluation.source == "set-aside":
        chosen = _("They were chosen by “%(name)s”, not at random.")
        said.insert(1, chosen % {"name": evaluation.chosen_by})
    elif evaluation.group and evaluation.source in ("set-aside", "cross-validation"):
        grouping = _(
            "Rows with the same “%(name)s” were kept together: each “%(name)s” was either "
            "learned from or tested on, never both."
        )
        said.append(grouping % {"name": evaluation.group})
    return " ".join(filter(None, said))


def weights_sentence(evaluation: AnyEvaluation) -> str:
    """Empty without weights."""
    if not evaluation.weighting:
        return ""
    templates = {
        "frequency": _("These rows stand for %(cases)s cases, which all figures count."),
        "sampling": _("The figures are weighted, and as sure as those of %(effective)s rows."),
        "true-rate": _("The figures are corrected to the true rate."),
    }
    return templates[evaluation.weighting.kind] % {
        "cases": format_number(evaluation.rows),
        "effective": format_number(evaluation.effective_rows),
    }


def accuracy_sentence(evaluation: Evaluation) -> str:
    low, high = map(format_percent, evaluation.interval)
    values = {
        "accuracy": format_percent(evaluation.accuracy),
        "low": low,
        "high": high,
        "label": evaluation.baseline_class,
        "baseline": format_percent(evaluation.baseline),
    }
    if not evaluation.is_test:
        template = _(
            "The tree fits %(accuracy)s of its training rows. Always guessing “%(label)s” fits "
            "%(baseline)s."
        )
    elif evaluation.beats_baseline:
        template = _(
            "The tree is right for %(accuracy)s of the rows; on more rows like these, expect "
            "%(low)s to %(high)s. That is better than always guessing “%(label)s” (%(baseline)s)."
        )
    elif evaluation.interval[1] < evaluation.baseline:
        template = _(
            "The tree is right for %(accuracy)s of the rows; on more rows like these, expect "
            "%(low)s to %(high)s. Always guessing “%(label)s” is right more often (%(baseline)s)."
        )
    else:
        template = _(
            "The tree is right for %(accuracy)s of the rows; on more rows like these, expect "
            "%(low)s to %(high)s. These rows do not show that it beats always guessing "
            "“%(label)s” (%(baseline)s)."
        )
    return template % values


def weighting_sentence(tree: Tree, evaluation: Evaluation) -> str:
    """The figure that a tree with costs or class weights aims at; empty for other trees."""
    if tree.settings.costs:
        cost, guessing = (format_number(c, 3) for c in evaluation.mean_costs(tree.settings.costs))
        return _(
            "This tree aims at cheap mistakes, not at few. Its mistakes cost %(cost)s a row "
            "here; those of the cheapest single guess cost %(guessing)s."
        ) % {"cost": cost, "guessing": guessing}
    if not tree.settings.class_weight:
        return ""
    if evaluation.beats_balanced_baseline or not evaluation.is_test:
        template = _(
            "This tree gives up some accuracy to find rare classes. It finds %(found)s of a class "
            "on average, where guessing finds %(guessing)s."
        )
    else:
        template = _(
            "This tree gives up some accuracy to find rare classes. It finds %(found)s of a class "
            "on average; these rows do not show that it beats guessing (%(guessing)s)."
        )
    return template % {
        "found": format_percent(evaluation.balanced_accuracy),
        "guessing": format_percent(evaluation.balanced_baseline),
    }


def sought_sentence(evaluation: Evaluation) -> str:
    """How well the tree finds the rarest class; empty if it does no better than chance."""
    sought = evaluation.class_scores[class_of_interest(evaluation)]
    by_chance = evaluation.is_test and not evaluation.beats_balanced_baseline
    if by_chance or not 0 < sought.predicted < evaluation.rows:
        return ""
    return _(
        "The tree says “%(label)s” for %(picked)s of the rows, and these hold %(recall)s of all "
        "real “%(label)s” rows. Among them “%(label)s” makes up %(precision)s, against %(share)s "
        "overall."
    ) % {
        "label": sought.label,
        "picked": format_percent(sought.predicted / evaluation.rows),
        "recall": format_percent(sought.hits / sought.rows),
        "precision": format_percent(sought.hits / sought.predicted),
        "share": format_percent(sought.rows / evaluation.rows),
    }


def verdict(tree: Tree, evaluation: AnyEvaluation) -> str:
    """How near a number comes, how well an outcome is found, or else the accuracy and what else
    the tree aims at."""
    if isinstance(evaluation, NumberEvaluation):
        said = (
            number_wording.error_sentence(evaluation),
            number_wording.r2_sentence(evaluation),
            number_wording.bias_sentence(evaluation),
        )
        return " ".join(filter(None, said))
    if ranking := outcome_ranking(tree, evaluation):
        return f"{gains_sentence(evaluation, ranking)} {auc_sentence(evaluation, ranking)}"
    sentences = [accuracy_sentence(evaluation)]
    if tree.settings.is_weighted:
        sentences += [weighting_sentence(tree, evaluation), sought_sentence(evaluation)]
    return " ".join(filter(None, sentences))


def confusion_sentence(evaluation: Evaluation) -> str:
    mistakes = evaluation.confusion.copy()
    mistakes.flat[:: len(mistakes) + 1] = 0
    if not mistakes.any():
        return _("The tree made no mistake on these rows.")
    actual, predicted = divmod(int(mistakes.argmax()), len(mistakes))
    return _(
        "The commonest mistake is to predict “%(predicted)s” for a row that is really "
        "“%(actual)s”: %(rows)s of the %(mistakes)s made."
    ) % {
        "actual": evaluation.class_captions[actual],
        "predicted": evaluation.class_captions[predicted],
        "rows": format_weight(mistakes.max()),
        "mistakes": format_weight(mistakes.sum()),
    }


def class_sentence(evaluation: Evaluation) -> str:
    present = [score for score in evaluation.class_scores if score.rows]
    hardest = min(present, key=lambda score: score.hits / score.rows)
    if hardest.hits == hardest.rows:
        return _("The tree found every row of every class.")
    if hardest.precision is None:
        return _("The tree found none of the “%(label)s” rows.") % {"label": hardest.label}
    return _(
        "“%(label)s” is the hardest class: the tree finds %(recall)s of its rows, and is right "
        "%(precision)s of the times that it says so."
    ) % {
        "label": hardest.label,
        "recall": format_percent(hardest.hits / hardest.rows),
        "precision": format_percent(hardest.precision),
    }


def roc_sentence(evaluation: Evaluation, ranking: Ranking) -> str:
    if not evaluation.is_test:
        template = _(
            "Among its training rows, the tree rates a “%(label)s” row above another row "
            "%(auc)s of the time; a coin would reach 50%%."
        )
    elif ranking.beats_chance:
        template = _(
            "Given one “%(label)s” row and one other, the tree rates the right one as likelier "
            "%(auc)s of the time; a coin would reach 50%%."
        )
    else:
        template = _(
            "These rows do not show that the tree tells “%(label)s” from the rest better than a "
            "coin (%(auc)s against 50%%)."
        )
    return template % {"label": ranking.label, "auc": format_percent(ranking.auc)}


def auc_sentence(evaluation: Evaluation, ranking: Ranking) -> str:
    name = _("Its AUC is %(auc)s.") % {"auc": format_number(ranking.auc, 3)}
    return f"{name} {roc_sentence(evaluation, ranking)}"


def promise_sentence(evaluation: Evaluation, ranking: Ranking) -> str:
    if not evaluation.is_test:
        return _("The rates were counted on these rows, so only other rows can show if they hold.")
    promised, observed = ranking.rates_at(TOP_SHARE)
    return _(
        "For the likeliest %(top)s, training promised a rate of %(promised)s, and these rows show "
        "%(observed)s."
    ) % {
        "top": format_percent(TOP_SHARE, 0),
        "promised": format_percent(promised),
        "observed": format_percent(observed),
    }


def top_phrase(ranking: GainsCurve) -> str:
    """Empty for a number that has no total."""
    if not ranking.has_total:
        return ""
    return _("the top %(top)s hold %(found)s of “%(label)s”") % {
        "top": format_percent(TOP_SHARE, 0),
        "found": format_percent(ranking.gain_at(TOP_SHARE), 0),
        "label": ranking.label,
    }


def gains_sentence(evaluation: Evaluation, ranking: Ranking) -> str:
    if evaluation.is_test and not ranking.beats_chance:
        return _("These rows do not show that picking by the tree beats picking at random.")
    return _(
        "The %(top)s of these rows that the tree rates likeliest hold %(found)s of all “%(label)s” "
        "rows."
    ) % {
        "top": format_percent(TOP_SHARE, 0),
        "found": format_percent(ranking.gain_at(TOP_SHARE)),
        "label": ranking.label,
    }


def lift_sentence(evaluation: Evaluation, ranking: Ranking) -> str:
    if evaluation.is_test and not ranking.beats_chance:
        return _("A lift of 1 is what picking at random gives; these rows show no more.")
    return _(
        "In the likeliest %(top)s of these rows, “%(label)s” is %(lift)s times as common as in all."
    ) % {
        "top": format_percent(TOP_SHARE, 0),
        "label": ranking.label,
        "lift": format_number(ranking.gain_at(TOP_SHARE) / TOP_SHARE, 1),
    }


def importance_sentence(tree: Tree) -> str:
    importance = column_importance(tree)
    if not importance:
        return _("The tree has no split, so it uses no column.")
    column, share = next(iter(importance.items()))
    return _(
        "The tree leans most on “%(column)s”, which does %(share)s of its sorting of the training "
        "rows. That says what the tree uses, not what causes the outcome."
    ) % {"column": column, "share": format_percent(share, 0)}


def rare_class_sentence(tree: Tree, evaluation: AnyEvaluation) -> str:
    """Empty unless a class has no rule, or a rare one is missed more often than it is found.

    A tree of rates finds its outcome without predicting it.
    """
    if tree.target.outcome or isinstance(evaluation, NumberEvaluation):
        return ""
    missed = never_predicted(tree)
    if not missed:
        rare = evaluation.class_scores[class_of_interest(evaluation)]
        is_rare = rare.rows < RARE * evaluation.rows / len(evaluation.classes)
        if not is_rare or rare.hits >= rare.rows / 2 or rare.index >= len(tree.classes):
            return ""
        return _("“%(label)s” is rare, and this tree finds only %(recall)s of its rows.") % {
            "label": rare.label,
            "recall": format_percent(rare.hits / rare.rows, 0),
        }
    return _("This tree never predicts %(names)s (%(share)s of the training rows).") % {
        "names": listed([f"“{label}”" for label in missed], NAMES_SHOWN),
        "share": format_percent(sum(missed.values())),
    }
