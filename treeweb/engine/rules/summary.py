"""What a page or an export says about the set of rules that it holds."""

from treeweb.engine.i18n import format_number, format_percent
from treeweb.engine.i18n import gettext as _
from treeweb.engine.rules.extraction import tree_rules
from treeweb.engine.rules.fallback_routes import fallback_sentences, preparation_sentences
from treeweb.engine.rules.rule import Rule, RuleSet
from treeweb.engine.rules.wording import one_line
from treeweb.engine.trees.target import Target
from treeweb.engine.trees.tree import Tree
lazy from treeweb.engine.rules.gains import Gains


def set_name(rule_set: RuleSet) -> str:
    return _("The tree’s own rules") if rule_set.kind == "tree" else _("Shortened list")


def size_title(target: Target) -> str:
    """The heading over weighted sizes."""
    if target.settings.weight and not target.settings.sampling_weight:
        return _("Cases")
    return _("Weighted rows") if target.settings.has_weights else _("Rows")


def value_heading(target: Target) -> str:
    return _("Rate") if target.outcome else _("Mean")


def so_far_title(target: Target) -> str:
    return _("Found so far") if target.outcome else _("Total so far")


def reading_sentence(rule_set: RuleSet) -> str:
    if rule_set.gains:
        return _("Each rule is a segment: every row is in exactly one.")
    if rule_set.kind == "tree":
        return _("These are the tree’s own rules: every row matches exactly one, in any order.")
    return _(
        "This is the shortened list, which can differ from the tree. The first rule that matches, "
        "by number, decides."
    )


def weighting_note(rule_set: RuleSet) -> str:
    """Empty unless balancing or costs made a rule predict a class that is not its commonest."""
    tree = rule_set.tree
    if rule_set.gains or not tree.settings.is_weighted:
        return ""
    if not any(map(tree.class_target.is_outvoted, rule_set.shown)):
        return ""
    return _(
        "This tree looks for rare or costly classes, so a rule can name a class that most of its "
        "rows do not have. Judge such a rule by its lift."
    )


def partial_sentence(rule_set: RuleSet) -> str:
    """Empty when every rule is there."""
    if not rule_set.is_partial:
        return ""
    template = _("Partial: %(shown)s of the %(all)s rules, so some rows match none of them.")
    if rule_set.kind == "short":
        template = _(
            "Partial: %(shown)s of the %(all)s rules. Each holds only for rows that no earlier "
            "rule of the whole list matches."
        )
    return template % {
        "shown": format_number(len(rule_set.shown)),
        "all": format_number(len(rule_set.rules)),
    }


def comparison_sentence(short: RuleSet) -> str:
    """A shortened list beside the tree's own rules, on the same rows."""
    own = tree_rules(short.tree)
    if short.has_aside:
        template = _(
            "Shortening takes the rules from %(own_rules)s to %(rules)s and their conditions from "
            "%(own_conditions)s to %(conditions)s. On the set-aside rows the list is right for "
            "%(accuracy)s and the tree for %(own_accuracy)s."
        )
    else:
        template = _(
            "Shortening takes the rules from %(own_rules)s to %(rules)s and their conditions from "
            "%(own_conditions)s to %(conditions)s. On the training rows, which are no test, the "
            "list fits %(accuracy)s and the tree %(own_accuracy)s."
        )
    words = {}
    for prefix, rule_set in (("own_", own), ("", short)):
        accuracy = rule_set.aside_accuracy
        words[f"{prefix}rules"] = format_number(len(rule_set.rules))
        words[f"{prefix}conditions"] = format_number(rule_set.condition_count)
        words[f"{prefix}accuracy"] = format_percent(
            rule_set.accuracy if accuracy is None else accuracy
        )
    return template % words


def doubt_sentences(tree: Tree) -> list[str]:
    """A warning for each column that the tree splits on against advice."""
    template = _("Be wary of rules on “%(name)s”. %(reason)s")
    used = (name for name in tree.used_columns if name in tree.doubts)
    return [template % {"name": tree.caption(name), "reason": tree.doubts[name]} for name in used]


def sample_note(rule_set: RuleSet) -> str:
    """For a tree on a large source: what is not of all its rows."""
    if not rule_set.tree.sample_rows:
        return ""
    if rule_set.kind == "short" or rule_set.tree.estimated:
        return _("Some of these figures come from a sample, and are not counted on all rows.")
    return _("The splits were found on a sample of %(count)s rows, and counted on all rows.") % {
        "count": format_number(rule_set.tree.sample_rows)
    }


