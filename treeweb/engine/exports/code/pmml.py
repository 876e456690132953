"""Rules as a PMML 4.4 tree model, in which the first child that matches is taken."""

from collections.abc import Collection, Mapping, Sequence
from itertools import compress
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from msgspec.structs import replace

from treeweb.engine.exports.code.caveats import unread_columns
from treeweb.engine.exports.code.cells.recipe import recipe, value_of_stored
from treeweb.engine.exports.code.inputs import Calculation, Input, inputs_of, parts_of, unused
from treeweb.engine.exports.code.outline import Test, outline
from treeweb.engine.exports.code.pmml_fields import derived_fields, tag
from treeweb.engine.exports.code.pmml_outputs import output_fields
from treeweb.engine.rules.results import result_notes, rule_results
from treeweb.engine.rules.rule import RuleSet
from treeweb.engine.rules.summary import export_notes
from treeweb.engine.tables.conditions import Condition, Value
from treeweb.engine.tables.notation import PLAIN
from treeweb.engine.tables.notation.spelling import ERROR_CELLS
from treeweb.engine.tables.values import number_text
from treeweb.engine.trees.tree import Tree

# XML parsers refuse documents that nest much deeper.
DEEPEST = 60
_NAMESPACES = {
    "xmlns": "http://www.dmg.org/PMML-4_4",
    "xmlns:data": "http://jpmml.org/jpmml-model/InlineTable",
}
_NO_NUMBER = ("", " ", "?", "-", "NA", "N/A", "n/a", "NaN", "NULL", "null", "None")


def pmml_bytes(rule_set: RuleSet) -> bytes:
    tree, inputs = rule_set.tree, inputs_of(rule_set)
    markers, parts = tree.settings.blank_markers, parts_of(inputs)
    sources = {p.source: p for p in parts if isinstance(p, Input) and not p.calculation}
    target = unused(tree.target.name, sources)
    field_of = {p: _field_name(p, name, [*sources, target], markers) for p, name in parts.items()}
    names = {column.name: field_of[column.part] for column in inputs}
    derived, readable = _transformations(field_of, markers)

    fields = [_target_field(tree, target), *(_data_field(c, markers) for c in sources.values())]
    used = [tag("MiningField", name=target, usageType="target")]
    used += (tag("MiningField", name=name) for name in sources)
    tests = outline(rule_set, DEEPEST, flat_up_to=0) or [Test(())]
    root = _node(rule_set, Test((), inner=tests), names)
    # A row that fails the root's test gets no prediction.
    root[0] = _compound("and", [_predicate(c, c.column) for c in readable])
    model = tag(
        "TreeModel",
        tag("MiningSchema", *used),
        tag("Output", *output_fields(rule_set, names, readable, [*sources, target])),
        *([tag("LocalTransformations", *derived)] if derived else []),
        root,
        functionName="classification" if tree.classes else "regression",
        splitCharacteristic="multiSplit",
        missingValueStrategy="none",
        noTrueChildStrategy="returnNullPrediction",
    )
    # Evaluators number the nodes that have no id, and would clash with the rules' numbers.
    for place, node in enumerate(model.iter("Node")):
        node.attrib.setdefault("id", f"node {place}")
    notes = result_notes(tree) + export_notes(rule_set, fallbacks=False)
    notes += unread_columns(rule_set, "pmml")
    annotations = (tag("Annotation", text=note) for note in notes)
    header = tag("Header", tag("Application", name="TreeWeb"), *annotations)
    dictionary = tag("DataDictionary", *fields, numberOfFields=len(fields))
    document = tag("PMML", header, dictionary, model, version="4.4", **_NAMESPACES)
    ElementTree.indent(document, " ")
    return ElementTree.tostring(document, encoding="UTF-8", xml_declaration=True) + b"\n"


def _is_plain_number(column: Input, markers: Sequence[str]) -> bool:
    """Other columns arrive as text, since an evaluator would take 523.000 for 523."""
    as_read = replace(column.notation, header="")
    return column.kind == "number" and as_read == PLAIN and not markers


def _field_name(
    part: Input | Calculation, name: str, taken: Collection[str], markers: Sequence[str]
) -> str:
    if isinstance(part, Input) and part.making == "as is" and _is_plain_number(part, markers):
        return part.source
    return unused(f"prepared({name})", taken)


