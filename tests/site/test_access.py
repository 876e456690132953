"""Walks every route as each kind of person."""

import io
import re
from urllib.parse import urlsplit
from zipfile import ZipFile

import pypdf
import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import URLResolver, get_resolver, resolve

from apps.trees.models import StoredTree
from tests.site.routes import (
    EDIT,
    OWN,
    PUBLIC,
    ROUTES,
    SECRET,
    VIEW,
    Route,
    Work,
    client_for,
    undone,
)

SHARED = ("dataset", "tree", "decision")
PEOPLE = {
    "owner": dict.fromkeys((*SHARED, "private"), OWN),
    "editor": dict.fromkeys(SHARED, EDIT),
    "viewer": dict.fromkeys(SHARED, VIEW),
    "editor of the dataset alone": {"dataset": EDIT},
    "viewer of the tree alone": {"tree": VIEW},
    "editor of the tree alone": {"tree": EDIT},
    "owner of a copy of the tree": {"tree": OWN},
    "outsider": {},
    "administrator": {"people": EDIT},
    "anonymous": None,
}
# Using a token is noted on the token.
CHANGE = re.compile(r'(INSERT|DELETE|UPDATE (?!"api_token"))')


@pytest.fixture
def work(owner):
    return Work(owner)


def patterns(resolver, prefix=""):
    for each in resolver.url_patterns:
        if isinstance(each, URLResolver):
            yield from patterns(each, prefix + str(each.pattern))
        else:
            yield prefix + str(each.pattern)


def pattern_of(route, work):
    return resolve(urlsplit(work.fill(route.path)).path).route


def readable(response):
    content = response.getvalue()
    if content.startswith(b"%PDF"):
        return "".join(page.extract_text() for page in pypdf.PdfReader(io.BytesIO(content)).pages)
    if content.startswith(b"PK"):
        book = ZipFile(io.BytesIO(content))
        content = b"".join(map(book.read, book.namelist()))
    # A workbook and slides hold pictures and further archives too.
    return content.decode(errors="replace")


def person_with(standing, work, other):
    if standing is None:
        return None
    if "private" in standing:
        return work.owner
    other.is_superuser = "people" in standing
    other.save()
    if standing.get("tree") == OWN:
        work.tree.share_with(other, VIEW)
        duplicate = Route("POST", "/trees/{tree.pk}/duplicate/", {})
        duplicate.send(client_for(other, duplicate), work)
        work.tree = StoredTree.objects.get(owner=other)
    for kind in SHARED:
        getattr(work, kind).share_with(other, standing.get(kind))
    if "dataset" in standing:
        work.prepare_for(other)
    return other


def due_to(standing, route):
    if route in PUBLIC:
        return "allowed"
    if standing is None:
        return 401 if route.is_api else "sign in"
    for kind, needed in route.needs.items():
        if kind not in standing and route.named(kind):
            return 404
        if standing.get(kind, 0) < needed:
            # The dataset behind a tree is not named, so its absence is explained.
            return 400 if kind not in standing and kind == "dataset" else 403
    return "allowed"


def outcome(response):
    if "/account/sign-in/?next=" in response.get("Location", ""):
        return "sign in"
    return "allowed" if response.status_code < 400 else response.status_code


@pytest.mark.parametrize("who", PEOPLE)
def test_each_person_gets_what_is_theirs_and_no_more(who, work, teammate):
    standing = PEOPLE[who]
    user = person_with(standing, work, teammate)
    may_see_rows = "dataset" in (standing or {})
    faults = []
    for route in ROUTES:
        due = due_to(standing, route)
        with undone():
            route.prepare(work)
            client = client_for(user, route)
            with CaptureQueriesContext(connection) as queries:
                response = route.send(client, work)
            changes = [query["sql"] for query in queries if CHANGE.match(query["sql"])]
            text = readable(response)
            if response.status_code == 302 and not may_see_rows:
                text += readable(client.get(response.url, follow=True))
        if outcome(response) != due:
            faults.append(f"{route}: {outcome(response)} in place of {due}")
        if due != "allowed" and changes:
            faults.append(f"{route}: refused, and yet ran {changes[0]}")
        if SECRET in text and not (may_see_rows and due == "allowed"):
            faults.append(f"{route}: leaks rows")
        if SECRET not in text and route.shows_rows and may_see_rows and due == "allowed":
            faults.append(f"{route}: shows no rows, so a leak would go unseen")
    assert not faults, "\n".join(faults)


def test_the_walk_knows_every_route(work):
    assert {pattern_of(route, work) for route in ROUTES} == set(patterns(get_resolver()))


def test_the_walk_knows_every_method(work):
    """Each path refuses the methods that the table does not list. Only a POST can change a page."""
    known = {(route.method, pattern_of(route, work)) for route in ROUTES}
    answered = []
    for pattern, route in {pattern_of(route, work): route for route in ROUTES}.items():
        for method in ("GET", "POST", "PUT", "PATCH", "DELETE")[: 5 if route.is_api else 2]:
            if (method, pattern) not in known:
                response = client_for(work.owner, route).generic(method, work.fill(route.path))
                if response.status_code != 405:
                    answered.append(f"{method} {pattern}")
    assert answered == []


def test_a_session_does_not_open_the_api_and_a_forged_form_changes_nothing(work):
    browser = Client(enforce_csrf_checks=True)
    browser.force_login(work.owner)
    for route in ROUTES:
        if route.is_api or route.method == "POST":
            assert route.send(browser, work).status_code == (401 if route.is_api else 403), route


def test_a_browser_that_opens_a_forms_address_is_led_to_a_page(work):
    browser = client_for(work.owner, ROUTES[0])
    for route in ROUTES:
        if route.method == "POST" and not route.is_api and "people" not in route.needs:
            page = browser.get(work.fill(route.path), headers={"Accept": "text/html"}, follow=True)
            assert page.status_code == 200, route
