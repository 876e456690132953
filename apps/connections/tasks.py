"""Looking at a connection's tables is a job: a server can be slow to answer, and Spark to start."""

from apps.accounts.models import User
from apps.connections.models import Connection
from apps.jobs.models import Job
from apps.jobs.running import Run, job, job_under_way, start_job
from treeweb.engine.i18n import message

MOST_TABLES = 5_000


def start_listing(user: User, connection: Connection, back_url: str, then: str) -> Job:
    """The caller has checked that the user may use or manage the connection."""
    return job_under_way(list_tables, user, connection_id=connection.pk) or start_job(
        list_tables,
        user,
        message("Connecting to %(name)s", name=connection.name),
        back_url=back_url,
        about=connection,
        connection_id=connection.pk,
        then=then,
    )


@job
def list_tables(run: Run, connection_id: int, then: str) -> None:
    with Connection.objects.get(pk=connection_id).open() as database:
        database.heartbeat = lambda: run.progress(0)
        tables = list(database.tables())[:MOST_TABLES]
    with run.commit() as result:
        Connection.objects.filter(pk=connection_id).update(tables=tables)
        result.url, result.data = then, {"connection": connection_id}
