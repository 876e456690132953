"""A page costs the same however many rows a table has, and however many things a list holds."""

from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.site.routes import PUBLIC, ROUTES, VIEW, Work, client_for

PAGES = [route for route in ROUTES if route.method == "GET" and route not in PUBLIC]
LISTS = ("/datasets/", "/trees/", "/decisions/", "/jobs/", "/account/people/", "/account/tokens/")
LISTS += ("/api/v1/datasets", "/api/v1/trees")


def costs(work, routes):
    """The queries and bytes of a second visit: the first may work out something that is kept."""
    found = {}
    for route in routes:
        client = client_for(work.owner, route)
        route.send(client, work)
        with CaptureQueriesContext(connection) as queries:
            response = route.send(client, work)
        content = response.getvalue()
        is_file_of_rows = route.shows_rows and response.streaming
        found[route.path] = len(queries), 0 if is_file_of_rows else len(content)
    return found


def test_no_page_grows_with_the_rows(owner, teammate):
    routes = [route for route in PAGES if "people" not in route.needs]
    small = costs(Work(owner, rows=1_000), routes)
    large = costs(Work(teammate, rows=20_000), routes)
    grown = {
        path: (small[path], (queries, size))
        for path, (queries, size) in large.items()
        if queries > small[path][0] or size > 1.2 * small[path][1]
    }
    assert grown == {}


def test_no_list_asks_the_database_for_each_line(owner, django_user_model):
    owner.is_superuser = True
    owner.save()
    work, routes = Work(owner), [route for route in PAGES if route.path in LISTS]
    before = costs(work, routes)
    for name in "ab":
        other = Work(django_user_model.objects.create_user(name))
        for item in (other.dataset, other.tree, other.decision):
            item.share_with(owner, VIEW)
        other.owner.jobs.update(owner=owner)
    for path, (queries, size) in costs(work, routes).items():
        assert size > before[path][1] and queries == before[path][0], path
