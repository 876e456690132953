"""Every route of the site: a request that works, and who may make it."""

from contextlib import contextmanager
from dataclasses import dataclass, field
from string import Formatter

from django.core.files.base import ContentFile
from django.db import transaction
from django.test import Client

from apps.accounts.access import Access
from apps.accounts.links import password_link, sign_in_link
from apps.accounts.models import User
from apps.api.models import Token
from apps.decisions.models import DecisionModel
from apps.profiling.workspace import Workspace
from apps.scoring.tasks import start_scoring
from apps.trees.models import StoredTree
from tests.connections import fetched, make_connection, shop
from tests.datasets import make_dataset
from tests.trees import stored_tree
from treeweb.engine.decisions.examples import INVESTMENT_SHEET, investment
from treeweb.engine.exports.rule_formats import EXTENSIONS
from treeweb.engine.i18n import message
from treeweb.engine.tables.steps import OrderCategories
from treeweb.engine.trees.editing.edits import set_outcome
from treeweb.engine.trees.refreshing import refresh

# In every row of the dataset and of the scored file, in columns that no tree uses.
SECRET = "hush"
VIEW, EDIT, OWN = Access
LOOKUP = {"key": "Customer ID", "other_key": "Customer ID", "columns": "Size"}
PAYOFFS = "action=Call&payoff-0-0=14&payoff-0-1=-7&action=Skip&payoff-1-0=0&payoff-1-1=0"


def table_csv(rows, note=SECRET):
    lines = (
        f"{row % 40},{'SML'[row % 3]},{note}-{row % 2}{row * 7919 % 10007:05},{note},"
        + f"2026-{row % 4 + 1:02}-15,"
        + ("Yes" if (row % 40 > 20) != (row % 11 == 0) else "No")
        for row in range(rows)
    )
    return "\n".join(["Age,Size,Customer ID,Note,Day,Buys", *lines])


class Work:
    """One of everything, made by `owner`. Its attributes fill the braces in the routes."""

    def __init__(self, owner, rows=240):
        self.owner = owner
        self.dataset = make_dataset(owner, table_csv(rows))
        self.tree = stored_tree(owner, self.dataset, "Buys", max_depth=1, set_aside=0.25)
        self.decision = DecisionModel.store(owner, "Money", investment())
        cases = table_csv(rows).encode()
        self.file = start_scoring(owner, self.tree, ContentFile(cases, "a.csv")).result_url
        self.file_pk = owner.scored_files.latest("pk").pk
        self.job = start_scoring(owner, self.tree, ContentFile(cases, "b.csv"), download="csv")
        Token.issue(owner, SECRET)
        self.token = owner.tokens.latest("pk")
        self.person = User.objects.create_user(f"invited-by-{owner.username}")
        self.invitation = password_link(self.person, "")
        self.link = sign_in_link(self.person, "")
        self.connection = make_connection(shop(rows=300), owner)
        self.fetched = fetched(owner, self.connection, sample_rows=150)
        self.large_tree = stored_tree(owner, self.fetched, "Left", by_hand=True)
        self.prepare_for(owner)

    def prepare_for(self, user):
        """Each person has their own target and steps."""
        workspace = Workspace(user, self.dataset.pk)
        with workspace.changing() as choices:
            choices.target, choices.steps = "Buys", (OrderCategories("Size", ("S", "M", "L")),)
        self.key, self.profile = workspace.key, workspace.profile

    def fill(self, value):
        if callable(value):
            return value(self)
        return value.format(**vars(self)) if isinstance(value, str) else value


