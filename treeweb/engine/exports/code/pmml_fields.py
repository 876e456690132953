"""A column's recipe as PMML's derived fields."""

import re
from collections.abc import Mapping
from typing import Any
from xml.etree.ElementTree import Element

from treeweb.engine.errors import InputError
from treeweb.engine.exports.code.cells.expressions import Expression
from treeweb.engine.exports.code.cells.recipe import Recipe
from treeweb.engine.exports.code.dialects import PLAIN_NUMBER

_CONTROLS = "[\\x00-\\x08\\x0b\\x0c\\x0e-\\x1f\\x{fffe}\\x{ffff}]"
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_FUNCTIONS = {"<": "lessThan", ">=": "greaterOrEqual", "=": "equal", "missing": "isMissing"}
_FUNCTIONS |= {"lower": "lowercase", "trim": "trimBlanks", "length": "stringLength"}
_FUNCTIONS |= {"join": "concat", "among": "isIn", "power": "pow"}


def tag(name: str, /, *children: Element, text: str | None = None, **attributes: object) -> Element:
    """XML cannot hold most control characters, so a space stands in for each."""
    element = Element(name, {key: _NOT_XML.sub(" ", str(v)) for key, v in attributes.items()})
    element.extend(children)
    element.text = None if text is None else _NOT_XML.sub(" ", text)
    return element


def derived_fields(
    recipe: Recipe, source: str, name: str, is_text: bool, others: Mapping[Any, str]
) -> list[Element]:
    """The last is `name`. `is_text` says whether the field `source` holds text or numbers.

    `others` has the fields that a formula can read.
    """
    steps = [step for stage in recipe.steps.stages(recipe.result) for step in stage.items()]
    fields = [(f"{name}.{step}", value) for step, value in steps] + [(name, recipe.result)]
    speller = _Speller(source, name, is_text, others)
    return [
        tag(
            "DerivedField",
            speller.element(value),
            name=field,
            optype="categorical" if value.type == "text" else "continuous",
            dataType="string" if value.type == "text" else "double",
        )
        for field, value in fields
    ]


def constant(value: str | float | None, data_type: str = "double") -> Element:
    if value is None:
        return tag("Constant", missing="true")
    return tag(
        "Constant", text=str(value), dataType="string" if isinstance(value, str) else data_type
    )


def _pattern(text: str, special: str = r"[^\w␣]") -> str:
    """The text as a regular expression, or the inside of a class, that XML can hold."""
    return re.sub(special, lambda found: f"\\x{{{ord(found[0]):x}}}", text)


class _Speller:
    def __init__(self, source: str, name: str, is_text: bool, others: Mapping[Any, str]) -> None:
        self.source, self.name, self.is_text, self.others = source, name, is_text, others

    def apply(self, function: str, *operands: Any) -> Element:
        return tag("Apply", *map(self.element, operands), function=function)

    def element(self, value: Any) -> Element:
        if not isinstance(value, Expression):
            return value if isinstance(value, Element) else constant(value)
        apply, cell = self.apply, tag("FieldRef", field=self.source)
        match value.operation, value.operands:
            case "name", [step]:
                return tag("FieldRef", field=f"{self.name}.{step}")
            case "field", [part]:
                return tag("FieldRef", field=self.others[part])
            case "floor", [number]:
                # PMML's own floor gives an integer, which overflows at two billion.
                return apply("rint", apply("-", number, apply("modulo", number, 1)))
            case "spell", [whole]:
                return apply("formatNumber", whole, "%.0f")
            case "precedes", _:
                raise InputError(
                    "PMML cannot tell which of two texts comes first, as a formula of this tree "
                    "does. Export it as SQL or Python."
                )
            case "cell_text", _:
                text = apply("replace", cell, _CONTROLS, " ")
                return apply("if", apply("isMissing", cell), "", text)
            case "cell_number", _:
                return constant(None) if self.is_text else cell
            case "number", [text]:
                # The field's type turns the text into a number.
                return apply("if", apply("matches", text, PLAIN_NUMBER), text)
            case "digits" | "integer" | "constant", [operand]:
                return self.element(operand)
            case "coalesce", [first, second]:
                return apply("if", apply("isMissing", first), second, first)
            case "has_any", [text, characters]:
                return apply("matches", text, f"[{_pattern(characters, r'[^\w-]')}]")
            case "replace", [text, old, new]:
                return apply("replace", text, _pattern(old), re.sub(r"[$\\]", r"\\\g<0>", new))
            case "before", [text, mark]:
                return apply("replace", text, f"(?s){_pattern(mark)}.*", "")
            case "last", [text, count]:
                return apply("replace", text, f"(?s)^.*(.{{{count}}})$", "$1")
            case "part", [text, *places]:
                whole = (constant(n, "integer") if isinstance(n, int) else n for n in places)
                return apply("substring", text, *whole)
            case "look_up", [subject, table, default]:
                found = look_up(f"{self.name}.{subject.operands[0]}", table)
                return self.element(Expression("coalesce", (found, default)))
            case "case", [cases, default]:
                for test, result in reversed(cases):
                    default = apply("if", test, result, default)
                return self.element(default)
        return apply(_FUNCTIONS.get(value.operation, value.operation), *value.operands)


def look_up(field: str, table: dict[str, str]) -> Element:
    rows = [
        tag("row", tag("data:input", text=key), tag("data:output", text=label))
        for key, label in table.items()
    ]
    pair = tag("FieldColumnPair", field=field, column="data:input")
    inline = tag("InlineTable", *rows)
    return tag("MapValues", pair, inline, outputColumn="data:output", dataType="string")
