"""A column's recipe as one SQL expression."""

from collections.abc import Iterator, Mapping
from typing import Any

from treeweb.engine.exports.code.cells.expressions import Expression
from treeweb.engine.exports.code.cells.recipe import Recipe
from treeweb.engine.exports.code.dialects import Dialect
from treeweb.engine.tables.values import number_text


def literal(value: str | float | None, sql: Dialect) -> str:
    if isinstance(value, str):
        return sql.string(value)
    return "NULL" if value is None else number_text(value)


def recipe_lines(recipe: Recipe, cell: str, fields: Mapping[Any, str], sql: Dialect) -> list[str]:
    """Steps that do not need each other share a SELECT, and each SELECT reads the one before.

    Until the end NUL parts the lines, since a column's name can hold a line break.
    """

    def spell(value: Any) -> str:
        return _spelled(value, cell, fields, sql)

    selects = [
        ",\0  ".join(
            f"{sql.exact.format(spell(step)) if step.type == 'text' else spell(step)} AS {name}"
            for name, step in stage.items()
        )
        for stage in recipe.steps.stages(recipe.result)
    ]
    result = spell(recipe.result)
    result = sql.exact.format(result) if recipe.result.type == "text" else result
    if sql.once:
        steps = [f"step_1 AS (SELECT {selects[0]} {sql.once})"]
        steps += (
            f"step_{n + 1} AS (SELECT *, {select} FROM step_{n} {sql.once})"
            for n, select in enumerate(selects[1:], 1)
        )
        text = f"WITH {',\0'.join(steps)}\0SELECT {result}\0FROM step_{len(steps)}"
    else:
        steps = [f"(SELECT {select}) step_{n}" for n, select in enumerate(selects, 1)]
        text = f"SELECT {result}\0FROM {'\0OUTER APPLY '.join(steps)}"
    lines = ["(", *(f"  {line}" for line in text.split("\0")), ")"]
    if recipe.as_stored is None:
        return lines
    return [*f"COALESCE({spell(recipe.as_stored)},".split("\0"), *lines[:-1], "))"]


def _spelled(value: Any, cell: str, fields: Mapping[Any, str], sql: Dialect) -> str:
    if not isinstance(value, Expression):
        return literal(value, sql)

    def spell(operand: Any) -> str:
        return _spelled(operand, cell, fields, sql)

    match value.operation, value.operands:
        case "name", [name]:
            return name
        case "field", [part]:
            return fields[part]
        case "cell_text" | "cell_number", _:
            return sql.operations[value.operation].format(cell)
        case "join", parts:
            return sql.joined(list(map(spell, parts)))
        case "among", [subject, *listed]:
            return f"{spell(subject)} IN ({', '.join(map(spell, listed))})"
        case "has_any", [text, characters]:
            return sql.operations["has_any"].format(spell(text), spell(f"[{characters}]"))
        case "look_up", [subject, table, default]:
            return "\0  ".join(
                _case(f" {sql.exact.format(spell(subject))}", table.items(), default, spell)
            )
        case "case", [cases, default]:
            return "\0  ".join(_case("", cases, default, spell))
    return sql.operations[value.operation].format(*map(spell, value.operands))


def _case(subject: str, cases: Any, default: Any, spell: Any) -> Iterator[str]:
    yield f"CASE{subject}"
    yield from (f"  WHEN {spell(test)} THEN {spell(result)}" for test, result in cases)
    yield f"  ELSE {spell(default)} END"
