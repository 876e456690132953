"""A PMML model's outputs. What the tree does not give itself is looked up by the rule's number."""

from collections.abc import Collection, Mapping, Sequence
from xml.etree.ElementTree import Element

from treeweb.engine.exports.code.inputs import unused
from treeweb.engine.exports.code.pmml_fields import constant, look_up, tag
from treeweb.engine.rules.results import json_results, result_kinds
from treeweb.engine.rules.rule import RuleSet
from treeweb.engine.tables.conditions import Condition

_FEATURES = {"prediction": "predictedValue", "rule": "entityId"}


def output_fields(
    rule_set: RuleSet,
    fields: Mapping[str, str],
    readable: Sequence[Condition],
    taken: Collection[str],
) -> list[Element]:
    """`fields` has each column's field. A row that fails one of `readable`, which test fields,
    gets no answer."""
    tree, kinds = rule_set.tree, result_kinds(rule_set.tree)
    # The tree's own score for a date is in seconds.
    features = {name: each for name, each in _FEATURES.items() if kinds[name] != "date"}
    outputs = [
        tag(
            "OutputField",
            name=unused(name, taken),
            feature=feature,
            dataType="double" if name == "prediction" and not tree.classes else "string",
        )
        for name, feature in features.items()
    ]
    if not tree.target.own_results or not rule_set.shown:
        return outputs
    # For a row with no answer JPMML leaves the field "rule" undefined, and fails on reading it.
    answered = _passes_all(readable, {test.column: test.column for test in readable})
    if rule_set.is_partial:
        matches = (_passes_all(rule.conditions, fields) for rule in rule_set.shown)
        answered = _apply("and", answered, _apply("or", _truth(False), *matches))
    results = [json_results(tree, rule) for rule in rule_set.shown]
    for name, kind in kinds.items():
        if name not in features:
            table = {str(each["rule"]): str(each[name]) for each in results}
            field = tag(
                "OutputField",
                _apply("if", answered, look_up(unused("rule", taken), table)),
                name=unused(name, taken),
                feature="transformedValue",
                optype="continuous" if kind == "number" else "categorical",
                dataType="double" if kind == "number" else "string",
            )
            outputs.append(field)
    return outputs


def _apply(function: str, *operands: Element) -> Element:
    return tag("Apply", *operands, function=function)


def _truth(value: bool) -> Element:
    return tag("Constant", text=str(value).lower(), dataType="boolean")


def _all(parts: Sequence[Element]) -> Element:
    return _apply("and", *parts) if len(parts) > 1 else next(iter(parts), _truth(True))


def _passes_all(conditions: Sequence[Condition], fields: Mapping[str, str]) -> Element:
    return _all([_passes(c, tag("FieldRef", field=fields[c.column])) for c in conditions])


def _passes(condition: Condition, field: Element) -> Element:
    parts = [
        _apply(function, field, constant(bound))
        for function, bound in (("greaterOrEqual", condition.low), ("lessThan", condition.high))
        if bound is not None
    ]
    for function, values in (("isIn", condition.values), ("isNotIn", condition.excluded)):
        parts += [_apply(function, field, *map(constant, values))] if values else []
    filled = _truth(False) if condition.values == () else _all(parts)
    return _apply("if", _apply("isMissing", field), _truth(condition.blank), filled)
