"""A page costs the same however many rows a table has, and however many things a list holds."""

from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.site.routes import PUBLIC, ROUTES, VIEW, Work, client_for, undone

LISTS = ("/datasets/", "/trees/", "/decisions/", "/jobs/", "/account/people/", "/account/tokens/")
LISTS += ("/api/v1/datasets", "/api/v1/trees")


def cost(work, route):
    with undone():
        route.prepare(work)
        client = client_for(work.owner, route)
        if route.method == "GET":
            # A first visit may work out something that is kept.
            route.send(client, work)
        with CaptureQueriesContext(connection) as queries:
            response = route.send(client, work)
    content = response.getvalue()
    assert response.status_code < 400, route
    is_file_of_rows = route.shows_rows and response.streaming
    # A job that runs inline reports its progress by the clock.
    counted = [each for each in queries if 'SET "progress"' not in each["sql"]]
    return len(counted), 0 if is_file_of_rows else len(content)


def costs(work, routes):
    """The queries and bytes of each route."""
    return {f"{route} {list(route.data)}": cost(work, route) for route in routes}


def test_no_page_grows_with_the_rows(owner, teammate):
    routes = [route for route in ROUTES if route not in PUBLIC and "people" not in route.needs]
    small = costs(Work(owner, rows=1_000), routes)
    # Past 100,000 cells a download is a job, which has queries of its own.
    large = costs(Work(teammate, rows=16_000), routes)
    grown = {
        path: (small[path], (queries, size))
        for path, (queries, size) in large.items()
        if queries > small[path][0] or size > 1.2 * small[path][1]
    }
    assert grown == {}


def test_no_list_asks_the_database_for_each_line(owner, django_user_model):
    owner.is_superuser = True
    owner.save()
    work = Work(owner)
    routes = [route for route in ROUTES if route.method == "GET" and route.path in LISTS]
    before = costs(work, routes)
    for name in "ab":
        other = Work(django_user_model.objects.create_user(name))
        for item in (other.dataset, other.tree, other.decision):
            item.share_with(owner, VIEW)
        other.owner.jobs.update(owner=owner)
        other.owner.tokens.update(owner=owner)
    for path, (queries, size) in costs(work, routes).items():
        assert size > before[path][1] and queries == before[path][0], path
