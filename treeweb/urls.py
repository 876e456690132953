from django.contrib.auth.decorators import login_not_required
from django.urls import include, path
from django.views.decorators.http import require_POST, require_safe
from django.views.generic import RedirectView
from django.views.i18n import set_language

from apps.api import api
from apps.jobs.health import health

urlpatterns = [
    path("health/", health, name="health"),
    path("", require_safe(RedirectView.as_view(url="/datasets/")), name="home"),
    path("language/", login_not_required(require_POST(set_language)), name="set_language"),
    path("account/", include("apps.accounts.urls")),
    path("account/tokens/", include("apps.api.urls")),
    path("api/v1/", api.urls()),
    path("jobs/", include("apps.jobs.urls")),
    path("connections/", include("apps.connections.urls")),
    path("datasets/", include("apps.datasets.urls")),
    path("datasets/", include("apps.profiling.urls")),
    path("trees/", include("apps.trees.urls")),
    path("trees/", include("apps.quality.urls")),
    path("trees/", include("apps.rules.urls")),
    path("trees/", include("apps.scoring.urls")),
    path("trees/", include("apps.changes.urls")),
    path("decisions/", include("apps.decisions.urls")),
]
