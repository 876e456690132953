"""A walk through every page, first with nothing in it and then with real work."""

from pathlib import Path
from typing import NamedTuple

from django.core.files.base import ContentFile
from django.template.loader import render_to_string
from django.utils import translation

from apps.accounts.access import Access
from apps.accounts.links import password_link
from apps.accounts.models import User
from apps.datasets.models import Dataset
from apps.decisions.models import DecisionModel
from apps.jobs.models import Job, State
from apps.profiling.workspace import Workspace
from apps.scoring.tasks import start_scoring
from tests.conftest import signed_in
from tests.connections import fetched, make_connection, shop
from tests.datasets import make_dataset
from tests.tables import COUNTS, flats
from tests.trees import stored_tree
from tests.weighted import as_csv, loans
from treeweb import samples
from treeweb.engine.decisions.examples import EXAMPLES, blank_model
from treeweb.engine.i18n import use_language
from treeweb.engine.tables.steps import OrderCategories

UNTIDY = "Report\n\nday,size,bought\n03/04/2025,1,Yes\n05/06/2025,N/A,yes\n07/08/2025,3,No\n"
PAYOFFS = "action=Call&payoff-0-0=-10&payoff-0-1=40&action=Skip&payoff-1-0=0&payoff-1-1=0"
ERROR_PAGES = ("400", "403", "403_csrf", "404", "500", "503")
# Parts of a page that fetch themselves have all arrived.
SETTLED = "() => !document.querySelector('.htmx-request, .htmx-swapping, .htmx-settling')"


class Subject(NamedTuple):
    """The table to work on, and the columns of each kind to look at."""

    file: Path
    target: str
    number: str
    category: str


CHURN = Subject(samples.FOLDER / "churn.csv", "Left", "Monthly bill", "Plan")


def tour(page, owner, language, subject=CHURN):
    """Yields a name each time that `page`, signed in as `owner`, shows something new."""
    owner.is_superuser = True
    owner.save()
    client = signed_in(owner)
    client.defaults["HTTP_ACCEPT_LANGUAGE"] = language
    with translation.override(language), use_language(language):
        for leg in (_empty, _data, _trees, _numbers_and_weights, _amounts, _decisions, _account):
            for name, address in leg(page, owner, client, subject):
                if address:
                    assert page.goto(address).status in (200, 403), address
                    assert address.partition("?")[0] in page.url, f"{name} leads elsewhere"
                page.wait_for_function(SETTLED)
                yield name


def _empty(page, owner, client, subject):
    for section in ("datasets", "trees", "trees/scored", "decisions", "jobs", "account/tokens"):
        yield f"no {section}", f"/{section}/"
    yield "import", "/trees/import/"
    page.goto("/datasets/")
    page.set_input_files("[type=file]", {"name": "a.csv", "mimeType": "", "buffer": b"%PDF-1.7"})
    page.wait_for_selector("main [role=alert]:visible")
    yield "refused file", None


def _data(page, owner, client, subject):
    untidy = make_dataset(owner, UNTIDY)
    yield "question on a file", untidy.get_absolute_url()
    dated = make_dataset(owner, "churn.csv")
    with Workspace(owner, dated.pk).changing() as choices:
        choices.target = "Left"
    page.goto(f"/datasets/{dated.pk}/profile/")
    yield "date column", f"/datasets/{dated.pk}/profile/columns/1/"
    yield "step derive", f"/datasets/{dated.pk}/profile/columns/1/derive/"

    dataset = make_dataset(owner, subject.file)
    names = dataset.current.table().names
    number, category = names.index(subject.number), names.index(subject.category)
    profile = f"/datasets/{dataset.pk}/profile"
    yield "datasets", "/datasets/"
    yield "data", dataset.get_absolute_url()
    yield "append rows", f"/datasets/{dataset.pk}/append/"
    yield "table to look in", f"/datasets/{dataset.pk}/lookup/"
    yield "look up columns", f"/datasets/{dataset.pk}/lookup/?other={dataset.pk}"
    yield "no trees of a dataset", f"/trees/?dataset={dataset.pk}"
    yield "target", f"{profile}/target/"
    yield "bands of a target", f"{profile}/target/{number}/"
    with Workspace(owner, dataset.pk).changing() as choices:
        choices.target = "Nothing"
    yield "profile that no longer fits", f"{profile}/"
    with Workspace(owner, dataset.pk).changing() as choices:
        choices.target = subject.target
    yield "profile", f"{profile}/"
    yield "number column", f"{profile}/columns/{number}/"
    yield "category column", f"{profile}/columns/{category}/"
    for step in ("filter", "band"):
        yield f"step {step}", f"{profile}/columns/{number}/{step}/"
    yield "labels of a table", f"{profile}/labels/"
    yield "formula", f"{profile}/formula/"
    for step in ("merge", "order"):
        yield f"step {step}", f"{profile}/columns/{category}/{step}/"
    with Workspace(owner, dataset.pk).changing() as choices:
        choices.steps = (OrderCategories(subject.category, ()),)
    yield "step that no longer fits", f"{profile}/"
    yield "editing a step", f"{profile}/steps/0/edit/"
    with Workspace(owner, dataset.pk).changing() as choices:
        choices.steps = ()


