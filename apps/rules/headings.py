"""The headings of the table of rules, and how a click on each sorts it."""

from typing import NamedTuple, get_args

from django.utils.translation import gettext as _

from apps.rules.forms import amount_sorts
from treeweb.engine.rules.amounts import amount_title, is_totalled
from treeweb.engine.rules.gains import Gains
from treeweb.engine.rules.rule import RuleSet
from treeweb.engine.rules.selection import SortKey
from treeweb.engine.rules.summary import size_title, so_far_title, value_heading


class Group(NamedTuple):
    """`titles` are by key. A column that cannot be sorted by has a key that is no sort."""

    title: str
    titles: dict[str, str]


def band_titles(gains: Gains) -> dict[str, str]:
    """Those of any line of a gains table."""
    target = gains.target
    titles = {
        "rate": value_heading(target),
        "lift": _("Lift"),
        "rows": size_title(target),
        "taken": _("Rows so far"),
        "recall": so_far_title(target),
    }
    lacking = () if gains.has_total else ("lift", "recall")
    return {key: title for key, title in titles.items() if key not in lacking}


def groups(rule_set: RuleSet) -> list[Group]:
    """The figures of the training rows, their amounts, and those of the set-aside rows."""
    tree = rule_set.tree
    if rule_set.gains:
        train = band_titles(rule_set.gains)
        aside = {"rate": train["rate"], "held": _("Did it hold?")} | train
        if tree.number:
            train = {"rate": train["rate"], "range": _("Middle 80%")} | train
        if is_crowded(rule_set):
            aside = {key: aside[key] for key in ("rate", "held", "rows")}
    else:
        rows = _("Rows (share)") if not tree.settings.has_weights else size_title(tree.target)
        train = aside = {
            "rows": rows,
            "confidence": _("Confidence"),
            "lower_bound": _("Lower bound"),
            "lift": _("Lift"),
        }
    amounts = {}
    for key, (sort, column) in amount_sorts(tree).items():
        template = _("Total of %(name)s") if is_totalled(tree, column) else _("Average of %(name)s")
        amounts[key] = template % {"name": amount_title(tree, column, sort == "outcome_amount")}
    found = [Group(_("Training rows"), train | amounts)]
    if rule_set.has_aside:
        found.append(Group(_("Set-aside rows"), {f"aside_{k}": t for k, t in aside.items()}))
    return found


def is_crowded(rule_set: RuleSet) -> bool:
    """Whether wide figures leave no room for the running totals of the set-aside rows."""
    return bool(rule_set.tree.number or rule_set.tree.settings.amount_columns)


def headings(rule_set: RuleSet, sort: str) -> list[dict[str, str]]:
    """Each column's title, the sort that a click on it asks for, and how it is sorted now."""
    sort = sort or ("-rate" if rule_set.gains else "number")
    current, descending = sort.removeprefix("-"), sort.startswith("-")
    titles = {"number": "#", "conditions": _("Segment") if rule_set.gains else _("Rule")}
    for group in groups(rule_set):
        titles |= group.titles
    sorts, found = {*get_args(SortKey), *amount_sorts(rule_set.tree)}, []
    for key, title in titles.items():
        descends = not descending if key == current else key not in ("number", "conditions")
        state = "descending" if descending else "ascending"
        found.append(
            {
                "key": key,
                "title": title,
                "sort": "-" * descends + key if key in sorts else "",
                "state": state * (key == current),
            }
        )
    return found
