from django.http import HttpRequest
from django_htmx.middleware import HtmxDetails

from apps.accounts.models import User


class SignedInRequest(HttpRequest):
    """The type of request that a view gets once the middleware has let it through."""

    user: User
    htmx: HtmxDetails