@dataclass(frozen=True)
class Route:
    """`needs` is the access to each object; `private` is what is never shared, like jobs."""

    method: str
    path: str
    needs: dict
    data: dict = field(default_factory=dict)
    shows_rows: bool = False

    def __str__(self):
        return f"{self.method} {self.path}"

    @property
    def is_api(self):
        return self.path.startswith("/api/v1/") and self.path not in API_REFERENCE

    def named(self, kind):
        """Whether the request itself names this object, so that to an outsider it is not found."""
        texts = (self.path, *(value for value in self.data.values() if isinstance(value, str)))
        names = {name for text in texts for _, name, _, _ in Formatter().parse(text) if name}
        return kind == "private" or f"{kind}.pk" in names

    def prepare(self, work):
        """Give the tree what the route needs: classes, or a past. Call this inside `undone`."""
        if "short" in self.path:
            stored = StoredTree.objects.get(pk=work.tree.pk)
            stored.save_tree(stored.revision, set_outcome(stored.tree, None), message("Edit"))
        if self.path.endswith("/change"):
            stored = StoredTree.objects.get(pk=work.tree.pk)
            refreshed = refresh(stored.tree, stored.dataset_version.table()).tree
            stored.save_tree(stored.revision, refreshed, message("Edit"))

    def send(self, client, work):
        data = {name: work.fill(value) for name, value in self.data.items()}
        as_json = self.is_api and data and not {"file", "options"} & set(data)
        options = {"content_type": "application/json"} if as_json else {}
        return getattr(client, self.method.lower())(work.fill(self.path), data, **options)


def client_for(user, route):
    if user and route.is_api:
        return Client(headers={"Authorization": f"Bearer {Token.issue(user, 'walk')}"})
    client = Client()
    if user:
        client.force_login(user)
    return client


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def _needing(needs, *routes):
    return [Route(method, path, needs, data, rows) for method, path, data, rows in routes]


def _get(path, rows=False):
    return "GET", path, {}, rows


def _post(path, rows=False, **data):
    return "POST", path, data, rows


def _patch(path, **data):
    return "PATCH", path, data, False


def _delete(path):
    return "DELETE", path, {}, False


def _cases(work):
    return ContentFile(table_csv(30, note="open").encode(), "cases.csv")


DATASET, TREE, DECISION = "/datasets/{dataset.pk}", "/trees/{tree.pk}", "/decisions/{decision.pk}"
API_DATASET, API_TREE = f"/api/v1{DATASET}", f"/api/v1{TREE}"
API_REFERENCE = ("/api/v1/", "/api/v1/docs", "/api/v1/openapi.json")
CONNECTION, API_CONNECTION = "/connections/{connection.pk}/", "/api/v1/connections/{connection.pk}"
NEW_CONNECTION = {"name": "Other", "url": "{connection.address}", "seconds": 5}
KEY = {"key": "{key}"}
AT_ROOT = {"revision": "{tree.revision}", "node": 0}

