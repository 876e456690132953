"""Links that let a person in without a password."""

from django.contrib.auth.hashers import make_password
from django.contrib.auth.tokens import default_token_generator
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode
from sesame.utils import get_query_string

from apps.accounts.models import User


def first_administrator() -> User:
    """On the first run this creates the owner, who has no password yet."""
    if found := User.objects.filter(is_superuser=True, is_active=True).order_by("pk").first():
        return found
    owner, _ = User.objects.get_or_create(
        username="owner", defaults={"is_superuser": True, "password": make_password(None)}
    )
    return owner


def sign_in_link(user: User, site_url: str) -> str:
    """Works until it expires or the user's password changes."""
    return site_url + reverse("accounts:link") + get_query_string(user)


def password_link(user: User, site_url: str) -> str:
    """Works once, for three days."""
    key = urlsafe_base64_encode(str(user.pk).encode())
    token = default_token_generator.make_token(user)
    return site_url + reverse("accounts:choose_password", args=[key, token])
