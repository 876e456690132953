"""Readable words for columns and their values. Pages call them labels; programs never see them."""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated

import msgspec

from treeweb.engine.errors import InputError
from treeweb.engine.tables.conditions import Value
from treeweb.engine.tables.values import Kind, spelling_key, value_text
lazy from treeweb.engine.tables.table import Table, no_such_column

LONGEST_CAPTION = 256
Text = Annotated[str, msgspec.Meta(max_length=LONGEST_CAPTION)]


class Caption(msgspec.Struct, frozen=True, omit_defaults=True):
    """`label` stands for the column's name. `values` go by a value's text."""

    label: Text = ""
    values: dict[str, Text] = {}

    def of[V: Value](self, kind: Kind, value: V) -> V | str:
        return self.values.get(value_text(kind, value)) or value


NO_CAPTION = Caption()


class TableValues(Mapping[str, Sequence[str]]):
    """Each column's values as text, worked out only when they are asked for."""

    def __init__(self, table: Table) -> None:
        self.table = table

    def __getitem__(self, name: str) -> Sequence[str]:
        return self.table[name].as_category().labels

    def __iter__(self) -> Iterator[str]:
        return iter(self.table.names)

    def __len__(self) -> int:
        return len(self.table.columns)


def checked_captions(
    typed: Mapping[str, Caption], known: Mapping[str, Sequence[str]]
) -> dict[str, Caption]:
    """Tidied. `known` has each column's values. No two columns, and no two values of one, may
    come to read alike."""
    names, captions = list(known), {}
    for name, caption in typed.items():
        if name not in names:
            raise no_such_column(name, names)
        values = {value: text for value, raw in caption.values.items() if (text := _tidy(raw))}
        present = known[name] if values else ()
        for value in sorted(values.keys() - present):
            raise InputError("“%(name)s” has no value “%(value)s”.", name=name, value=value)
        _refuse_twins(values, present)
        captions[name] = Caption(_tidy(caption.label), values)
    _refuse_twins({name: each.label for name, each in captions.items() if each.label}, names)
    return captions


def _tidy(text: str) -> str:
    text = " ".join(unicodedata.normalize("NFC", text).replace("\0", "").split())
    if len(text) > LONGEST_CAPTION:
        raise InputError("A label has at most %(limit)s characters.", limit=LONGEST_CAPTION)
    return text


def _refuse_twins(labels: Mapping[str, str], among: Sequence[str]) -> None:
    owners = {spelling_key(each): each for each in among if each not in labels}
    for own, label in labels.items():
        if (other := owners.setdefault(spelling_key(label), own)) != own:
            raise InputError(
                "“%(first)s” and “%(second)s” would both read “%(label)s”. Change one.",
                first=other,
                second=own,
                label=label,
            )
