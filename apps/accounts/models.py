from datetime import timedelta
from typing import ClassVar

from django.conf import settings
from django.contrib.auth import models as auth
from django.db import models
from django.utils import timezone

from apps.accounts.signals import access_withdrawn


class UserManager(auth.UserManager["User"]):
    use_in_migrations = False

    def get_by_natural_key(self, username: str | None) -> User:
        return self.get(username=User.normalize_username(username or ""))


class User(auth.AbstractUser):
    """An analyst. `is_superuser` marks an administrator, who manages people but not their work."""

    # Sessions and links are signed with this count, so raising it ends all that exist.
    withdrawals = models.PositiveIntegerField(default=0)

    objects: ClassVar[UserManager] = UserManager()

    @classmethod
    def normalize_username(cls, username: str) -> str:
        # Phones capitalise the first letter, and nobody means a different person by it.
        return super().normalize_username(username).lower()

    @property
    def needs_password(self) -> bool:
        """On a laptop each start prints a link. On a team's server that link lands in a log."""
        return bool(settings.PUBLIC_URL) and not self.has_usable_password()

    @property
    def access_stamp(self) -> str:
        """Empty until access is first withdrawn."""
        return str(self.withdrawals or "")

    def get_session_auth_hash(self) -> str:
        return super().get_session_auth_hash() + self.access_stamp

    def withdraw_access(self) -> None:
        """End the person's sessions, links and tokens for good. Their password stays."""
        User.objects.filter(pk=self.pk).update(withdrawals=models.F("withdrawals") + 1)
        self.refresh_from_db(fields=["withdrawals"])
        access_withdrawn.send(User, user=self)

    def switch(self, on: bool) -> None:
        # Switching on withdraws too: nothing that was made before or meanwhile may come to life.
        if User.objects.filter(pk=self.pk, is_active=not on).update(is_active=on):
            self.withdraw_access()


class SignInAttempt(models.Model):
    """A password that was tried and has not proved right."""

    WINDOW = timedelta(minutes=15)

    username = models.TextField(db_index=True)
    address = models.TextField(db_index=True)
    made = models.DateTimeField(auto_now_add=True, db_index=True)

    def __str__(self) -> str:
        return f"{self.username} from {self.address}"

    @classmethod
    def admit(cls, username: str, address: str) -> bool:
        """Count an attempt before its password is checked, so parallel guesses count too.

        The tight limit is for one name at one address: a stranger's guesses then do not lock the
        real person out at once.
        """
        cls.objects.filter(made__lt=timezone.now() - cls.WINDOW).delete()
        attempt = cls.objects.create(username=username, address=address)
        if (
            cls.objects.filter(username=username, address=address).count() > 5
            or cls.objects.filter(username=username).count() > 30
            or cls.objects.filter(address=address).count() > 100
        ):
            attempt.delete()
            return False
        return True
