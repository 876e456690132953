"""Rules as one SELECT that adds the tree's results to a table."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain

from treeweb.engine.errors import InputError
from treeweb.engine.exports.code.caveats import unread_columns
from treeweb.engine.exports.code.cells.recipe import recipe
from treeweb.engine.exports.code.dialects import DIALECTS, DialectName
from treeweb.engine.exports.code.inputs import Calculation, Input, inputs_of, parts_of
from treeweb.engine.exports.code.outline import Test, outline
from treeweb.engine.exports.code.sql_cells import literal, recipe_lines
from treeweb.engine.i18n import gettext as _
from treeweb.engine.rules.results import free_names, json_results, result_kinds, result_notes
from treeweb.engine.rules.rule import RuleSet
from treeweb.engine.rules.summary import export_notes, rule_remark
from treeweb.engine.rules.wording import one_line
from treeweb.engine.tables.conditions import Condition, Value
from treeweb.engine.tables.values import Kind, date_text, spelling_key
from treeweb.engine.trees.tree import Tree

# SQL Server allows ten levels of CASE.
DEEPEST = 7
FLAT_UP_TO = 24
# No label is empty, so the empty string can stand for a value that the tree has not seen.
_UNSEEN = ""


def sql_text(rule_set: RuleSet, dialect: DialectName = "sqlite", table: str = "data") -> str:
    """`table` may be `schema.table`. There is no semicolon, so the query can be a subquery."""
    writer = _Writer(rule_set, dialect)
    notes = [
        _("Predicts “%(target)s”. Written by TreeWeb for %(database)s.")
        % {"target": rule_set.tree.target.name, "database": DIALECTS[dialect].title},
        *result_notes(rule_set.tree),
        *export_notes(rule_set, fallbacks=False),
        _("NULL and empty text are blanks. A value that the tree has not seen is written ''."),
        _("Numbers and dates are plain or as in the training file. Other cells give NULL."),
        *unread_columns(rule_set, "sql"),
    ]
    source = (
        "data" if table == "data" else ".".join(map(writer.sql.name, table.split("."))) + " data"
    )
    lines = [
        "SELECT",
        *(f"  -- {one_line(note)}" for note in notes),
        "  data.*,",
        *_select_list(writer.columns()),
        f"FROM {source}",
        *writer.join(),
    ]
    return "\n".join(lines) + "\n"


def _indented(lines: Sequence[str]) -> list[str]:
    return [f"  {line}" for line in lines]


def _select_list(columns: Sequence[list[str]]) -> list[str]:
    *others, last = columns
    parted = ([*lines[:-1], f"{lines[-1]},"] for lines in others)
    return _indented([*chain.from_iterable(parted), *last])


def _taken_names(tree: Tree) -> set[str]:
    """As in a scored file, an added column never has the name of one that is there."""
    names = (tree.target.name, *tree.left_out, *(c.name for c in (*tree.columns, *tree.sources)))
    return set(map(spelling_key, names))


class _Writer:
    """A tree with only a prediction to give has it from one subquery. Any other has the rule's
    number from it, so that the cells are read once for all the columns."""

    def __init__(self, rule_set: RuleSet, dialect: DialectName) -> None:
        self.rule_set, self.tree = rule_set, rule_set.tree
        self.sql = DIALECTS[dialect]
        self.inputs = {column.name: column for column in inputs_of(rule_set)}
        parts = parts_of(self.inputs.values())
        aliases = map(self.sql.name, _aliases(list(parts.values())))
        self.aliases = dict(zip(parts, aliases, strict=True))
        self.tests = outline(rule_set, DEEPEST, FLAT_UP_TO)
        self.by_number = bool(self.tree.target.own_results)
        self._written: dict[Condition, str] = {}

    def columns(self) -> list[list[str]]:
        taken = _taken_names(self.tree)
        names = {name: free_names([name], taken)[0] for name in result_kinds(self.tree)}
        if not self.by_number:
            name = names["prediction"]
            ending = f"AS {name if name.isalpha() else self.sql.name(name)}"
            if not self.inputs or not self.tests:
                return [[f"{self._only_result()} {ending}"]]
            return [["(", *self._decision(), f") {ending}"]]
        results = [json_results(self.tree, rule) for rule in self.rule_set.shown]
        columns = []
        for key, name in names.items():
            cases = [f"WHEN {r['rule']} THEN {literal(r[key], self.sql)}" for r in results]
            *lines, last = (
                ["CASE decided.value", *_indented(cases), "END"]
                if cases and key != "rule"
                else ["decided.value"]
            )
            columns.append([*lines, f"{last} AS {self.sql.name(name)}"])
        return columns

    def join(self) -> list[str]:
        if not self.by_number:
            return []
        start, end = self.sql.beside
        if not self.inputs or not self.tests:
            return [f"{start}{self._only_result()}{end}"]
        return [start, *self._decision(), end]

    def _only_result(self) -> str:
        return self._result(self.tests[0]) if self.tests else "NULL"

    def _decision(self) -> list[str]:
        """The cells are read in the innermost SELECT. Each one around it adds formulas."""
        fields = {part: f"inputs.{alias}" for part, alias in self.aliases.items()}
        depths: dict[Input | Calculation, int] = {}
        for part in self.aliases:
            depths[part] = max((depths[each] + 1 for each in part.reads), default=0)
        selects: defaultdict[int, list[list[str]]] = defaultdict(list)
        unreadable = []
        for part, alias in self.aliases.items():
            reading = recipe(part, self.tree.settings.blank_markers, _UNSEEN, self.sql.nesting)
            around = max(depths.values()) - depths[part]
            if around + len(reading.steps.stages(reading.result)) > self.sql.deepest:
                raise InputError(
                    "The calculation of “%(name)s” is too long for %(database)s. Shorten its "
                    "formula, make the column in the database, or export the tree as Python.",
                    name=part.name,
                    database=self.sql.title,
                )
            cell = ""
            if isinstance(part, Input):
                cell = (
                    fields[part.calculation]
                    if part.calculation
                    else f"data.{self.sql.name(part.source)}"
                )
                unreadable.append(
                    f"WHEN {alias} = {literal(reading.unreadable, self.sql)} THEN NULL"
                )
            *lines, last = recipe_lines(reading, cell, fields, self.sql)
            selects[depths[part]].append([*lines, f"{last} AS {alias}"])
        source: list[str] = []
        for depth, columns in sorted(selects.items()):
            listed = _select_list([["inputs.*"], *columns] if depth else columns)
            source = ["FROM (SELECT", *listed, *source, f"{self.sql.once}) inputs"]
        cases = _indented([*unreadable, *self._cases(self.tests)])
        return _indented(["SELECT CASE", *cases, "END", *source])

    def _cases(self, tests: Sequence[Test]) -> list[str]:
        lines = []
        for test in tests:
            passes = " AND ".join(map(self._condition, test.conditions)) or "1 = 1"
            if test.inner:
                lines += [f"WHEN {passes} THEN CASE", *_indented(self._cases(test.inner)), "END"]
                continue
            rest = lines and test is tests[-1] and not test.conditions
            start = "ELSE" if rest else f"WHEN {passes} THEN"
            remark = f" -- {rule_remark(self.rule_set.tree, test.rule)}" if test.rule else ""
            lines.append(f"{start} {self._result(test)}{remark}")
        return lines

    def _result(self, test: Test) -> str:
        if test.rule is None:
            return "NULL"
        result = test.rule.number if self.by_number else self.tree.target.prediction(test.rule)
        return literal(result, self.sql)

    def _condition(self, condition: Condition) -> str:
        if condition in self._written:
            return self._written[condition]
        name = self.aliases[self.inputs[condition.column].part]
        kind = self.inputs[condition.column].kind
        parts = [
            f"{name} {sign} {self._value(bound, kind)}"
            for sign, bound in ((">=", condition.low), ("<", condition.high))
            if bound is not None
        ]
        for values, one, many in (
            (condition.values, "=", "IN"),
            (condition.excluded, "<>", "NOT IN"),
        ):
            if values:
                listed = ", ".join(self._value(value, kind) for value in values)
                parts.append(
                    f"{name} {many} ({listed})" if values[1:] else f"{name} {one} {listed}"
                )
        text = " AND ".join(parts) or f"{name} IS NOT NULL"
        if condition.values == ():
            text = f"{name} IS NULL" if condition.blank else "1 = 0"
        elif condition.blank:
            text = f"({text} OR {name} IS NULL)"
        self._written[condition] = text
        return text

    def _value(self, value: Value, kind: Kind) -> str:
        is_date = kind == "date" and not isinstance(value, str)
        # Dates are compared as seconds since 1970.
        return literal(value, self.sql) + (f" /* {date_text(float(value))} */" if is_date else "")


def _aliases(names: Sequence[str]) -> list[str]:
    """Short names that differ even to a database that ignores case and cuts long names."""
    aliases, taken = [], set()
    for number, name in enumerate(names, 1):
        alias = one_line(name).encode()[:48].decode(errors="ignore").strip()
        while not alias or alias.casefold() in taken:
            alias = f"{number} {alias}".strip()
        taken.add(alias.casefold())
        aliases.append(alias)
    return aliases
