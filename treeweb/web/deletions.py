"""Telling a bug from the failure that follows when someone deletes what is being worked on.

That failure takes many forms: a missing row or file, a broken foreign key, an update of nothing.
So the question asked is whether anything that the work had read is gone.
"""

import logging
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from django.db import models
from django.db.models.base import ModelState
from django.db.models.signals import post_init

from treeweb.engine.i18n import message

logger = logging.getLogger(__name__)

DELETED = message(
    "What you were working on has just been deleted, in another tab or by someone else."
)

Row = tuple[type[models.Model], Any]
_read: ContextVar[list[tuple[ModelState, list[Row]]] | None] = ContextVar("read", default=None)


def watch(model: type[models.Model]) -> None:
    """Users can delete rows of this model."""
    post_init.connect(_note, model)


def _note(instance: models.Model, **_: Any) -> None:
    if (read := _read.get()) is None:
        return
    rows: list[Row] = [(type(instance), instance.pk)]
    for field in instance._meta.fields:
        if isinstance(field, models.ForeignKey):
            rows.append((field.target_field.model, vars(instance).get(field.attname)))
    read.append((instance._state, rows))


@contextmanager
def noting_reads() -> Iterator[None]:
    """Goes around one request or one job."""
    token = _read.set([])
    try:
        yield
    finally:
        _read.reset(token)


def follows_deletion(error: Exception) -> bool:
    """Whether a row that was read within `noting_reads`, or one that it points to, is gone."""
    keys = defaultdict(set)
    for state, rows in _read.get() or ():
        for model, key in rows:
            if key is not None and not state.adding:
                keys[model].add(key)
    for model, read in keys.items():
        if model._base_manager.filter(pk__in=read).count() < len(read):
            logger.info("%s: %r, as it was deleted meanwhile", model._meta.label, error)
            return True
    return False
