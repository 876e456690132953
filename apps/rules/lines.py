"""Rules as the pages show them."""

from dataclasses import dataclass
from textwrap import shorten

from django.utils.html import escape, format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe

from treeweb.engine.rules.gains import Standing
from treeweb.engine.rules.rule import Rule, RuleSet
from treeweb.engine.rules.wording import Wording, one_line
from treeweb.engine.trees.target import Figures
from treeweb.web.tags import class_chip

# A longer condition may be broken across lines.
LONGEST_UNBROKEN = 36
# In a list of segments, a longer condition is folded and shows only its start.
LONGEST_UNFOLDED, FOLDED_LENGTH = 100, 60


@dataclass(frozen=True)
class Line:
    rule: Rule
    sentence: SafeString
    figures: Figures
    aside: Figures


@dataclass(frozen=True)
class SegmentLine:
    """Each of the `conditions` is its text, and its start if it is to be folded."""

    rule: Rule
    conditions: list[tuple[str, str]]
    standing: Standing


def line_of(rule_set: RuleSet, rule: Rule, wording: Wording) -> Line | SegmentLine:
    if not (standing := rule_set.standing(rule)):
        return _class_line(rule_set, rule, wording)
    conditions = [
        (
            text,
            shorten(text, FOLDED_LENGTH, placeholder="…") if len(text) > LONGEST_UNFOLDED else "",
        )
        for text in wording.conditions(rule.conditions)
    ]
    return SegmentLine(rule, conditions, standing)


def _class_line(rule_set: RuleSet, rule: Rule, wording: Wording) -> Line:
    """The sentence is the plain one, with its conditions and class picked out."""
    tree = rule_set.tree
    joint = escape(wording.joint)
    texts = (
        (" is-long" * (len(text) > LONGEST_UNBROKEN), text)
        for text in wording.conditions(rule.conditions)
    )
    parts = {
        "conditions": format_html_join(joint, '<span class="condition{}">{}</span>', texts),
        "target": format_html("<span>{}</span>", one_line(tree.target.name)),
        "label": class_chip(one_line(tree.target.prediction(rule)), rule.label),
    }
    template = wording.template(bool(rule.conditions), rule_set.follows(rule))
    sentence = mark_safe(escape(template) % parts)
    return Line(rule, sentence, rule_set.figures(rule), rule_set.aside_figures(rule))