def _numbers_and_weights(page, owner, client, subject):
    profile = f"/datasets/{make_dataset(owner, COUNTS).pk}/profile"
    yield "question on counts", f"{profile}/weights/"
    page.locator("[name=weight]").first.click()
    page.locator(".is-suggested").click()
    page.wait_for_selector(".gain-table")
    yield "weighted profile", None
    yield "weights", f"{profile}/weights/"

    profile = f"/datasets/{make_dataset(owner, flats()).pk}/profile"
    page.goto(f"{profile}/target/")
    page.locator(".is-suggested").click()
    page.locator(".train-options > summary").click()
    page.locator("[name=method]").select_option("chaid")
    page.locator("[name=set_aside]").select_option("column:District")
    page.wait_for_selector("[name=test_values]")
    yield "profile of a number", None
    yield "mean along a column", f"{profile}/columns/0/"
    yield "all figures", f"{profile}/?figures=all"


def _trees(page, owner, client, subject):
    dataset = Dataset.objects.latest("pk")
    stored = stored_tree(owner, dataset, subject.target, max_rules=7, set_aside=0.25)
    tree, cases = f"/trees/{stored.pk}", subject.file.read_bytes()
    root = stored_tree(owner, "transport.csv", "Đi xe", by_hand=True)
    for tab in ("", "quality/", "rules/", "predict/"):
        yield f"root alone {tab}", f"/trees/{root.pk}/{tab}"

    yield "trees", "/trees/"
    yield "studio", f"{tree}/"
    for panel in (
        "grow",
        "describe",
        "rounding",
        "amounts",
        "working&style=grouped&order=test",
        f"working&column={subject.category}",
        f"draft&column={subject.number}",
        f"draft&column={subject.category}",
    ):
        yield f"studio {panel}", f"{tree}/?panel={panel}"
    yield "leaf", f"{tree}/?node={stored.tree.leaves[0].id}"
    page.locator("#find").fill(stored.tree.root.split.column)
    page.wait_for_selector("#found a")
    yield "search for a node", None
    yield from _versions(page, stored)
    yield "outline", f"{tree}/outline/"
    yield "rows of a node", f"{tree}/rows/"
    yield "quality", f"{tree}/quality/"
    with page.expect_navigation():
        page.locator("button[hx-post$='cross-validate/']").click()
    yield "cross-validated", None
    yield "rows of a mistake", f"{tree}/quality/rows/?actual=0&predicted=1"
    yield "costs", f"{tree}/quality/costs/"
    rival = stored_tree(owner, dataset, subject.target, method="cart", max_depth=2, set_aside=0.25)
    client.post(f"{tree}/quality/compare/start/", {"tree": rival.pk})
    client.post(f"{tree}/quality/compare/start/", {"kind": "methods"})
    yield "comparison", f"{tree}/quality/compare/"
    yield "labels of a tree", f"{tree}/labels/"
    yield "rules", f"{tree}/rules/"
    yield "no rule matches", f"{tree}/rules/?q=nothing"
    client.post(f"/trees/{rival.pk}/rules/shorten/")
    yield "shortened rules", f"/trees/{rival.pk}/rules/?set=short"
    yield "rule that names a class", f"/trees/{rival.pk}/rules/1/"
    yield "rule", f"{tree}/rules/1/"
    yield "scored file", start_scoring(owner, stored, ContentFile(cases, "new.csv")).result_url
    yield "scored files", "/trees/scored/"
    yield "predict", f"{tree}/predict/"
    yield "prediction", f"{tree}/predict/?case=1"
    yield "over time", f"{tree}/changes/"
    later = make_dataset(owner, b"\n".join(cases.splitlines()[:900]), "Later")
    yield "new data", f"{tree}/changes/refresh/?dataset={later.pk}"
    page.locator(".refresh-form .btn-primary").click()
    page.wait_for_selector("#why-title")
    yield "what changed", None
    yield "no payoffs", f"/decisions/from-tree/{stored.pk}/"
    yield "profit", f"/decisions/from-tree/{stored.pk}/?{PAYOFFS}"
    yield "list to act on", f"/decisions/from-tree/{stored.pk}/list/?cost=5&gain=40"


