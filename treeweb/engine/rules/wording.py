"""Conditions, branches and rules in the reader's words. Display text is never parsed back.

A phrase is exact for everything the column held in training: its labels, named or not, and blanks
if it had any. `fallback_routes` says once, apart, where other blanks and unseen values go.
"""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import cache, cached_property, partial

from treeweb.engine.i18n import format_number, local_marks, ngettext, pgettext
from treeweb.engine.i18n import gettext as _
from treeweb.engine.rules.value_lists import ValueLists
from treeweb.engine.splits.split import GroupSplit, Split
from treeweb.engine.tables.conditions import Condition, Value
from treeweb.engine.tables.values import Kind, value_text
from treeweb.engine.trees.tree import ColumnInfo, Tree

# Up to this many values read better named than described by what they are not.
ALWAYS_LISTED = 3
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]")


def one_line(text: str) -> str:
    """Users' text with a space for each line break or other control character."""
    return _CONTROL.sub(" ", text)


def brief(text: str, limit: int = 40) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def shown_value(kind: Kind, value: Value) -> str:
    """A label as typed, a date in ISO form, a number in full with the reader's decimal mark."""
    if isinstance(value, str):
        return one_line(value)
    text = value_text(kind, value)
    return local_marks(text) if kind == "number" else text


def value_caption(column: ColumnInfo, value: Value) -> str:
    return shown_value(column.kind, column.value_caption(value))


def condition_text(
    condition: Condition,
    column: ColumnInfo,
    known: Sequence[Value] | None = None,
    lists: ValueLists | None = None,
) -> str:
    """`30 ≤ age < 50`, "Giá xăng is Cao or Vừa". `known` stands in for the column's labels."""
    name = one_line(column.caption)
    known = column.labels if known is None else known
    taken, refused = _sort_values(condition, known)
    takes_unnamed = bool(column.unnamed) and condition.values is None
    if column.unnamed and not takes_unnamed:
        refused = None
    elif takes_unnamed and not _is_shorter_as_list(taken, refused, column.unnamed):
        taken = None
    ranged = condition.low is not None or condition.high is not None

    if taken == [] and condition.blank:
        return _("%(column)s is blank") % {"column": name}
    if taken == [] and condition.values is None:
        return _("%(column)s has a value not seen in training") % {"column": name}
    if taken == []:
        return _("%(column)s has none of its possible values") % {"column": name}
    if refused == [] and not ranged and not condition.blank:
        return _("%(column)s is not blank") % {"column": name}
    if refused == [] and not ranged and condition.values is None:
        return _("%(column)s is anything") % {"column": name}

    if taken is None and ranged:
        text = _range_text(condition, name, column.kind)
        if refused:
            text = join_conditions([text, _is_not(column, refused, lists)])
    elif taken and _is_run(taken, column):
        ends = {"first": _listed(column, taken[:1])[0], "last": _listed(column, taken[-1:])[0]}
        text = _("%(column)s is from %(first)s to %(last)s") % {"column": name, **ends}
    elif refused and (taken is None or _is_shorter_as_exception(condition, taken, refused)):
        return _say_of_blanks(_is_not(column, refused, lists), condition, column)
    else:
        text = _is(column, taken or [], lists)
    if takes_unnamed:
        text = _("%(condition)s (or a value that the tree does not name)") % {"condition": text}
    return _or_blank(text, condition, column)


def branch_text(split: Split, branch: int, column: ColumnInfo, limit: int | None = None) -> str:
    """The short label of an edge: `< 60`, "Cao, Vừa". At most `limit` values are named."""
    condition = split.condition(branch)
    if isinstance(split, GroupSplit) and split.groups[branch]:
        text = _group_text(split, branch, column, limit)
    elif isinstance(split, GroupSplit) and not condition.blank:
        return pgettext("branch of a tree", "other values")
    elif isinstance(split, GroupSplit) or condition.values == ():
        return pgettext("branch of a tree", "blank")
    elif not split.cuts:
        return pgettext("branch of a tree", "not blank")
    else:
        text = _band_text(condition, split.cuts, column.kind)
    return _or_blank(text, condition, column)


def join_conditions(texts: Iterable[str]) -> str:
    return f" {pgettext('between the conditions of a rule', 'and')} ".join(texts)


def path_text(tree: Tree, node_id: int) -> str:
    """What the rows of a node have in common, or "All rows" at the root."""
    return join_conditions(Wording(tree).conditions(tree.path(node_id))) or _("All rows")


