"""What administrators do with connections."""

import logging

from django.conf import settings
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from apps.accounts.requests import SignedInRequest
from apps.connections.forms import ConnectionForm
from apps.connections.models import Connection
from apps.connections.tasks import start_listing
from apps.jobs.models import Job
from treeweb.web.responses import go_to

logger = logging.getLogger(__name__)

EXAMPLES = (
    ("PostgreSQL", "postgresql://reader@db.example.org:5432/sales"),
    ("MySQL, MariaDB", "mysql://reader@db.example.org:3306/sales"),
    ("SQL Server", "mssql://reader@db.example.org:1433/sales"),
    ("Spark", "spark://master.example.org:7077/srv/data/warehouse"),
    ("SQLite", "sqlite:///srv/data/sales.sqlite"),
    ("DuckDB", "duckdb:///srv/data/sales.duckdb"),
    ("CSV, Parquet", "file:///srv/data/exports"),
)


def require_administrator(request: SignedInRequest) -> None:
    if not request.user.is_superuser:
        raise PermissionDenied(_("Only an administrator can manage connections."))


def save_and_try(request: SignedInRequest, form: ConnectionForm) -> Job:
    """It is saved even if it does not work yet, so that nothing has to be typed again."""
    connection = form.save()
    Connection.objects.filter(pk=connection.pk).update(tables=[])
    logger.info("user=%d saved connection=%d", request.user.pk, connection.pk)
    back = reverse("connections:change", args=[connection.pk])
    return start_listing(request.user, connection, back, reverse("connections:list"))


@require_safe
def connection_list(request: SignedInRequest) -> HttpResponse:
    require_administrator(request)
    connections = Connection.objects.prefetch_related("people")
    return render(request, "connections/list.html", {"connections": connections})


def change(request: SignedInRequest, pk: int | None = None) -> HttpResponse:
    require_administrator(request)
    connection = get_object_or_404(Connection, pk=pk) if pk else None
    initial = {} if connection else {"people": [request.user]}
    form = ConnectionForm(request.POST or None, instance=connection, initial=initial)
    if form.is_valid():
        return go_to(request, save_and_try(request, form).get_absolute_url())
    context = {"form": form, "pk": pk, "folders": settings.SOURCE_FOLDERS, "examples": EXAMPLES}
    return render(request, "connections/form.html", context, status=422 if form.errors else 200)


@require_POST
def delete(request: SignedInRequest, pk: int) -> HttpResponse:
    require_administrator(request)
    get_object_or_404(Connection, pk=pk).delete()
    logger.info("user=%d deleted connection=%d", request.user.pk, pk)
    messages.success(request, _("The connection was deleted."))
    return redirect("connections:list")
