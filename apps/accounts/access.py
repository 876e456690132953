"""Who may see and change what. Every object that a user asks for is loaded through `get_for`."""

from enum import IntEnum
from typing import Any, Self

from django.conf import settings
from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import PermissionDenied
from django.db import models, transaction
from django.db.models import Case, Exists, OuterRef, When
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from apps.accounts.models import User
from treeweb.engine.profiling.headers import has_words

Visitor = User | AnonymousUser


class Access(IntEnum):
    VIEW = 1
    EDIT = 2
    OWN = 3


class OwnedQuerySet[OwnedModel: Owned](models.QuerySet[OwnedModel]):
    def visible_to(self, user: Visitor) -> Self:
        """The objects that the user owns or was given, each with `access` set."""
        if not user.is_authenticated:
            return self.none()
        access = Case(
            When(owner=user, then=int(Access.OWN)),
            When(self._lists(user, "editors"), then=int(Access.EDIT)),
            When(self._lists(user, "viewers"), then=int(Access.VIEW)),
            default=0,
        )
        return self.annotate(access=access).filter(access__gte=Access.VIEW)

    def search(self, words: str) -> Self:
        """By name. Matched here, because databases differ in how they fold case and accents."""
        if not words.strip():
            return self
        names = self.values_list("pk", "name")
        return self.filter(pk__in=[pk for pk, name in names if has_words(name, words)])

    def get_for(self, user: Visitor, pk: int, need: Access = Access.VIEW) -> OwnedModel:
        """To an outsider the object does not exist (404); too little access is refused (403)."""
        found = get_object_or_404(self.visible_to(user), pk=pk)
        if found.access >= need:
            return found
        if need == Access.OWN:
            raise PermissionDenied(_("Only the owner can do this."))
        raise PermissionDenied(_("This was shared with you for viewing only."))

    def _lists(self, user: Visitor, role: str) -> Exists:
        people = getattr(self.model, role)
        link = {people.field.m2m_field_name(): OuterRef("pk"), "user": user}
        return Exists(people.through.objects.filter(**link))


class Owned(models.Model):
    """Private until its owner shares it. Subclasses define `get_absolute_url`."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    name = models.CharField(gettext_lazy("Name"), max_length=200)
    viewers = models.ManyToManyField(settings.AUTH_USER_MODEL, related_name="+", blank=True)
    editors = models.ManyToManyField(settings.AUTH_USER_MODEL, related_name="+", blank=True)
    created = models.DateTimeField(auto_now_add=True)
    updated = models.DateTimeField(auto_now=True)

    objects = OwnedQuerySet.as_manager()

    # What the user it was loaded for may do. Set by `visible_to`.
    access: int = 0

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        raise NotImplementedError

    def delete(self, *args: Any, **kwargs: Any) -> tuple[int, dict[str, int]]:
        with transaction.atomic():
            self._lock()
            return super().delete(*args, **kwargs)

    def _lock(self) -> None:
        """Nothing may be attached to the object between the search for its parts and their end."""
        type(self)._base_manager.select_for_update().filter(pk=self.pk).exists()

    @property
    def can_edit(self) -> bool:
        return self.access >= Access.EDIT

    @property
    def is_owner(self) -> bool:
        return self.access == Access.OWN

    @property
    def share_url(self) -> str:
        return reverse("accounts:share", args=[self._meta.app_label, self.pk])

    @property
    def source(self) -> Owned | None:
        """What an editor must also be able to see. It has its own access."""
        return None

    def share_with(self, user: User, access: Access | None) -> None:
        """Give the user this access in place of any they had. None takes it away."""
        for people, level in ((self.viewers, Access.VIEW), (self.editors, Access.EDIT)):
            if access == level:
                people.add(user)
            else:
                people.remove(user)
