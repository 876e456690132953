"""Connections to databases and folders. Administrators make them, and choose who may use each."""

import base64
from pathlib import Path
from typing import Self

from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings
from django.db import models
from django.utils.crypto import salted_hmac

from apps.accounts.access import Visitor
from apps.jobs.fields import JSONText
from treeweb.engine.errors import InputError
from treeweb.engine.sources.address import Address, Guard
lazy from treeweb.engine.sources.database import Database
lazy from treeweb.engine.sources.engines import connect


def _cipher() -> Fernet:
    key = salted_hmac("connection passwords", "", algorithm="sha256").digest()
    return Fernet(base64.urlsafe_b64encode(key))


def guard(seconds: float) -> Guard:
    private = (settings.DATA_DIR, Path(settings.MEDIA_ROOT))
    return Guard(seconds, tuple(settings.SOURCE_FOLDERS), private)


class ConnectionQuerySet(models.QuerySet["Connection"]):
    def usable_by(self, user: Visitor) -> Self:
        """An administrator too must be among its people."""
        return self.filter(people=user) if user.is_authenticated else self.none()


class Connection(models.Model):
    """`address` has no secret in it. `sealed` is the whole address, encrypted with the secret key,
    and is left out of backups. `tables` are those that the last look found."""

    name = models.CharField(max_length=100, unique=True)
    address = models.TextField()
    has_secrets = models.BooleanField(default=False)
    sealed = models.TextField(blank=True)
    seconds = models.PositiveIntegerField(default=600)
    people = models.ManyToManyField(settings.AUTH_USER_MODEL, related_name="+", blank=True)
    tables = JSONText(default=list)

    objects = ConnectionQuerySet.as_manager()

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    @property
    def takes_queries(self) -> bool:
        return Address.parse(self.address).engine != "file"

    def point_at(self, address: Address) -> None:
        self.address, self.has_secrets = address.url(), bool(address.secrets)
        whole = address.url(with_secrets=True).encode()
        self.sealed = _cipher().encrypt(whole).decode() if self.has_secrets else ""

    def whole_address(self) -> Address | None:
        """None after a restore or a change of the secret key, until the password is given again."""
        if not self.has_secrets:
            return Address.parse(self.address)
        try:
            return Address.parse(_cipher().decrypt(self.sealed).decode())
        except InvalidToken:
            return None

    def open(self) -> Database:
        if (address := self.whole_address()) is None:
            raise InputError(
                "An administrator has to enter the password of the connection “%(name)s” again.",
                name=self.name,
            )
        return connect(address, guard(self.seconds))
