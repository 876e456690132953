"""Edits of the named values. Each takes a model and a value's id, and returns a new model."""

from collections.abc import Callable, Iterable

from msgspec.structs import replace

from treeweb.engine.decisions.modelling.fields import stored_name, stored_number
from treeweb.engine.decisions.modelling.formulas import is_name, split_formula
from treeweb.engine.decisions.modelling.model import (
    MAX_FORMULA,
    REST,
    Model,
    NamedValue,
    check_model,
)
from treeweb.engine.errors import InputError
from treeweb.engine.tables.values import spelling_key

_BLANK = NamedValue("", "")


def change_value(model: Model, value_id: int, field: str, text: str) -> Model:
    """An id past the last adds a value, and a value with nothing typed is dropped.

    A new name replaces the old one in every formula.
    """
    values = _by_id(model)
    if value_id not in values and value_id < model.value_ids[-1]:
        raise InputError("This named value no longer exists.")
    old = values.get(value_id, _BLANK)
    if field == "name":
        others = {spelling_key(named.name) for key, named in values.items() if key != value_id}
        model = _renamed(model, old.name, text, others)
        values = _by_id(model)
    values[value_id] = replace(values.get(value_id, _BLANK), **{field: text})
    return _with_values(model, values.items())


def add_values(model: Model, values: Iterable[NamedValue]) -> Model:
    return _with_values(model, [*_by_id(model).items(), *enumerate(values, model.value_ids[-1])])


def delete_value(model: Model, value_id: int) -> Model:
    """Deleting it again changes nothing."""
    return _with_values(model, (_by_id(model) | {value_id: _BLANK}).items())


def _by_id(model: Model) -> dict[int, NamedValue]:
    unnumbered = (replace(named, id=None) for named in model.values)
    return dict(zip(model.value_ids, unnumbered, strict=False))


def _with_values(model: Model, values: Iterable[tuple[int, NamedValue]]) -> Model:
    kept = enumerate(pair for pair in values if pair[1] != _BLANK)
    numbered = (replace(named, id=None if key == place else key) for place, (key, named) in kept)
    return check_model(replace(model, values=tuple(numbered)))


def _renamed(model: Model, old: str, new: str, others: set[str]) -> Model:
    """Formulas could not follow an unfit name, nor find their way back from it: it is refused."""
    key = spelling_key(old)
    if not is_name(old) or key in (*others, REST):
        return model

    def follow(text: str) -> str:
        parts = split_formula(text)
        places = [i for i, part in enumerate(parts) if spelling_key(part.strip("= ")) == key]
        if not places:
            return text
        if not is_name(new) or stored_number(new) == REST:
            raise InputError(
                "A name starts with a letter, has none of + - * / ( ) = and is not “rest”."
            )
        if spelling_key(new) in others:
            raise InputError("Two values are named “%(name)s”.", name=new)
        for i in places:
            parts[i] = parts[i].replace(parts[i].strip("= "), new)
        return stored_name("".join(parts), MAX_FORMULA)

    return _with_formulas(model, follow)


def _with_formulas(model: Model, change: Callable[[str], str]) -> Model:
    return replace(
        model,
        risk_tolerance=change(model.risk_tolerance),
        risk_weight=change(model.risk_weight),
        values=tuple(
            replace(v, value=change(v.value), low=change(v.low), high=change(v.high))
            for v in model.values
        ),
        nodes=tuple(
            replace(n, probability=change(n.probability), payoff=change(n.payoff))
            for n in model.nodes
        ),
    )
