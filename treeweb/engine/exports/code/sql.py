"""Rules as one SELECT that adds a column `prediction` to a table."""

from collections.abc import Iterator, Sequence
from itertools import chain, count, groupby

from treeweb.engine.exports.code.dialects import DIALECTS, DialectName
from treeweb.engine.exports.code.inputs import (
    ERROR_CELLS,
    Input,
    blank_spellings,
    exact_labels,
    inputs_of,
    spellings,
)
from treeweb.engine.exports.code.outline import Test, outline
from treeweb.engine.exports.code.sql_notation import is_rewritten, plain_cell
from treeweb.engine.i18n import gettext as _
from treeweb.engine.rules.rule import RuleSet
from treeweb.engine.rules.summary import export_notes, rule_remark
from treeweb.engine.rules.wording import one_line
from treeweb.engine.tables.conditions import Condition, Value
from treeweb.engine.tables.values import Kind, number_text, spelling_key
from treeweb.engine.trees.tree import Tree

# SQL Server allows ten levels of CASE.
DEEPEST = 7
FLAT_UP_TO = 24
# No label is empty, so the empty string can stand for a value that the tree has not seen.
_UNSEEN = "''"
_BLANKS = " ".join(f"WHEN '{text.lower()}' THEN NULL" for text in ("", *ERROR_CELLS))


def sql_text(rule_set: RuleSet, dialect: DialectName = "sqlite", table: str = "data") -> str:
    """`table` may be `schema.table`. There is no semicolon, so the query can be a subquery."""
    writer = _Writer(rule_set, dialect)
    notes = [
        _("Predicts “%(target)s”. Written by TreeWeb for %(database)s.")
        % {"target": rule_set.tree.target, "database": DIALECTS[dialect].title},
        *export_notes(rule_set, ways=False),
        _("NULL and empty text are blanks. A value that the tree has not seen is written ''."),
        _("Text in a number or date column must be plain, or written as in the training file.")
        if writer.rewritten
        else _("Text in a number or date column must be plain, such as 1234.5 or 2025-12-31."),
    ]
    source = (
        "data" if table == "data" else ".".join(map(writer.sql.name, table.split("."))) + " data"
    )
    lines = [
        "SELECT",
        *(f"  -- {one_line(note)}" for note in notes),
        "  data.*,",
        *_indented(list(writer.prediction())),
        f"FROM {source}",
    ]
    return "\n".join(lines) + "\n"


def _indented(lines: Sequence[str]) -> list[str]:
    return [f"  {line}" for line in lines]


def _select_list(columns: Sequence[list[str]]) -> list[str]:
    *others, last = columns
    parted = ([*lines[:-1], f"{lines[-1]},"] for lines in others)
    return _indented([*chain.from_iterable(parted), *last])


def _result_name(tree: Tree) -> str:
    """As in a scored file, the added column never has the name of one that is there."""
    names = (tree.target, *tree.left_out, *(c.name for c in (*tree.columns, *tree.sources)))
    taken = set(map(spelling_key, names))
    choices = chain(["prediction"], (f"prediction ({n})" for n in count(2)))
    return next(name for name in choices if name not in taken)


