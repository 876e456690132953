from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status

from apps.accounts.models import User
from apps.accounts.requests import SignedInRequest
from apps.api.schemas import JobOut
from apps.connections.forms import ConnectionForm
from apps.connections.models import Connection
from apps.connections.tasks import start_listing
from apps.connections.views import require_administrator, save_and_try
from apps.datasets.forms import FetchForm
from apps.datasets.reading import start_fetching
from apps.jobs.models import Job
from treeweb.engine.errors import InputError

router = Router()


class ConnectionOut(Schema):
    id: int
    name: str
    tables: list[str] = Field(description="As last listed")


class ConnectionOrder(Schema):
    name: str
    url: str
    password: str = ""
    seconds: int = Field(600, description="The time limit of a query")
    people: list[str] = Field([], description="The user names of those who may use it")


class FetchOrder(Schema):
    table: str = ""
    query: str = ""
    name: str = ""


def _checked[Form: ConnectionForm | FetchForm](form: Form) -> Form:
    if not form.is_valid():
        causes = (f"{name}: {errors[0]}" for name, errors in form.errors.items())
        raise InputError("%(cause)s", cause="; ".join(causes).replace("__all__: ", ""))
    return form


def _save(request: SignedInRequest, order: ConnectionOrder, connection: Connection | None) -> Job:
    people = dict(User.objects.filter(username__in=order.people).values_list("username", "pk"))
    data = order.model_dump() | {"people": [people.get(name, 0) for name in order.people]}
    return save_and_try(request, _checked(ConnectionForm(data, instance=connection)))


@router.get("", response=list[ConnectionOut], url_name="connections")
def list_connections(request: SignedInRequest) -> QuerySet[Connection]:
    """Those that you may use."""
    return Connection.objects.usable_by(request.user)


@router.post("", response={202: JobOut}, url_name="connections")
def add_connection(request: SignedInRequest, order: ConnectionOrder) -> Status[Job]:
    """For administrators. The job lists its tables, and its result is `{"connection": id}`."""
    require_administrator(request)
    return Status(202, _save(request, order, None))


@router.put("/{int:id}", response={202: JobOut}, url_name="connection")
def change_connection(request: SignedInRequest, id: int, order: ConnectionOrder) -> Status[Job]:
    """For administrators. With the same address, the password may be left out."""
    require_administrator(request)
    return Status(202, _save(request, order, get_object_or_404(Connection, pk=id)))


@router.delete("/{int:id}", response={204: None}, url_name="connection")
def delete_connection(request: SignedInRequest, id: int) -> Status[None]:
    """For administrators. Its datasets stay."""
    require_administrator(request)
    get_object_or_404(Connection, pk=id).delete()
    return Status(204, None)


@router.post("/{int:id}/tables", response={202: JobOut})
def list_tables_again(request: SignedInRequest, id: int) -> Status[Job]:
    connection = get_object_or_404(Connection.objects.usable_by(request.user), pk=id)
    return Status(202, start_listing(request.user, connection, "", ""))


@router.post("/{int:id}/datasets", response={202: JobOut})
def fetch_dataset(request: SignedInRequest, id: int, order: FetchOrder) -> Status[Job]:
    """From a `table` or a `query`. The job's result is `{"dataset": id}`."""
    connection = get_object_or_404(Connection.objects.usable_by(request.user), pk=id)
    form = _checked(FetchForm(connection, order.model_dump(), listed_only=False))
    return Status(202, start_fetching(request.user, connection, **form.cleaned_data))