PUBLIC = _needing(
    {},
    _get("/health/"),
    _post("/language/", language="vi"),
    _get("/account/sign-in/"),
    _post("/account/sign-in/", username="nobody", password="wrong"),
    _get("{link}"),
    _get("{invitation}"),
    _post("{invitation}"),
)
ROUTES = [
    *PUBLIC,
    *_needing(
        {},
        _get("/"),
        _post("/account/sign-out/"),
        _get("/account/password/"),
        _post("/account/password/"),
        _get("/account/tokens/"),
        _post("/account/tokens/", name="script"),
        _get("/jobs/"),
        _get("/datasets/"),
        _post("/datasets/upload/", file=_cases),
        _post("/datasets/paste/", cells="a\tb\n1\tx\n2\ty"),
        _post("/datasets/sample/", sample="transport.csv"),
        _get("/trees/"),
        _get("/trees/import/"),
        _get("/trees/scored/"),
        _post("/trees/import/", file=lambda w: ContentFile(w.tree.document.encode(), "a.json")),
        _get("/decisions/"),
        _post("/decisions/new/"),
        _post("/decisions/upload/", file=lambda _: ContentFile(INVESTMENT_SHEET.read_bytes(), "a")),
        _get("/decisions/example.csv"),
        *map(_get, API_REFERENCE),
        _get("/api/v1/datasets"),
        _post("/api/v1/datasets", file=_cases),
        _get("/api/v1/trees"),
        _get("/api/v1/connections"),
    ),
    *_needing(
        {"people": EDIT},
        _get("/account/people/"),
        _post("/account/people/", username="newcomer"),
        _post("/account/people/{person.pk}/reset/"),
        _post("/account/people/{person.pk}/promote/"),
        _get("/connections/"),
        *(_get(path) for path in ("/connections/new/", CONNECTION)),
        *(_post(path, **NEW_CONNECTION) for path in ("/connections/new/", CONNECTION)),
        _post(f"{CONNECTION}delete/"),
        _post("/api/v1/connections", **NEW_CONNECTION),
        ("PUT", API_CONNECTION, NEW_CONNECTION, False),
        _delete(API_CONNECTION),
    ),
    *_needing(
        {"private": OWN},
        _post("/account/tokens/{token.pk}/revoke/"),
        _get("/datasets/from/{connection.pk}/"),
        _post("/datasets/from/{connection.pk}/", table="customers"),
        _post("/datasets/from/{connection.pk}/tables/"),
        _post(f"{API_CONNECTION}/datasets", table="customers"),
        _post(f"{API_CONNECTION}/tables"),
        _post("/trees/{large_tree.pk}/predict/source/", dataset="{fetched.pk}", form="csv"),
        _post("/api/v1/trees/{large_tree.pk}/predict-source", dataset="{fetched.pk}"),
        _post("/api/v1/trees/{large_tree.pk}/count"),
        _get("/jobs/{job.pk}/"),
        _get("/jobs/{job.pk}/status/"),
        _post("/jobs/{job.pk}/cancel/"),
        _get("/jobs/{job.pk}/download/", rows=True),
        _get("/api/v1/jobs/{job.pk}"),
        _post("/api/v1/jobs/{job.pk}/cancel"),
        _get("/api/v1/jobs/{job.pk}/download", rows=True),
        _get("{file}", rows=True),
        _get("/trees/{tree.pk}/predict/files/{file_pk}/", rows=True),
        _post("{file}download/", rows=True),
        _post("{file}download/", rows=True, format="xlsx"),
        _post("{file}delete/"),
    ),
    *_needing(
        {"dataset": VIEW},
        _get(f"{DATASET}/", rows=True),
        _get(f"{DATASET}/original/", rows=True),
        _get(f"{DATASET}/profile/"),
        _post(f"{DATASET}/profile/start/"),
        _post(f"{DATASET}/profile/ticks/", preset="all", **KEY),
        _get(f"{DATASET}/profile/target/"),
        _post(f"{DATASET}/profile/target/", column=1, **KEY),
        _get(f"{DATASET}/profile/target/0/"),
        _post(f"{DATASET}/profile/target/0/", limits="20", **KEY),
        _get(f"{DATASET}/profile/reports/"),
        _get(f"{DATASET}/profile/weights/"),
        _post(f"{DATASET}/profile/weights/", weight="", **KEY),
        _get(f"{DATASET}/profile/test-rows/"),
        _get(f"{DATASET}/profile/train/"),
        _post(f"{DATASET}/profile/train/", **KEY),
        _get(f"{DATASET}/profile/columns/0/"),
        _get(f"{DATASET}/profile/columns/2/", rows=True),
        _get(f"{DATASET}/profile/columns/0/filter/"),
        _post(f"{DATASET}/profile/columns/0/filter/", low=5, **KEY),
        _get(f"{DATASET}/profile/steps/new/?column=0"),
        _get(f"{DATASET}/profile/labels/"),
        _post(f"{DATASET}/profile/labels/", c0="Outcome", **KEY),
        _get(f"{DATASET}/profile/formula/"),
        _get(f"{DATASET}/profile/formula/0/"),
        _post(f"{DATASET}/profile/formula/0/", name="Initial", formula="LEFT(Size)", **KEY),
        _post(f"{DATASET}/profile/formula/", name="Initial", formula="LEFT(Size)", **KEY),
        _get(f"{DATASET}/profile/steps/0/edit/"),
        _post(f"{DATASET}/profile/steps/0/edit/", order=[2, 1, 0], **KEY),
        _post(f"{DATASET}/profile/steps/0/remove/", **KEY),
        _get("/trees/?dataset={dataset.pk}"),
        _get(f"{DATASET}/append/"),
        _post(f"{DATASET}/append/", files=_cases),
        _get(f"{DATASET}/lookup/"),
        _get(f"{DATASET}/lookup/?other={{dataset.pk}}"),
        _post(f"{DATASET}/lookup/?other={{dataset.pk}}", **LOOKUP),
        _post(f"{API_DATASET}/append", name="All"),
        _post(f"{API_DATASET}/lookup", key="Customer ID"),
        _get(API_DATASET),
        _get(f"{API_DATASET}/profile?target=Buys"),
        _post("/api/v1/trees", dataset="{dataset.pk}", target="Buys", max_depth=1),
    ),
    *_needing(
        {"dataset": EDIT},
        _post(f"{DATASET}/reread/"),
        _post(f"{DATASET}/adjust/", version="{dataset.current.pk}", as_category=0),
        _post(f"{DATASET}/rename/", name="Other"),
        _post(f"{API_DATASET}/reading", options=""),
    ),
    *_needing({"dataset": OWN}, _post(f"{DATASET}/delete/"), _delete(API_DATASET)),
    *_needing(
        {"tree": VIEW},
        *(_get(f"{TREE}/?panel={panel}") for panel in ("node", "grow", "describe")),
        *(_get(f"{TREE}/?panel={panel}") for panel in ("rounding", "amounts")),
        _get(f"{TREE}/?panel=draft&column=Age"),
        _get(f"{TREE}/?panel=working&column=Age"),
        _get(f"{TREE}/versions/"),
        _get(f"{TREE}/search/?q=age"),
        _get(f"{TREE}/outline/"),
        _get(f"{TREE}/picture.svg"),
        _post(f"{TREE}/duplicate/"),
        _get(f"{TREE}/quality/"),
        _get(f"{TREE}/quality/ranking/"),
        _get(f"{TREE}/quality/size-curve/"),
        _get(f"{TREE}/quality/compare/"),
        _get(f"{TREE}/rules/"),
        _get(f"{TREE}/rules/?set=short"),
        _post(f"{TREE}/rules/shorten/"),
        *(_get(f"{TREE}/rules/export/?format={name}") for name in EXTENSIONS),
        _get(f"{TREE}/rules/1/", rows=True),
        _get(f"{TREE}/predict/?case=1"),
        _post(f"{TREE}/predict/files/", file=_cases),
        _get(f"/decisions/from-tree/{{tree.pk}}/?{PAYOFFS}"),
        _post(f"/decisions/from-tree/{{tree.pk}}/?{PAYOFFS}"),
        _get("/decisions/from-tree/{tree.pk}/list/"),
        _post("/decisions/from-tree/{tree.pk}/list/?limit=20"),
        _get(f"{TREE}/changes/"),
        _post(f"{TREE}/changes/upload/", file=_cases),
        _get(API_TREE),
        _get("/api/v1/trees/{tree.pk}/change"),
        _get(f"{API_TREE}/document"),
        _get(f"{API_TREE}/rules"),
        _get(f"{API_TREE}/words"),
        _get(f"{API_TREE}/labels"),
        _post(f"{API_TREE}/predict", cases=[{"Age": 3}]),
        _post(f"{API_TREE}/predict-file", file=_cases),
    ),
    *_needing(
        {"tree": VIEW, "dataset": VIEW},
        _get(f"{TREE}/suggestions/"),
        _get(f"{TREE}/solution.pdf"),
        _get(f"{API_TREE}/solution"),
        _get(f"{TREE}/suggestions/?ranges"),
        _get(f"{TREE}/changes/refresh/?dataset={{dataset.pk}}"),
        _post(f"{TREE}/changes/refresh/?dataset={{dataset.pk}}", **{"column-0": 5, "column-1": 0}),
        _post(f"{API_TREE}/refresh", dataset="{dataset.pk}"),
        _get(f"{API_TREE}/periods?date=Day"),
        _get(f"{TREE}/rows/", rows=True),
        _get(f"{TREE}/rows/?set=aside&format=csv", rows=True),
        _get(f"{TREE}/rules/1/?format=csv", rows=True),
        _get(f"{TREE}/quality/rows/?actual=0&predicted=0", rows=True),
        _get(f"{TREE}/quality/rows/?actual=0&predicted=0&download=1", rows=True),
        _post(f"{TREE}/quality/cross-validate/"),
        _get(f"{TREE}/quality/costs/"),
        _post(f"{TREE}/quality/costs/", **{"cost-0-1": 1, "cost-1-0": 5}),
        _post(f"{TREE}/quality/balance/"),
        _post(f"{TREE}/quality/resize/", rules=2),
        _post(f"{TREE}/quality/keep-method/", method="cart"),
        _post(f"{TREE}/quality/compare/start/", kind="methods"),
    ),
    *_needing(
        {"tree": EDIT},
        _post(f"{TREE}/rename/", name="Other"),
        _patch(API_TREE, aim="classes"),
        _patch(f"{API_TREE}/labels", Size={"label": "Shirt size"}),
        _patch(f"{API_TREE}/words", title="Who buys"),
        _post(f"{TREE}/versions/", action="name", name="First", **AT_ROOT),
        _get(f"{TREE}/labels/"),
        _post(f"{TREE}/labels/", c0="Outcome", **AT_ROOT),
        _post(f"{TREE}/rules/words/", title="Who buys"),
        _post(f"{TREE}/rules/1/name/", name="Young", **AT_ROOT),
    ),
    *_needing(
        {"tree": EDIT, "dataset": VIEW},
        _post(f"{TREE}/preview/", action="draft", column="Age", **AT_ROOT),
        _post(f"{TREE}/edit/", action="suggested", column="Age", **AT_ROOT),
    ),
    *_needing({"tree": OWN}, _post(f"{TREE}/delete/"), _delete(API_TREE)),
    *_needing(
        {"decision": VIEW},
        _get(f"{DECISION}/"),
        _get(f"{DECISION}/versions/"),
        _get(f"{DECISION}/results/"),
        _get(f"{DECISION}/results/risk/"),
        _get(f"{DECISION}/results/information/"),
        _get(f"{DECISION}/sensitivity/"),
        _post(f"{DECISION}/sensitivity/"),
        _get(f"{DECISION}/export/"),
        _post(f"{DECISION}/report/"),
        _post(f"{DECISION}/duplicate/"),
    ),
    *_needing(
        {"decision": EDIT},
        _post(f"{DECISION}/edit/", action="add", target=0, revision="{decision.revision}"),
        _post(f"{DECISION}/versions/", action="name", name="A", revision="{decision.revision}"),
        _get(f"{DECISION}/nodes/1/test/"),
        _post(f"{DECISION}/nodes/1/test/", more=1),
        _post(f"{DECISION}/rename/", name="Other"),
    ),
    *_needing({"decision": OWN}, _post(f"{DECISION}/delete/")),
    *(
        route
        for kind in ("dataset", "tree", "decision")
        for path in [f"/account/share/{kind}s/{{{kind}.pk}}/"]
        for route in _needing(
            {kind: OWN}, _get(path), _post(path, person="{person.pk}", role="edit")
        )
    ),
]