class _Writer:
    def __init__(self, rule_set: RuleSet, dialect: DialectName) -> None:
        self.rule_set = rule_set
        self.dialect, self.sql = dialect, DIALECTS[dialect]
        self.inputs = {column.name: column for column in inputs_of(rule_set)}
        self.aliases = _aliases(list(self.inputs))
        self.rewritten = [c for c in self.inputs.values() if is_rewritten(c, dialect)]
        self._written: dict[Condition, str] = {}

    def prediction(self) -> Iterator[str]:
        tests = outline(self.rule_set, DEEPEST, FLAT_UP_TO)
        result = _result_name(self.rule_set.tree)
        result = result if result.isalpha() else self.sql.name(result)
        if not self.inputs or not tests:
            yield f"{self._result(tests[0]) if tests else 'NULL'} AS {result}"
            return
        selected = [
            self._named(self._input(column), self.aliases[name])
            for name, column in self.inputs.items()
        ]
        cases = self._cases(tests)
        if checks := self._checks():
            unreadable = ["CASE", *_indented([f"WHEN {c} THEN 1" for c in checks]), "END"]
            selected.append(self._named(unreadable, "unreadable"))
            cases.insert(0, "WHEN unreadable = 1 THEN NULL")
        yield "("
        yield from _indented(["SELECT CASE", *_indented(cases), "END", "FROM (SELECT"])
        yield from _indented(_select_list(selected))
        if plain := [
            self._named(plain_cell(c, self._cell(c), self.dialect), self.aliases[c.name])
            for c in self.rewritten
        ]:
            yield from _indented(
                ["FROM (SELECT", *_select_list(plain), f"{self.sql.once} ) plain".strip()]
            )
        yield f" {self.sql.once} ) inputs"
        yield f") AS {result}"

    def _named(self, lines: list[str], alias: str) -> list[str]:
        return [*lines[:-1], f"{lines[-1]} AS {self.sql.name(alias)}"]

    def _cases(self, tests: Sequence[Test]) -> list[str]:
        lines = []
        for test in tests:
            passes = " AND ".join(map(self._condition, test.conditions)) or "1 = 1"
            if test.inner:
                lines += [f"WHEN {passes} THEN CASE", *_indented(self._cases(test.inner)), "END"]
                continue
            rest = lines and test is tests[-1] and not test.conditions
            start = "ELSE" if rest else f"WHEN {passes} THEN"
            remark = f" -- {rule_remark(test.rule)}" if test.rule else ""
            lines.append(f"{start} {self._result(test)}{remark}")
        return lines

    def _result(self, test: Test) -> str:
        return self.sql.string(self.rule_set.tree.classes[test.rule.label]) if test.rule else "NULL"

    def _condition(self, condition: Condition) -> str:
        if condition in self._written:
            return self._written[condition]
        name = self.sql.name(self.aliases[condition.column])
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
        if isinstance(value, str):
            return self.sql.string(value)
        return self.sql.moment(value) if kind == "date" else number_text(value)

    def _source(self, column: Input) -> str:
        if is_rewritten(column, self.dialect):
            return f"plain.{self.sql.name(self.aliases[column.name])}"
        return self._cell(column)

    def _cell(self, column: Input) -> str:
        cell = f"data.{self.sql.name(column.source)}"
        markers = self.rule_set.tree.settings.blank_markers
        if not markers:
            return cell
        listed = ", ".join(map(self.sql.string, blank_spellings(markers)))
        text = self.sql.exact.format(f"LOWER(LTRIM(RTRIM({self.sql.text.format(cell)})))")
        return f"(CASE WHEN {text} NOT IN ({listed}) THEN {cell} END)"

    def _checks(self) -> list[str]:
        bad = {"number": self.sql.bad_number, "date": self.sql.bad_date}
        checks = (self.sql.of(bad.get(c.kind, ""), self._source(c)) for c in self.inputs.values())
        return [check for check in dict.fromkeys(checks) if check]

    def _input(self, column: Input) -> list[str]:
        if column.kind == "category":
            return self._exactly(self._label(column))
        reading = self.sql.date if column.kind == "date" else self.sql.number
        value = self.sql.of(reading, self._source(column))
        if column.making == "as is":
            return [value]
        labels = [self.sql.string(label) for label in column.labels]
        if column.making in ("month", "weekday"):
            part = getattr(self.sql, column.making).format(value)
            cases = [f"WHEN {i} THEN {label}" for i, label in enumerate(labels)]
            return self._exactly([f"CASE {part}", *_indented(cases), "END"])
        sign, rest = ("<", labels[-1]) if column.making == "bands" else ("=", _UNSEEN)
        cases = [
            f"WHEN {value} {sign} {self._value(key, column.kind)} THEN {label}"
            for key, label in zip(column.keys, labels, strict=False)
        ]
        cases.append(f"WHEN {value} IS NOT NULL THEN {rest}")
        return self._exactly(["CASE", *_indented(cases), "END"])

    def _label(self, column: Input) -> list[str]:
        spaced = self.sql.spaced(f"COALESCE({self.sql.text.format(self._source(column))}, '')")
        known = spellings(column)
        cases = [_BLANKS, *self._look_up(known), f"ELSE {_UNSEEN}"]
        lines = [f"CASE {self.sql.exact.format(f'LOWER({spaced})')}", *_indented(cases), "END"]
        if exact := exact_labels(column):
            raw = self.sql.exact.format(spaced)
            cases = [
                *self._look_up({" ".join(k.split()): v for k, v in exact.items()}),
                f"ELSE {lines[0]}",
                *lines[1:],
            ]
            lines = [f"CASE {raw}", *_indented(cases), "END"]
        return lines

    def _look_up(self, labels: dict[str, str]) -> list[str]:
        """One line for all the spellings of a label."""
        text = self.sql.string
        return [
            " ".join(f"WHEN {text(key)} THEN {text(label)}" for key, _label in pairs)
            for label, pairs in groupby(labels.items(), key=lambda pair: pair[1])
        ]

    def _exactly(self, lines: list[str]) -> list[str]:
        return [*lines[:-1], self.sql.exact.format(lines[-1])]


def _aliases(names: Sequence[str]) -> dict[str, str]:
    """Short names that differ even to a database that ignores case and cuts long names."""
    aliases, taken = {}, {"unreadable"}
    for number, name in enumerate(names, 1):
        alias = one_line(name).encode()[:48].decode(errors="ignore").strip()
        while not alias or alias.casefold() in taken:
            alias = f"{number} {alias}".strip()
        taken.add(alias.casefold())
        aliases[name] = alias
    return aliases
