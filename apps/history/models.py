"""Documents that are saved at every edit, with undo, redo and named versions."""

import copy
import zlib
from typing import Any, Self

import msgspec
from django.contrib.contenttypes.fields import GenericRelation
from django.contrib.contenttypes.models import ContentType
from django.db import models, transaction
from django.dispatch import Signal
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.access import Owned
from apps.accounts.models import User
from treeweb.engine.errors import InputError
from treeweb.engine.i18n import Message, gettext_noop, message
from treeweb.engine.rules.wording import one_line

NAME_LENGTH = 200
MAX_STEPS = 200
MAX_STEP_BYTES = 20 * 2**20
MAX_VERSIONS = 50
MAX_VERSION_NAME = 100

# Sent with `original` and `twin`, so that other apps can copy what they keep for it.
copied = Signal()


class StaleEdit(InputError):
    def __init__(self) -> None:
        super().__init__(
            gettext_noop(
                "This was changed in another tab or by someone else, so your change was not saved. "
                "You now see the latest state."
            )
        )


class Snapshot(models.Model):
    """A document as it once was. `change` is the edit that undoing or redoing it crosses."""

    class Kind(models.TextChoices):
        UNDO = "undo"
        REDO = "redo"
        VERSION = "version"

    content_type = models.ForeignKey(ContentType, models.CASCADE)
    object_id = models.PositiveBigIntegerField()
    kind = models.CharField(max_length=7, choices=Kind)
    name = models.CharField(max_length=MAX_VERSION_NAME, blank=True)
    packed = models.BinaryField()
    size = models.PositiveIntegerField()
    summary = models.JSONField(default=dict)
    change = models.JSONField(default=dict)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]
        indexes = [models.Index(fields=["content_type", "object_id", "kind"])]

    def __str__(self) -> str:
        return self.name or self.kind

    @property
    def document(self) -> str:
        return zlib.decompress(self.packed).decode()

    @property
    def change_message(self) -> Message:
        return msgspec.convert(self.change, Message)


class LastChange(msgspec.Struct, frozen=True):
    """`how` is "edit", "undo" or "redo"; `before` is the summary that it replaced."""

    how: str
    what: Message
    before: dict[str, Any]