def _amounts(page, owner, client, subject):
    options = {"method": "cart", "max_rules": 4, "set_aside": 0.25, "sampling_weight": "wgt"}
    dataset, cases = make_dataset(owner, as_csv(loans())), as_csv(loans(1, rows=20)).encode()
    for target in ("spend", "status"):
        aim = "number" if target == "spend" else "rates"
        stored = stored_tree(owner, dataset, target, ["age"], aim=aim, amounts=("loan",), **options)
        tree, scored = f"/trees/{stored.pk}", ContentFile(cases, "new.csv")
        yield f"rules with amounts, {aim}", f"{tree}/rules/"
        yield f"rule with amounts, {aim}", f"{tree}/rules/1/"
        if aim == "number":
            yield "quality of a number", f"{tree}/quality/"
            yield "predicted number", f"{tree}/predict/?case=1"
            yield "file scored for a number", start_scoring(owner, stored, scored).result_url
    yield "own amounts", f"/decisions/from-tree/{stored.pk}/list/?cost=5&gain=0.3&stake=loan"


def _decisions(page, owner, client, subject):
    blank = DecisionModel.store(owner, "New", blank_model())
    yield "new decision", blank.get_absolute_url()
    edit = {"action": "kind", "target": 1, "kind": "chance", "revision": blank.revision}
    client.post(f"/decisions/{blank.pk}/edit/", edit)
    yield "draft", f"/decisions/{blank.pk}/results/"

    example = list(EXAMPLES.values())[-1]
    model = DecisionModel.store(owner, translation.gettext(example.title), example.build())
    for part in ("", "?panel=values", "?node=3", "nodes/3/test/", "results/", "sensitivity/"):
        yield f"decision {part}", f"/decisions/{model.pk}/{part}"
    yield from _versions(page, model)
    yield "decisions", "/decisions/"


def _versions(page, item):
    page.goto(item.get_absolute_url())
    page.locator("[data-dialog=versions]").click()
    page.locator("#version-name").fill("Before the meeting")
    page.keyboard.press("Enter")
    page.wait_for_selector(".versions strong")
    yield f"versions of a {item._meta.model_name}", None


def _account(page, owner, client, subject):
    invited = User.objects.create_user("invited")
    dataset = Dataset.objects.latest("pk")
    dataset.share_with(User.objects.create_user("reader"), Access.VIEW)
    yield "share", f"/account/share/datasets/{dataset.pk}/"
    yield "people", "/account/people/"
    yield "no connections", "/connections/"
    yield "new connection", "/connections/new/"
    connection = make_connection(shop(), owner)
    yield "connections", "/connections/"
    yield "connection", f"/connections/{connection.pk}/"
    yield "choose a table", f"/datasets/from/{connection.pk}/"
    large = fetched(owner, connection, sample_rows=500)
    yield "large source", large.get_absolute_url()
    yield "score a source", f"/trees/{stored_tree(owner, large, 'Left').pk}/predict/"
    yield "password", "/account/password/"
    page.goto("/account/tokens/")
    page.locator("main [name=name]").fill("Nightly scoring")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    yield "new token", None
    page.goto("/api/v1/")
    page.wait_for_selector(".opblock")
    yield "API reference", None

    job = Job.objects.latest("created")
    Job.objects.filter(pk=job.pk).update(state=State.RUNNING, progress=0.4, result_url="")
    yield "job", job.get_absolute_url()
    yield "jobs", "/jobs/"
    Job.objects.filter(pk=job.pk).update(state=State.CANCELLED)
    yield "cancelled job", job.get_absolute_url()

    for status in ERROR_PAGES:
        html = render_to_string(f"{status}.html")
        page.route(
            "/error",
            lambda route, _, html=html: route.fulfill(body=html, content_type="text/html"),
            times=1,
        )
        yield f"error {status}", "/error"

    page.context.clear_cookies()
    yield "sign in", "/account/sign-in/"
    page.locator("[name=username]").fill("nobody")
    page.locator("[name=password]").fill("wrong")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    yield "wrong password", None
    page.goto(password_link(invited, ""))
    yield "invitation", None
    yield "expired link", "/account/link/"