class Wording:
    """Words for one tree, in one language. Rules share most conditions, so each is put once.

    With `lists`, long lists of values go there and the sentences refer to them.
    """

    def __init__(self, tree: Tree, lists: ValueLists | None = None) -> None:
        self.tree, self.lists = tree, lists
        self.condition = cache(self._condition)
        self.joint = join_conditions(["", ""])

    @cached_property
    def _grouped_numbers(self) -> dict[str, list[Value]]:
        """A number column has no labels; where it is split like a category, its groups tell."""
        found: dict[str, set[Value]] = {}
        columns = self.tree.column_by_name
        for node in self.tree.nodes:
            split = node.split
            if isinstance(split, GroupSplit) and columns[split.column].kind != "category":
                found.setdefault(split.column, set()).update(*split.groups)
        return {name: sorted(values) for name, values in found.items()}

    def _condition(self, condition: Condition) -> str:
        column = self.tree.column_by_name[condition.column]
        known = self._grouped_numbers.get(column.name) if condition.excluded else None
        return condition_text(condition, column, known, self.lists)

    def conditions(self, conditions: Iterable[Condition]) -> list[str]:
        return list(map(self.condition, conditions))

    def premise(self, conditions: Iterable[Condition]) -> str:
        return self.joint.join(map(self.condition, conditions))

    def template(self, has_conditions: bool, follows: bool) -> str:
        """A rule that `follows` others in an ordered list holds only where they do not."""
        if not follows:
            return (
                _("If %(conditions)s, then %(target)s is %(label)s")
                if has_conditions
                else _("%(target)s is always %(label)s")
            )
        if has_conditions:
            return _("Otherwise, if %(conditions)s, then %(target)s is %(label)s")
        return _("Otherwise, %(target)s is %(label)s")

    def sentence(self, conditions: Sequence[Condition], label: str, follows: bool = False) -> str:
        return self.template(bool(conditions), follows) % {
            "conditions": self.premise(conditions),
            "target": one_line(self.tree.target.caption),
            "label": one_line(label),
        }

    def finding(
        self, conditions: Sequence[Condition], rate: float | None, lift: float | None
    ) -> str:
        """The sentence of a segment, which has no rate, or mean, if no training row reached it."""
        if rate is None:
            template = _("There are no training rows where %(conditions)s")
        elif self.tree.number and not conditions:
            template = _("%(target)s averages %(rate)s over all rows")
        elif self.tree.number:
            template = _("%(target)s averages %(rate)s where %(conditions)s")
        elif conditions:
            template = _(
                "%(target)s is %(label)s for %(rate)s of the rows (lift %(lift)s) where "
                "%(conditions)s"
            )
        else:
            template = _("%(target)s is %(label)s for %(rate)s of all rows")
        return template % {
            "conditions": self.premise(conditions),
            "target": one_line(self.tree.target.caption),
            "label": one_line(self.tree.target.outcome_caption),
            "rate": self.tree.target.value_text(rate or 0),
            "lift": format_number(lift or 0, 2),
        }


def _sort_values(
    condition: Condition, known: Sequence[Value]
) -> tuple[list[Value] | None, list[Value] | None]:
    """The known values that pass and those that do not; None where they cannot be listed."""
    if not known:
        if condition.values is None:
            return None, list(condition.excluded)
        return list(condition.values), None
    if condition.values is not None:
        passing = set(condition.values)
    elif condition.low is None and condition.high is None:
        passing = set(known).difference(condition.excluded)
    else:
        passing = {value for value in known if condition.accepts(value)}
    taken = [value for value in known if value in passing]
    unlisted = passing.difference(known)
    if unlisted:
        return [*taken, *sorted(unlisted)], None
    return taken, [value for value in known if value not in passing]


def _is_shorter_as_exception(
    condition: Condition, taken: Sequence[Value], refused: Sequence[Value]
) -> bool:
    all_but_one = condition.values is None and len(refused) == 1 and len(taken) > 2
    return all_but_one or len(taken) > max(len(refused), ALWAYS_LISTED)


def _is_shorter_as_list(
    taken: Sequence[Value] | None, refused: Sequence[Value] | None, unnamed: int
) -> bool:
    """For a condition that unnamed values pass. Only its exceptions can be listed in full."""
    return bool(taken and refused and len(refused) > max(len(taken) + unnamed, ALWAYS_LISTED))


def _range_text(condition: Condition, name: str, kind: Kind) -> str:
    shown = partial(shown_value, kind)
    low, high = condition.low, condition.high
    if high is None:
        assert low is not None
        return f"{name} ≥ {shown(low)}"
    return f"{name} < {shown(high)}" if low is None else f"{shown(low)} ≤ {name} < {shown(high)}"


