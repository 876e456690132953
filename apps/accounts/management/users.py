from django.core.management import CommandError

from apps.accounts.links import first_administrator
from apps.accounts.models import User


def named_user(username: str | None) -> User:
    """Without a name, the first administrator."""
    try:
        return User.objects.get_by_natural_key(username) if username else first_administrator()
    except User.DoesNotExist:
        raise CommandError(f"There is no user called {username}.") from None
