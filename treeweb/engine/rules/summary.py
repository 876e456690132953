"""What a page or an export says about the set of rules that it holds."""

from treeweb.engine.i18n import format_number, format_percent
from treeweb.engine.i18n import gettext as _
from treeweb.engine.rules.extraction import tree_rules
from treeweb.engine.rules.fallback_routes import fallback_sentences, preparation_sentences
from treeweb.engine.rules.rule import Rule, RuleSet
from treeweb.engine.rules.wording import one_line
from treeweb.engine.trees.tree import Tree


def set_name(rule_set: RuleSet) -> str:
    return _("The tree’s own rules") if rule_set.kind == "tree" else _("Shortened list")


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
    if not any(map(tree.target.is_outvoted, rule_set.shown)):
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
    return [template % {"name": name, "reason": tree.doubts[name]} for name in used]


def export_notes(rule_set: RuleSet, fallbacks: bool = True) -> list[str]:
    """All that someone needs, beside the rules themselves, to apply them as the tree does."""
    notes = [reading_sentence(rule_set), partial_sentence(rule_set), weighting_note(rule_set)]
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
    if rule_set.gains:
        return _gains_meanings(one_line(rule_set.gains.target.outcome), rule_set.has_aside)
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
