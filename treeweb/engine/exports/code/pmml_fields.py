"""PMML's derived fields: from the cells of a file to the values that the rules test."""

import re
from xml.etree.ElementTree import Element

from treeweb.engine.exports.code.inputs import Input, exact_labels, spellings
from treeweb.engine.tables.values import DAY

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_SPACES = "[\\x00-\\x20\u00a0]+"


def tag(name: str, /, *children: Element, text: str | None = None, **attributes: object) -> Element:
    """XML cannot hold most control characters, so a space stands in for each."""
    element = Element(name, {key: _NOT_XML.sub(" ", str(v)) for key, v in attributes.items()})
    element.extend(children)
    element.text = None if text is None else _NOT_XML.sub(" ", text)
    return element


def derived_field(column: Input, name: str, unseen: str) -> Element:
    """A date becomes seconds since 1970, and any kind of category its label."""
    read = column.source if column.kind == "number" else _helper_name(column)
    if column.making == "as is":
        value = _unless_missing(read, _value(column))
        return tag("DerivedField", value, name=name, optype="continuous", dataType="double")
    label = _label(column, unseen) if column.kind == "category" else _made_label(column, unseen)
    value = _unless_missing(read, label)
    return tag("DerivedField", value, name=name, optype="categorical", dataType="string")


def helper_fields(column: Input) -> list[Element]:
    """Steps on the way that need a name, as PMML looks values up only in named fields."""
    source = tag("FieldRef", field=column.source)
    if column.kind == "category":
        spaced = _apply("trimBlanks", _apply("replace", source, _SPACES, " "))
        key = _apply("if", _apply("matches", spaced, "."), _apply("lowercase", spaced))
        return [_helper(column, key, "string")]
    if column.kind == "number":
        return []
    # Pad 2025-12-31 and 2025-12-31 09:30 to a full date and time.
    text = _apply("replace", _apply("trimBlanks", source), " ", "T")
    text = _apply("replace", text, "^(.{10})$", "$1T00:00")
    text = _apply("substring", _apply("concat", text, ":00"), 1, 19)
    moment = _apply("if", _apply("matches", source, "^[^#]*[0-9]"), text)
    return [_helper(column, moment, "dateTime")]


def _helper_name(column: Input) -> str:
    return f"read({column.source})"


def _helper(column: Input, expression: Element, data_type: str) -> Element:
    optype = "categorical" if data_type == "string" else "continuous"
    name = _helper_name(column)
    expression = _unless_missing(column.source, expression)
    return tag("DerivedField", expression, name=name, optype=optype, dataType=data_type)


def _apply(function: str, *arguments: Element | str | int | float) -> Element:
    return tag("Apply", *map(_expression, arguments), function=function)


def _expression(value: Element | str | int | float) -> Element:
    if isinstance(value, Element):
        return value
    data_type = {str: "string", int: "integer", float: "double"}[type(value)]
    return tag("Constant", text=str(value), dataType=data_type)


def _unless_missing(field: str, value: Element) -> Element:
    """Functions refuse a missing value; an "if" with no "else" hands it on."""
    return _apply("if", _apply("isNotMissing", tag("FieldRef", field=field)), value)


def _days(column: Input) -> Element:
    return _apply("dateDaysSinceYear", tag("FieldRef", field=_helper_name(column)), 1970)


def _value(column: Input) -> Element:
    if column.kind == "number":
        return tag("FieldRef", field=column.source)
    seconds = _apply("dateSecondsSinceMidnight", tag("FieldRef", field=_helper_name(column)))
    return _apply("+", _apply("*", _days(column), float(DAY)), seconds)


def _made_label(column: Input, unseen: str) -> Element:
    if column.making == "month":
        month = _apply(
            "substring", _apply("trimBlanks", tag("FieldRef", field=column.source)), 6, 2
        )
        tests = [_apply("equal", month, f"{index + 1:02}") for index in column.keys]
    elif column.making == "weekday":
        value = _apply("modulo", _apply("+", _days(column), 3), 7)
        tests = [_apply("equal", value, index) for index in column.keys]
    else:
        function = "lessThan" if column.making == "bands" else "equal"
        tests = [_apply(function, _value(column), float(key)) for key in column.keys]
    result = _expression(column.labels[-1] if column.making == "bands" else unseen)
    for test, label in reversed(list(zip(tests, column.labels, strict=False))):
        result = _apply("if", test, label, result)
    return result


def _label(column: Input, unseen: str) -> Element:
    known = {re.sub(_SPACES, " ", key).strip(): label for key, label in spellings(column).items()}
    label = (
        _look_up(_helper_name(column), known, defaultValue=unseen) if known else _expression(unseen)
    )
    if exact := exact_labels(column):
        kept_apart = _look_up(column.source, exact)
        label = _apply("if", _apply("isMissing", kept_apart), label, kept_apart)
    return label


def _look_up(field: str, labels: dict[str, str], **attributes: str) -> Element:
    rows = [
        tag("row", tag("data:input", text=key), tag("data:output", text=label))
        for key, label in labels.items()
    ]
    pair = tag("FieldColumnPair", field=field, column="data:input")
    table = tag("InlineTable", *rows)
    return tag(
        "MapValues", pair, table, outputColumn="data:output", dataType="string", **attributes
    )