def export_notes(rule_set: RuleSet, fallbacks: bool = True) -> list[str]:
    """All that someone needs, beside the rules themselves, to apply them as the tree does."""
    notes = [reading_sentence(rule_set), partial_sentence(rule_set), weighting_note(rule_set)]
    notes += [weights_note(rule_set.tree), sample_note(rule_set)]
    notes += [comparison_sentence(rule_set)] if rule_set.kind == "short" else []
    notes += doubt_sentences(rule_set.tree) + preparation_sentences(rule_set.tree)
    notes += fallback_sentences(rule_set) if fallbacks else []
    return [one_line(note) for note in notes if note]


def rule_remark(tree: Tree, rule: Rule) -> str:
    """One line that tells a rule from the others: its number, name and evidence."""
    title = _("Rule %(number)s") % {"number": rule.number}
    title += f" “{one_line(rule.name)}”" if rule.name else ""
    return f"{title}: {one_line(tree.target.evidence(rule))}"


def figure_meanings(rule_set: RuleSet) -> list[str]:
    tree = rule_set.tree
    if not rule_set.gains:
        meanings = _class_meanings()
    elif outcome := tree.target.outcome_caption:
        meanings = _gains_meanings(one_line(outcome), rule_set.has_aside)
    else:
        meanings = _number_meanings(rule_set.gains, rule_set.has_aside)
    return [
        *meanings,
        *filter(None, [weights_note(tree), amounts_note(tree), sample_note(rule_set)]),
    ]


def weights_note(tree: Tree) -> str:
    """Empty without weights."""
    settings, notes = tree.settings, []
    if settings.weight:
        note = _("Each row stands for as many cases as “%(name)s” says; the figures count cases.")
        notes.append(note % {"name": settings.weight})
    if settings.sampling_weight:
        note = _("The figures are weighted by “%(name)s”. Intervals allow for unequal weights.")
        notes.append(note % {"name": settings.sampling_weight})
    if settings.true_rate:
        note = _("The figures are corrected to a true rate of %(rate)s “%(label)s”.")
        label = tree.target.class_caption(settings.true_rate_of or "")
        notes.append(note % {"rate": format_percent(settings.true_rate), "label": label})
    return one_line(" ".join(notes))


def amounts_note(tree: Tree) -> str:
    """Empty without amounts."""
    if not tree.settings.amount_columns:
        return ""
    return _("Totals and averages leave out blank cells. A share is of the same column’s total.")


def _number_meanings(gains: Gains, has_aside: bool) -> list[str]:
    name = {"name": one_line(gains.target.caption)}
    meanings = [
        _("Mean: the average “%(name)s” of the segment’s rows, which is its prediction.") % name,
        _("Middle 80%: a tenth of the segment’s rows lie below this range, and a tenth above."),
    ]
    if gains.has_total:
        meanings += [
            _("Lift: the segment’s mean divided by the mean of all rows."),
            _(
                "Rows so far, total so far: the part of all rows, and of the total of “%(name)s”, "
                "in this segment and all those that rank above it by training mean."
            )
            % name,
        ]
    held = _(
        "Held: the mean of the set-aside rows is within the 95% range that the training mean, the "
        "spread and both numbers of rows give. About one segment in twenty falls outside by chance."
    )
    return [*meanings, held] if has_aside else meanings


def _class_meanings() -> list[str]:
    return [
        _("Rows: how many training rows the rule decides."),
        _("Confidence: the part of those rows for which the rule is right."),
        _("Lower bound: a cautious confidence that allows for few rows (Wilson, 95%)."),
        _("Lift: how many times as common the class is in the rule’s rows as in all rows."),
    ]


def _gains_meanings(outcome: str, has_aside: bool) -> list[str]:
    meanings = [
        _("Rate: the part of the segment’s rows that are “%(label)s”.") % {"label": outcome},
        _("Lift: the segment’s rate divided by the rate of all rows."),
        _(
            "Rows so far, found so far: the part of all rows, and of all “%(label)s” rows, in this "
            "segment and all those that rank above it by training rate."
        )
        % {"label": outcome},
    ]
    held = _(
        "Held: the rate on the set-aside rows is within the 95% range that the training rate and "
        "both numbers of rows give. About one segment in twenty falls outside by chance."
    )
    return [*meanings, held] if has_aside else meanings
