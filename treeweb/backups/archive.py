"""The layout of a backup, a zip file.

manifest.json      the release, and the migrations that give the tables their shape
tables/NAME.jsonl  a JSON object a row
files/NAME         each stored file that a row names, and perhaps some deleted meanwhile
"""

from collections.abc import Iterable
from typing import Any, Literal

import msgspec
from django.apps import apps
from django.db import models

MANIFEST = "manifest.json"


class Manifest(msgspec.Struct):
    format: Literal["treeweb-backup-1"]
    release: str
    migrations: list[tuple[str, str]]


def own_apps() -> list[str]:
    return [config.label for config in apps.get_app_configs() if config.name.startswith("apps.")]


def backed_up(candidates: Iterable[type[models.Model]]) -> list[type[models.Model]]:
    """Our tables but for the running workers, and the content types by whose ids history goes."""
    labels = [*own_apps(), "contenttypes"]
    return [
        model
        for model in candidates
        if model._meta.app_label in labels and model._meta.label != "jobs.Worker"
    ]


def table_entry(model: type[models.Model]) -> str:
    return f"tables/{model._meta.db_table}.jsonl"


def file_entry(name: str) -> str:
    return f"files/{name}"


def file_columns(model: type[models.Model]) -> list[str]:
    return [field.attname for field in model._meta.fields if isinstance(field, models.FileField)]


def encode_row(row: dict[str, Any]) -> bytes:
    """A connection's password stays behind, even though it is encrypted."""
    return msgspec.json.encode(row | {"sealed": ""} if "sealed" in row else row) + b"\n"


def decode_row(model: type[models.Model], line: bytes) -> models.Model:
    row = msgspec.json.decode(line)
    return model(**{each.attname: each.to_python(row[each.attname]) for each in model._meta.fields})
