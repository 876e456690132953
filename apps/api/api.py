"""The JSON API: who is calling, and what an error looks like."""

from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import PermissionDenied, RequestDataTooBig
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe
from django.views.generic import RedirectView
from ninja import NinjaAPI, Swagger
from ninja.errors import ValidationError
from ninja.security import HttpBearer

from apps.accounts.models import User
from apps.api.models import Token
from apps.api.routes import changes, combining, connections, datasets, jobs, predictions, trees
from treeweb.engine.errors import InputError
from treeweb.web.deletions import DELETED, follows_deletion
from treeweb.web.unavailable import NotReady, ask_again_soon, exhaustion


class BearerToken(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        if user := Token.bearer_of(token):
            request.user = user
        return user


api = NinjaAPI(
    title="TreeWeb API",
    version="1",
    description="Make a token under **API tokens** in the account menu, then press Authorize.",
    urls_namespace="api",
    auth=BearerToken(),
    docs=Swagger({"validatorUrl": None, "deepLinking": False}),
)
api.add_router("connections", connections.router, tags=["Connections"])
api.add_router("datasets", datasets.router, tags=["Datasets"])
api.add_router("datasets", combining.router, tags=["Datasets"])
api.add_router("trees", trees.router, tags=["Trees"])
api.add_router("trees", predictions.router, tags=["Predictions"])
api.add_router("trees", changes.router, tags=["Over time"])
api.add_router("jobs", jobs.router, tags=["Jobs"])


@api.exception_handler(Exception)
def explain(request: HttpRequest, error: Exception) -> HttpResponse:
    if isinstance(error, InputError):
        status, detail = 400, str(error)
    elif isinstance(error, PermissionDenied):
        status, detail = 403, str(error)
    elif isinstance(error, RequestDataTooBig):
        status, detail = 413, _("The request is too large. Send the rows as a file.")
    elif reason := exhaustion(error):
        status, detail = 507, str(reason)
    elif follows_deletion(error):
        status, detail = 404, str(DELETED)
    else:
        raise error
    return api.create_response(request, {"detail": detail}, status=status)


@api.exception_handler(NotReady)
def ask_to_wait(request: HttpRequest, error: NotReady) -> HttpResponse:
    return ask_again_soon(api.create_response(request, {"detail": str(error.reason)}, status=503))


@api.exception_handler(ValidationError)
def name_bad_fields(request: HttpRequest, error: ValidationError) -> HttpResponse:
    causes = [
        f"{'.'.join(str(part) for part in each['loc'] if part != 'order')}: {each['msg']}"
        for each in error.errors[:10]
    ]
    return api.create_response(request, {"detail": "; ".join(causes)}, status=422)


def urls() -> tuple[list[URLPattern], str, str]:
    """Routes check a token in place of a session. The reference pages still need sign-in."""
    patterns, app_name, namespace = api.urls
    routes = [pattern for pattern in patterns if isinstance(pattern, URLPattern)]
    for route in routes:
        if route.name == "api-root":
            route.callback = RedirectView.as_view(pattern_name="api:openapi-view")
        if route.name in ("api-root", "openapi-json", "openapi-view"):
            route.callback = require_safe(route.callback)
        else:
            login_not_required(route.callback)
    return routes, app_name, namespace