class Revisioned(Owned):
    """`document` is JSON text, and `summary` the few figures that lists show without parsing it.

    Every change names the `revision` it was made from, and raises StaleEdit if that is not the
    stored one. Save other fields with `update_fields`, so that they cannot write an old document.
    """

    document = models.TextField()
    summary = models.JSONField(default=dict)
    revision = models.PositiveIntegerField(default=1)
    latest = models.JSONField(default=dict)
    snapshots = GenericRelation(Snapshot)

    class Meta:
        abstract = True

    @classmethod
    def unused_name(cls, user: User, name: str) -> str:
        """The name, numbered if the user already has one of that name."""
        name = one_line(name)[: NAME_LENGTH - 10]
        alike = cls.objects.filter(owner=user, name__startswith=name)
        taken = set(alike.values_list("name", flat=True))
        numbered = (f"{name} ({number})" for number in range(2, len(taken) + 2))
        return next(candidate for candidate in (name, *numbered) if candidate not in taken)

    def copy_for(self, user: User) -> Self:
        """A copy that is the user's own, shared with no one and without a history."""
        twin = copy.copy(self)
        twin.pk, twin._state.adding = None, True
        twin.owner, twin.revision, twin.latest = user, 1, {}
        twin.name = self.unused_name(user, _("Copy of %(name)s") % {"name": self.name})
        twin.save()
        copied.send(type(self), original=self, twin=twin)
        return twin

    @property
    def last_change(self) -> LastChange | None:
        return msgspec.convert(self.latest, LastChange) if self.latest else None

    def expect(self, revision: int) -> Self:
        if revision != self.revision:
            raise StaleEdit
        return self

    def commit(
        self,
        revision: int,
        document: str,
        what: Message,
        summary: dict[str, Any] | None = None,
        **lasting: Any,
    ) -> None:
        """Save an edit. One that changes nothing leaves no step to undo.

        `lasting` fields are saved with it, and undo does not take them back.
        """
        if self.expect(revision).document == document:
            return
        with transaction.atomic():
            self._replace(document, summary or {}, "edit", what, Snapshot.Kind.UNDO, **lasting)
            self._forget_steps()

    def undo(self, revision: int) -> None:
        self.expect(revision)._step(Snapshot.Kind.UNDO, Snapshot.Kind.REDO)

    def redo(self, revision: int) -> None:
        self.expect(revision)._step(Snapshot.Kind.REDO, Snapshot.Kind.UNDO)

    def next_steps(self) -> dict[str, Message]:
        """What "undo" and "redo" would do, for those that can be done."""
        steps = self.snapshots.exclude(kind=Snapshot.Kind.VERSION)
        newest = steps.order_by().values("kind").annotate(last=models.Max("id")).values("last")
        found = Snapshot.objects.filter(id__in=newest).values_list("kind", "change")
        return {kind: msgspec.convert(change, Message) for kind, change in found}

    def versions(self) -> models.QuerySet[Snapshot]:
        return self.snapshots.filter(kind=Snapshot.Kind.VERSION).defer("packed")

    def name_version(self, revision: int, name: str) -> Snapshot:
        name = " ".join(name.split())
        if not 0 < len(name) <= MAX_VERSION_NAME:
            raise InputError(
                "Give the version a name of at most %(limit)s characters.", limit=MAX_VERSION_NAME
            )
        if self.versions().filter(name=name).exists():
            raise InputError("There is already a version “%(name)s”.", name=name)
        if self.versions().count() >= MAX_VERSIONS:
            raise InputError(
                "At most %(limit)s versions are kept. Delete one first.", limit=MAX_VERSIONS
            )
        return self.expect(revision)._keep(Snapshot.Kind.VERSION, name=name)

    def restore(self, revision: int, version: Snapshot) -> None:
        """Return to a named version. This is an edit like any other, so it can be undone."""
        what = message("Returned to the version “%(name)s”", name=version.name)
        self.commit(revision, version.document, what, version.summary)

    def _step(self, source: Snapshot.Kind, keep_as: Snapshot.Kind) -> None:
        with transaction.atomic():
            step = self.snapshots.filter(kind=source).first()
            if step is None and source == Snapshot.Kind.UNDO:
                raise InputError("There is nothing to undo.")
            if step is None:
                raise InputError("There is nothing to redo.")
            self._replace(step.document, step.summary, source.value, step.change_message, keep_as)
            step.delete()

    def _replace(
        self,
        document: str,
        summary: dict[str, Any],
        how: str,
        what: Message,
        keep_as: Snapshot.Kind,
        **lasting: Any,
    ) -> None:
        fields = {
            **lasting,
            "document": document,
            "summary": summary,
            "revision": self.revision + 1,
            "latest": msgspec.to_builtins(LastChange(how, what, self.summary)),
            "updated": timezone.now(),
        }
        # The revision in the filter makes this a compare-and-swap: of two racing edits one wins.
        if not type(self)._base_manager.filter(pk=self.pk, revision=self.revision).update(**fields):
            raise StaleEdit
        self._keep(keep_as, change=msgspec.to_builtins(what))
        for name, value in fields.items():
            setattr(self, name, value)

    def _keep(self, kind: Snapshot.Kind, **fields: Any) -> Snapshot:
        packed = zlib.compress(self.document.encode(), level=1)
        return self.snapshots.create(
            kind=kind, packed=packed, size=len(packed), summary=self.summary, **fields
        )

    def _forget_steps(self) -> None:
        """Drop what could be redone, and the oldest steps past the limits; never the last one."""
        steps = self.snapshots.exclude(kind=Snapshot.Kind.VERSION).values_list("id", "kind", "size")
        dropped, kept, total = [], 0, 0
        for step, kind, size in steps:
            total += size if kind == Snapshot.Kind.UNDO else 0
            if kind == Snapshot.Kind.REDO or kept == MAX_STEPS or (kept and total > MAX_STEP_BYTES):
                dropped.append(step)
            else:
                kept += 1
        if dropped:
            Snapshot.objects.filter(id__in=dropped).delete()
