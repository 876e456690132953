"""Where unseen values go, and blanks in columns that had none. A rule's sentence omits both."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from treeweb.engine.i18n import gettext as _
from treeweb.engine.i18n import ngettext
from treeweb.engine.rules.rule import Rule, RuleSet
from treeweb.engine.rules.step_wording import describe_step
from treeweb.engine.rules.wording import one_line
from treeweb.engine.splits.split import GroupSplit
from treeweb.engine.tables.conditions import Condition
from treeweb.engine.tables.steps import step_columns
from treeweb.engine.trees.tree import Tree


def preparation_sentences(tree: Tree) -> list[str]:
    kinds = {column.name: column.kind for column in (*tree.columns, *tree.sources)}
    steps = tree.settings.steps
    return [describe_step(step, kinds.get(step_columns(step)[0], "number")) for step in steps]


class FallbackRoutes(NamedTuple):
    """The numbers of the rules whose condition on `column` accepts a blank, and an unseen value.

    `blank` is None if the sentences already say so; `unseen` if the column is cut into ranges.
    """

    column: str
    blank: list[int] | None
    unseen: list[int] | None


def fallback_routes(rule_set: RuleSet, rules: Sequence[Rule] | None = None) -> list[FallbackRoutes]:
    tree = rule_set.tree
    grouped = _grouped_columns(tree)
    tests: dict[str, list[tuple[int, Condition]]] = {}
    for rule in rule_set.shown if rules is None else rules:
        for condition in rule.conditions:
            tests.setdefault(condition.column, []).append((rule.number, condition))
    return [
        FallbackRoutes(
            one_line(tree.caption(name)),
            None if tree.column_by_name[name].blanks else sorted(n for n, c in tested if c.blank),
            sorted(n for n, c in tested if c.values is None) if name in grouped else None,
        )
        for name, tested in tests.items()
        if name in grouped or not tree.column_by_name[name].blanks
    ]


def fallback_sentences(rule_set: RuleSet, rules: Sequence[Rule] | None = None) -> list[str]:
    sentences = []
    for name, blank, unseen in fallback_routes(rule_set, rules):
        subjects = [(_("A blank in “%(name)s”"), blank), (_("A new value in “%(name)s”"), unseen)]
        if blank == unseen:
            subjects = [(_("A blank or a new value in “%(name)s”"), blank)]
        sentences += [_route_sentence(s % {"name": name}, n) for s, n in subjects if n is not None]
    return sentences


def also_taken(rule_set: RuleSet) -> Iterator[str]:
    """For each shown rule, the blanks and unseen values that it accepts:
    "blank income; new values of region"."""
    tree = rule_set.tree
    grouped = _grouped_columns(tree)
    columns = [tree.column_by_name[name] for name in tree.used_columns]
    blank = {
        c.name: _("blank %(name)s") % {"name": one_line(c.caption)} for c in columns if not c.blanks
    }
    unseen = {
        name: _("new values of %(name)s") % {"name": one_line(tree.caption(name))}
        for name in grouped
    }
    for rule in rule_set.shown:
        taken = [blank[c.column] for c in rule.conditions if c.blank and c.column in blank]
        if unseen:
            open_ended = (c.column for c in rule.conditions if c.values is None)
            taken += [unseen[name] for name in open_ended if name in unseen]
        yield "; ".join(taken)


def _grouped_columns(tree: Tree) -> set[str]:
    return {node.split.column for node in tree.nodes if isinstance(node.split, GroupSplit)}


def _route_sentence(subject: str, numbers: Sequence[int]) -> str:
    if not numbers:
        return _("%(subject)s fails every test of that column.") % {"subject": subject}
    return ngettext(
        "%(subject)s passes the test of that column only in rule %(numbers)s.",
        "%(subject)s passes the test of that column only in rules %(numbers)s.",
        len(numbers),
    ) % {"subject": subject, "numbers": number_spans(numbers)}


def number_spans(numbers: Sequence[int]) -> str:
    """Rising numbers as "1–4, 7"."""
    runs = groupby(enumerate(numbers), key=lambda pair: pair[1] - pair[0])
    spans = ([number for _place, number in run] for _offset, run in runs)
    return ", ".join(f"{s[0]}–{s[-1]}" if len(s) > 1 else str(s[0]) for s in spans)
