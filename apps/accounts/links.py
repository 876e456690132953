"""Links that let a person in without a password."""

from django.contrib.auth import authenticate
from django.contrib.auth.hashers import make_password
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.http import HttpRequest
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode
from sesame.utils import get_parameters

from apps.accounts.models import User


class _PasswordTokens(PasswordResetTokenGenerator):
    def _make_hash_value(self, user: User, timestamp: int) -> str:
        return super()._make_hash_value(user, timestamp) + user.access_stamp

    def check_token(self, user: User | None, token: str | None) -> bool:
        return user is not None and user.is_active and super().check_token(user, token)


password_tokens = _PasswordTokens()


def first_administrator() -> User:
    """On the first run this creates the owner, who has no password yet."""
    if found := User.objects.filter(is_superuser=True, is_active=True).order_by("pk").first():
        return found
    owner, _ = User.objects.get_or_create(
        username="owner", defaults={"is_superuser": True, "password": make_password(None)}
    )
    return owner


def sign_in_link(user: User, site_url: str) -> str:
    """Works until it expires, the user's password changes or their access is withdrawn."""
    stamp = {"stamp": user.access_stamp} if user.access_stamp else {}
    query = get_parameters(user, scope=user.access_stamp) | stamp
    return site_url + reverse("accounts:link", query=query)


def bearer_of_link(request: HttpRequest) -> User | None:
    stamp = request.GET.get("stamp", "")
    user = authenticate(request, sesame=request.GET.get("sesame", ""), scope=stamp)
    return user if user and user.access_stamp == stamp else None


def password_link(user: User, site_url: str) -> str:
    """Works once, for three days."""
    key = urlsafe_base64_encode(str(user.pk).encode())
    token = password_tokens.make_token(user)
    return site_url + reverse("accounts:choose_password", args=[key, token])
