"""A change in the reader's words."""

from treeweb.engine.i18n import format_number, format_percent, ngettext, pgettext
from treeweb.engine.i18n import gettext as _
from treeweb.engine.rules.change import SHIFTED, SHIFTED_MUCH, Change, Part, SegmentChange
from treeweb.engine.rules.wording import Wording, brief, one_line
from treeweb.engine.trees.target import Target

LONGEST_PREMISE = 160
# Mix or within "mostly" explains a change when it is this share of the two together.
_MOST = 2 / 3


def subject(target: Target) -> str:
    """As in "Rate of “Yes”" or "Mean price"."""
    if target.outcome:
        return _("Rate of “%(outcome)s”") % {"outcome": one_line(target.outcome_caption)}
    return _("Mean %(target)s") % {"target": one_line(target.caption)}


def signed(target: Target, difference: float) -> str:
    return ("−" if difference < 0 else "+") + target.difference_text(abs(difference))


def side_names(change: Change) -> tuple[str, str]:
    earlier = change.tree.earlier
    if earlier and earlier.then and earlier.now and earlier.then != earlier.now:
        return one_line(earlier.then), one_line(earlier.now)
    return pgettext("of two periods", "Then"), pgettext("of two periods", "Now")


def segment_title(segment: SegmentChange) -> str:
    """Its name, or else its rules' numbers."""
    first, last = segment.numbers[0], segment.numbers[-1]
    if segment.name:
        return one_line(segment.name)
    if first == last:
        return _("Rule %(number)s") % {"number": first}
    return _("Rules %(first)s to %(last)s") % {"first": first, "last": last}


def headline(change: Change) -> str:
    target = change.target
    then, now = target.value_text(change.then), target.value_text(change.now)
    if then == now:
        template = _("%(subject)s stayed at %(now)s.")
    elif change.now > change.then:
        template = _("%(subject)s rose from %(then)s to %(now)s.")
    else:
        template = _("%(subject)s fell from %(then)s to %(now)s.")
    names = {"outcome": one_line(target.outcome_caption), "target": one_line(target.caption)}
    if target.outcome:
        words = _("The rate of “%(outcome)s” in “%(target)s”") % names
    else:
        words = _("The mean of “%(target)s”") % names
    sentence = template % {"subject": words, "then": then, "now": now}
    if change.tree.settings.true_rate:
        return f"{sentence} {_('That is the true rate that was given, not a finding.')}"
    return sentence


def cause(change: Change) -> str:
    """Whether the whole change is more than chance, and which kind it mostly is."""
    mix, within = change.mix, change.within
    if not change.whole.value_moved:
        if not (change.within_moved and mix * within < 0):
            return _("Chance alone could give a difference of this size.")
        template = _(
            "Two changes hide each other. Changes within the segments give %(within)s, which is "
            "beyond chance, and the changed mix of segments gives %(mix)s."
        )
    elif abs(mix) >= _MOST * (abs(mix) + abs(within)):
        template = _(
            "That is mostly because the mix of segments changed (%(mix)s). "
            "Changes within the segments give %(within)s."
        )
    elif abs(within) >= _MOST * (abs(mix) + abs(within)):
        template = _(
            "That is mostly because of changes within the segments (%(within)s). "
            "The changed mix of segments gives %(mix)s."
        )
    else:
        template = _(
            "The changed mix of segments gives %(mix)s, and changes within them give %(within)s."
        )
    return template % {"mix": signed(change.target, mix), "within": signed(change.target, within)}


def moved_segments(change: Change) -> str:
    moved = sum(segment.value_moved for segment in change.segments)
    if not moved:
        return _("No segment changed by more than chance explains.")
    return ngettext(
        "%(count)s of the %(all)s segments changed by more than chance explains.",
        "%(count)s of the %(all)s segments changed by more than chance explains.",
        moved,
    ) % {"count": format_number(moved), "all": format_number(len(change.segments))}


def stability(change: Change) -> str:
    if change.stability < SHIFTED:
        template = _("The rows fall into the segments much as before (stability index %(index)s).")
    elif change.stability < SHIFTED_MUCH:
        template = _("The segments’ sizes have shifted somewhat (stability index %(index)s).")
    else:
        template = _(
            "The segments’ sizes have shifted a lot (stability index %(index)s). "
            "Consider building the tree again."
        )
    return template % {"index": format_number(change.stability, 3)}


def summary(change: Change) -> list[str]:
    return [headline(change), cause(change), moved_segments(change), stability(change)]


def part_label(part: Part) -> str:
    if part.segment is None:
        return _("Other changes of size") if part.kind == "mix" else _("Other changes within")
    if part.kind == "within":
        template = _("%(segment)s rose") if part.amount > 0 else _("%(segment)s fell")
    elif part.segment.now.share > part.segment.then.share:
        template = _("%(segment)s grew")
    else:
        template = _("%(segment)s shrank")
    return template % {"segment": brief(segment_title(part.segment))}


def part_sentences(change: Change) -> list[str]:
    """One for each large part, the largest first."""
    wording, target, sentences = Wording(change.tree), change.target, []
    for part in change.parts:
        if (segment := part.segment) is None:
            continue
        sides, is_sure = (segment.then, segment.now), segment.share_moved
        if part.kind == "mix":
            template = _(
                "%(segment)s, at %(value)s, went from %(then)s to %(now)s of the rows: %(effect)s."
            )
            then, now = (format_percent(side.share) for side in sides)
        else:
            template = _("Within %(segment)s it went from %(then)s to %(now)s: %(effect)s.")
            then, now = (target.value_text(side.value or 0) for side in sides)
            is_sure = segment.value_moved
        premise = brief(wording.premise(segment.conditions), LONGEST_PREMISE) or _("All rows")
        sentence = template % {
            "segment": f"{segment_title(segment)} ({premise})",
            "value": target.value_text(next(s.value for s in sides[::-1] if s.value is not None)),
            "then": then,
            "now": now,
            "effect": _("%(amount)s overall") % {"amount": signed(target, part.amount)},
        }
        sentences.append(sentence if is_sure else f"{sentence} {_('This may be chance.')}")
    return sentences
