"""Someone who is given a tree without its dataset learns no value that its rules do not name."""

import msgspec
import pytest
from django.core.files.base import ContentFile

from apps.scoring.tasks import start_scoring
from tests.datasets import make_dataset
from tests.planted import PLANTED, TRAINING, new_cases, planted_csv
from tests.site.routes import ROUTES, VIEW, Work, client_for, undone
from tests.site.test_access import readable
from tests.trees import stored_tree
from treeweb.engine.trees.settings import checked_settings


@pytest.fixture
def work(owner, teammate):
    work = Work(owner)
    settings = msgspec.structs.asdict(checked_settings(TRAINING))
    work.tree = stored_tree(owner, make_dataset(owner, planted_csv()), **settings)
    work.tree.share_with(teammate, VIEW)
    return work


def edit(client, stored, action, node, **fields):
    form = {"revision": stored.revision, "action": action, "node": node, **fields}
    assert client.post(f"/trees/{stored.pk}/edit/", form).status_code == 200
    stored.refresh_from_db()


def test_no_page_download_or_answer_holds_a_planted_value(work, teammate):
    assert work.tree.tree.used_columns == ("Age", "Size")
    cases = ContentFile(new_cases(), "cases.csv")
    work.file = start_scoring(teammate, work.tree, cases).result_url
    open_to_viewers = [r for r in ROUTES if r.needs in ({"tree": VIEW}, {}) or "{file}" in r.path]
    leaks = {}
    for route in open_to_viewers:
        with undone():
            route.prepare(work)
            client = client_for(teammate, route)
            response = route.send(client, work)
            if response.status_code == 302:
                response = client.get(response.url, follow=True)
            if found := PLANTED.findall(readable(response)):
                leaks[str(route)] = len(found)
    assert leaks == {}


def test_a_split_by_hand_learns_its_values_and_a_prune_forgets_them(work, owner_client):
    stored = work.tree
    leaf = stored.tree.leaves[0].id
    edit(owner_client, stored, "draft", leaf, column="Team", base="each")
    team = stored.tree.column_by_name["Team"]
    assert len(team.labels) == len(team.histogram.values) == 11

    edit(owner_client, stored, "prune", leaf)
    assert not PLANTED.search(stored.document)
