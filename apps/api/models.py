import hashlib
import secrets
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import models
from django.dispatch import receiver
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.accounts.signals import access_withdrawn


def _digest(secret: str) -> str:
    # A secret has 256 random bits, so a slow, salted hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()


class Token(models.Model):
    """Lets a script act as its owner. Only a digest of the secret is stored."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="tokens")
    name = models.CharField(_("What it is for"), max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    created = models.DateTimeField(auto_now_add=True)
    last_used = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.name

    @classmethod
    def issue(cls, owner: User, name: str) -> str:
        secret = f"tw_{secrets.token_urlsafe(32)}"
        cls.objects.create(owner=owner, name=name, digest=_digest(secret))
        return secret

    @classmethod
    def bearer_of(cls, secret: str) -> User | None:
        matching = cls.objects.filter(digest=_digest(secret), owner__is_active=True)
        token = matching.select_related("owner").first()
        if token is None:
            return None
        now = timezone.now()
        # Not on every call: a script that only reads should not queue up to write.
        if token.last_used is None or now - token.last_used > timedelta(minutes=1):
            cls.objects.filter(pk=token.pk).update(last_used=now)
        return token.owner


@receiver(access_withdrawn)
def _revoke_tokens(user: User, **_: Any) -> None:
    user.tokens.all().delete()