def shown_cut(kind: Kind, cuts: Sequence[float], cut: float) -> str:
    """One of `cuts`. Numbers get thousands marks, unless they could all be years."""
    text = value_text(kind, cut)
    if kind != "number" or "e" in text or all(1800 <= each <= 2200 for each in cuts):
        return shown_value(kind, cut)
    return local_marks(f"{Decimal(text):,f}")


def _band_text(condition: Condition, cuts: Sequence[float], kind: Kind) -> str:
    """A range between `cuts`."""
    shown = partial(shown_cut, kind, cuts)
    low, high = condition.low, condition.high
    if high is None:
        assert low is not None
        return f"≥ {shown(low)}"
    if low is None:
        return f"< {shown(high)}"
    return _("%(low)s to < %(high)s") % {"low": shown(low), "high": shown(high)}


def _is_run(values: Sequence[Value], column: ColumnInfo) -> bool:
    """Whether these are enough neighbours in an ordered category to name only the two ends."""
    if not column.ordered or column.unnamed or len(values) <= ALWAYS_LISTED:
        return False
    if values[0] not in column.labels:
        return False
    start = column.labels.index(values[0])
    return column.labels[start : start + len(values)] == tuple(values)


def _listed(column: ColumnInfo, values: Iterable[Value]) -> list[str]:
    """Values for a list, in quotation marks where one could be read as two, or as a blank."""
    joints = (", ", _either(["", ""]), join_conditions(["", ""]))
    blank = pgettext("branch of a tree", "blank")
    texts = (value_caption(column, value) for value in values)
    return [f"“{t}”" if t == blank or any(j in t for j in joints) else t for t in texts]


def _either(texts: Sequence[str]) -> str:
    if len(texts) == 1:
        return texts[0]
    return _("%(first)s or %(last)s") % {"first": ", ".join(texts[:-1]), "last": texts[-1]}


def _reference(column: ColumnInfo, values: Sequence[Value], lists: ValueLists | None) -> str:
    if lists is None:
        return ""
    return lists.reference(one_line(column.caption), [value_caption(column, v) for v in values])


def _is(column: ColumnInfo, values: Sequence[Value], lists: ValueLists | None) -> str:
    name = one_line(column.caption)
    if reference := _reference(column, values, lists):
        return _("%(column)s is in %(list)s") % {"column": name, "list": reference}
    texts = _either(_listed(column, values))
    return _("%(column)s is %(values)s") % {"column": name, "values": texts}


def _is_not(column: ColumnInfo, values: Sequence[Value], lists: ValueLists | None) -> str:
    name = one_line(column.caption)
    if reference := _reference(column, values, lists):
        return _("%(column)s is not in %(list)s") % {"column": name, "list": reference}
    texts = _listed(column, values)
    if len(texts) == 1:
        return _("%(column)s is not %(value)s") % {"column": name, "value": texts[0]}
    return _("%(column)s is none of %(values)s") % {"column": name, "values": ", ".join(texts)}


def _or_blank(text: str, condition: Condition, column: ColumnInfo) -> str:
    if not (condition.blank and column.blanks):
        return text
    return _("%(condition)s (or blank)") % {"condition": text}


def _say_of_blanks(text: str, condition: Condition, column: ColumnInfo) -> str:
    """After "is not", a reader cannot guess which side a blank is on."""
    if not column.blanks:
        return text
    if condition.blank:
        return _("%(condition)s (blanks included)") % {"condition": text}
    return _("%(condition)s (blanks excluded)") % {"condition": text}


def _group_text(split: GroupSplit, branch: int, column: ColumnInfo, limit: int | None) -> str:
    def some(values: Sequence[Value]) -> str:
        text = ", ".join(_listed(column, values[:limit]))
        more = len(values) - len(values[:limit])
        if not more:
            return text
        template = ngettext("%(values)s and %(count)s more", "%(values)s and %(count)s more", more)
        return template % {"values": text, "count": more}

    group = split.groups[branch]
    if _is_run(group, column):
        first, last = _listed(column, (group[0], group[-1]))
        return _("%(first)s to %(last)s") % {"first": first, "last": last}
    if len(group) > ALWAYS_LISTED:
        others = [v for i, values in enumerate(split.groups) if i != branch for v in values]
        names_all = len(group) + len(others) == len(column.labels) + column.unnamed
        takes_rest = branch == split.unseen_branch or names_all
        if takes_rest and 0 < len(others) < len(group):
            return _("all but %(values)s") % {"values": some(others)}
    return some(group)