def _transformations(
    fields: Mapping[Input | Calculation, str], markers: Sequence[str]
) -> tuple[list[Element], list[Condition]]:
    """The derived fields, and the tests of them that a row passes if its cells can be read."""
    labels = {label for part in fields if isinstance(part, Input) for label in part.labels}
    unseen, derived, readable = unused("unseen", labels), [], []
    for part, name in fields.items():
        source, is_text = "", True
        if isinstance(part, Input):
            source = fields[part.calculation] if part.calculation else part.source
            is_text = bool(part.calculation) or not _is_plain_number(part, markers)
        if name == source:
            continue
        if isinstance(part, Input) and not is_text:
            reading = value_of_stored(part, unseen)
        else:
            reading = recipe(part, markers, unseen)
        derived += derived_fields(reading, source, name, is_text, fields)
        if reading.unreadable is not None:
            readable.append(Condition(name, excluded=(reading.unreadable,), blank=True))
    return derived, readable


def _target_field(tree: Tree, name: str) -> Element:
    if not tree.classes:
        return tag("DataField", name=name, optype="continuous", dataType="double")
    classes = (tag("Value", value=label) for label in tree.classes)
    return tag("DataField", *classes, name=name, optype="categorical", dataType="string")


def _data_field(column: Input, markers: Sequence[str]) -> Element:
    if not _is_plain_number(column, markers):
        return tag("DataField", name=column.source, optype="categorical", dataType="string")
    blanks = (tag("Value", value=text, property="missing") for text in (*ERROR_CELLS, *_NO_NUMBER))
    return tag("DataField", *blanks, name=column.source, optype="continuous", dataType="double")


def _node(rule_set: RuleSet, test: Test, names: dict[str, str]) -> Element:
    passes = _compound("and", [_predicate(c, names[c.column]) for c in test.conditions])
    rule = test.rule
    if rule is None:
        # A node none of whose children matches gives no prediction.
        inner = [_node(rule_set, child, names) for child in test.inner]
        return tag("Node", passes, *(inner or [tag("Node", tag("False"))]))
    tree = rule_set.tree
    # A class that is not listed has no rows. With many classes, that is most of them.
    counts = compress(zip(tree.classes, rule.sums, strict=False), rule.sums)
    mix = [tag("ScoreDistribution", value=c, recordCount=number_text(n)) for c, n in counts]
    score = rule_results(tree, rule)["prediction"]
    name = [tag("Extension", name="name", value=rule.name)] if rule.name else []
    size = number_text(tree.target.size(rule))
    return tag("Node", *name, passes, *mix, id=rule.number, score=score, recordCount=size)


def _compound(operator: str, parts: Sequence[Element]) -> Element:
    if len(parts) > 1:
        return tag("CompoundPredicate", *parts, booleanOperator=operator)
    return parts[0] if parts else tag("True" if operator == "and" else "False")


def _predicate(condition: Condition, field: str) -> Element:
    parts = [
        _simple(field, operator, bound)
        for operator, bound in (("greaterOrEqual", condition.low), ("lessThan", condition.high))
        if bound is not None
    ]
    if condition.values is not None:
        parts.append(_among(field, condition.values, inside=True))
    elif condition.excluded:
        parts.append(_among(field, condition.excluded, inside=False))
    filled = _compound(
        "and", parts or [tag("SimplePredicate", field=field, operator="isNotMissing")]
    )
    if not condition.blank:
        return filled
    blank = tag("SimplePredicate", field=field, operator="isMissing")
    return blank if condition.values == () else _compound("or", [blank, filled])


def _simple(field: str, operator: str, value: Value) -> Element:
    text = value if isinstance(value, str) else number_text(value)
    return tag("SimplePredicate", field=field, operator=operator, value=text)


def _among(field: str, values: Sequence[Value], inside: bool) -> Element:
    # Evaluators disagree on quotation marks and backslashes in an array, so those go one by one.
    plain = [v for v in values if isinstance(v, str) and v.isprintable() and not {*v} & {*'"\\'}]
    if len(values) < 2 or len(plain) < len(values):
        operator, joint = ("equal", "or") if inside else ("notEqual", "and")
        return _compound(joint, [_simple(field, operator, value) for value in values])
    array = tag("Array", text=" ".join(f'"{value}"' for value in plain), type="string")
    operator = "isIn" if inside else "isNotIn"
    return tag("SimpleSetPredicate", array, field=field, booleanOperator=operator)
