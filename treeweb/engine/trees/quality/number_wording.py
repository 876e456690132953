"""The quality of a tree for a number, in plain words. Each claim is backed by a test."""

from treeweb.engine.i18n import format_number, format_percent
from treeweb.engine.i18n import gettext as _
from treeweb.engine.trees.quality.number_evaluation import NumberEvaluation
from treeweb.engine.trees.quality.ranking import TOP_SHARE, GainsCurve


def error_sentence(evaluation: NumberEvaluation) -> str:
    if not evaluation.is_test:
        template = _(
            "On its training rows the tree is typically off by %(error)s. Always guessing the "
            "mean (%(mean)s) is off by %(baseline)s."
        )
    elif evaluation.beats_baseline:
        template = _(
            "The tree is typically off by %(error)s. That is better than always guessing the "
            "mean (%(mean)s), which is off by %(baseline)s."
        )
    elif evaluation.trails_baseline:
        template = _(
            "The tree is typically off by %(error)s. These rows’ own mean (%(mean)s), which "
            "training could not know, comes nearer: it is off by %(baseline)s."
        )
    else:
        template = _(
            "The tree is typically off by %(error)s. These rows do not show that it beats always "
            "guessing the mean (%(mean)s), which is off by %(baseline)s."
        )
    return template % {
        "error": evaluation.distance_text(evaluation.typical_error),
        "mean": evaluation.text(evaluation.mean),
        "baseline": evaluation.distance_text(evaluation.baseline_error),
    }


def r2_sentence(evaluation: NumberEvaluation) -> str:
    """Empty where all values are equal."""
    if (r2 := evaluation.r2) is None:
        return ""
    if r2 > 0:
        template = _("It explains %(share)s of how “%(name)s” varies (R² = %(r2)s).")
    else:
        template = _("It explains none of how “%(name)s” varies (R² = %(r2)s).")
    values = {"share": format_percent(r2), "name": evaluation.name, "r2": format_number(r2, 3)}
    return template % values


def bias_sentence(evaluation: NumberEvaluation) -> str:
    """Empty unless the predictions miss to one side, as they do after prices have risen."""
    if not evaluation.is_biased:
        return ""
    if evaluation.bias > 0:
        template = _("On average its predictions are %(bias)s too high for these rows.")
    else:
        template = _("On average its predictions are %(bias)s too low for these rows.")
    return template % {"bias": evaluation.distance_text(abs(evaluation.bias))}


def spread_sentence(evaluation: NumberEvaluation, curve: GainsCurve) -> str:
    """What picking the rows with the highest predictions yields."""
    if curve.has_total:
        template = _(
            "The %(top)s of these rows with the highest predictions hold %(found)s of the total "
            "of “%(name)s”."
        )
    else:
        template = _(
            "In the %(top)s of these rows with the highest predictions, “%(name)s” averages "
            "%(top_mean)s, against %(mean)s in all."
        )
    return template % {
        "top": format_percent(TOP_SHARE, 0),
        "found": format_percent(curve.gain_at()) if curve.has_total else "",
        "name": curve.label,
        "top_mean": evaluation.text(curve.rates_at()[1]),
        "mean": evaluation.text(evaluation.mean),
    }


def promise_sentence(evaluation: NumberEvaluation, curve: GainsCurve) -> str:
    if not evaluation.is_test:
        return _("The means were counted on these rows, so only other rows can show if they hold.")
    promised, observed = map(evaluation.text, curve.rates_at())
    return _(
        "For the highest %(top)s, the tree predicted %(promised)s on average, and these rows show "
        "%(observed)s."
    ) % {"top": format_percent(TOP_SHARE, 0), "promised": promised, "observed": observed}
