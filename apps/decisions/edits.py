"""From what the editor posts to the engine's edits."""

import re
from collections.abc import Collection
from typing import Any, NamedTuple, get_args

from django.http import QueryDict
from msgspec.structs import replace

from treeweb.engine.decisions.editing import nodes as editing
from treeweb.engine.decisions.editing.values import change_value, delete_value
from treeweb.engine.decisions.modelling.fields import stored_name, stored_number
from treeweb.engine.decisions.modelling.model import MAX_FORMULA, Criterion, Goal, Kind, Model
from treeweb.engine.decisions.modelling.naming import branch_name
from treeweb.engine.errors import InputError
from treeweb.engine.i18n import Message, message

_NODE_FIELDS = {
    "label": stored_name,
    "name": stored_name,
    "note": stored_name,
    "probability": stored_number,
    "payoff": stored_number,
}


class Edit(NamedTuple):
    """`select` is the node to show next, and `branch` one whose name is to be typed next."""

    model: Model
    what: Message
    select: int | None = None
    branch: int | None = None


def _unknown() -> InputError:
    return InputError("That did not work. Reload the page and try again.")


def _one_of(text: str | None, choices: Collection[str]) -> Any:
    if text not in choices:
        raise _unknown()
    return text


def _node_id(model: Model, text: str | None) -> int:
    return int(_one_of(text, {str(node_id) for node_id in model.positions}))


def edited(model: Model, data: QueryDict) -> Edit:
    match data.get("action"):
        case "setting":
            return Edit(_with_setting(model, data), message("Changed the criterion"))
        case "value" | "delete-value":
            return Edit(_with_value(model, data), message("Changed the named values"))
    return _edited_node(model, _node_id(model, data.get("target")), data)


def _with_setting(model: Model, data: QueryDict) -> Model:
    field = _one_of(data.get("field"), ("goal", "criterion", "risk_tolerance", "risk_weight"))
    typed = data.get("value", "")
    choices = {"goal": get_args(Goal), "criterion": get_args(Criterion)}.get(field)
    return replace(model, **{field: _one_of(typed, choices) if choices else stored_number(typed)})


def _with_value(model: Model, data: QueryDict) -> Model:
    if not re.fullmatch("[0-9]{1,9}", target := data.get("target", "")):
        raise _unknown()
    value_id = int(target)
    if data["action"] == "delete-value":
        return delete_value(model, value_id)
    field = _one_of(data.get("field"), ("name", "value", "low", "high"))
    typed = data.get("value", "")
    text = stored_name(typed, MAX_FORMULA) if field == "name" else stored_number(typed)
    return change_value(model, value_id, field, text)


def _edited_node(model: Model, target: int, data: QueryDict) -> Edit:
    position, new_id = model.positions[target], editing.next_id(model)
    name, parent = branch_name(model, position)[:60], model.nodes[position].parent
    actions = ("set", "kind", "add", "delete", "duplicate", "paste", "insert", "up", "down")
    match _one_of(data.get("action"), actions):
        case "set":
            field = _one_of(data.get("field"), _NODE_FIELDS)
            change = {target: {field: _NODE_FIELDS[field](data.get("value", ""))}}
            return Edit(editing.set_fields(model, change), message("Changed “%(name)s”", name=name))
        case "kind":
            changed = editing.set_kind(model, target, _one_of(data.get("kind"), get_args(Kind)))
            what = message("Changed what follows “%(name)s”", name=name)
            return Edit(changed, what, target, new_id if new_id in changed.positions else None)
        case "add":
            return Edit(
                editing.add_branch(model, target), message("Added a branch"), target, new_id
            )
        case "delete":
            what = message("Deleted “%(name)s”", name=name)
            return Edit(editing.delete_branch(model, target), what, parent)
        case "duplicate":
            what = message("Duplicated “%(name)s”", name=name)
            return Edit(editing.duplicate_branch(model, target), what, parent, new_id)
        case "paste":
            pasted = editing.paste(model, _node_id(model, data.get("source")), target)
            return Edit(pasted, message("Pasted after “%(name)s”", name=name), target)
        case "insert":
            kind = _one_of(data.get("kind"), ("decision", "chance"))
            what = message("Inserted a node at “%(name)s”", name=name)
            return Edit(editing.insert_before(model, target, kind), what, target, new_id)
        case direction:
            moved = editing.move_branch(model, target, -1 if direction == "up" else 1)
            return Edit(moved, message("Moved “%(name)s”", name=name))
