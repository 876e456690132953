"""An object is deleted at each moment of a request that works on it, over another connection."""

from concurrent.futures import ThreadPoolExecutor, wait
from itertools import count
from types import SimpleNamespace

import pytest
from django.db import connection

from apps.decisions.models import DecisionModel
from apps.history.models import Snapshot
from apps.jobs.models import Job
from apps.trees.models import StoredTree
from tests.datasets import make_dataset
from tests.site.routes import ROUTES, Work, client_for, table_csv
from tests.trees import stored_tree
from treeweb.engine.decisions.examples import investment

RACES = [
    ("tree", "POST /trees/{tree.pk}/edit/"),
    ("tree", "POST /trees/{tree.pk}/rename/"),
    ("tree", "POST /trees/{tree.pk}/duplicate/"),
    ("tree", "POST /trees/{tree.pk}/rules/shorten/"),
    ("tree", "GET /trees/{tree.pk}/rules/?set=short"),
    ("tree", "POST /trees/{tree.pk}/predict/files/"),
    ("tree", "POST /api/v1/trees/{tree.pk}/predict-file"),
    ("tree", "POST /account/share/trees/{tree.pk}/"),
    ("dataset", "POST /trees/{tree.pk}/edit/"),
    ("dataset", "POST /trees/{tree.pk}/duplicate/"),
    ("dataset", "GET /trees/{tree.pk}/rules/?set=short"),
    ("dataset", "GET /datasets/{dataset.pk}/"),
    ("dataset", "GET /api/v1/datasets/{dataset.pk}"),
    ("dataset", "POST /api/v1/trees"),
    ("decision", "POST /decisions/{decision.pk}/edit/"),
]


class Deletion:
    """Wraps a connection's queries, and deletes the object just before the one of this number."""

    def __init__(self, pool, item, moment):
        self.pool, self.item, self.queries_left = pool, item, moment
        self.done = None

    def __call__(self, execute, *query):
        if self.queries_left == 0:
            self.done = self.pool.submit(self.delete)
            # A transaction may hold the deletion up until it ends.
            wait([self.done], 0.2 if connection.in_atomic_block else None)
        self.queries_left -= 1
        return execute(*query)

    def delete(self):
        try:
            type(self.item).objects.get(pk=self.item.pk).delete()
        finally:
            connection.close()


def new_work(owner, person):
    dataset = make_dataset(owner, table_csv(60))
    work = SimpleNamespace(
        dataset=dataset,
        tree=stored_tree(owner, dataset, "Buys", ["Age", "Size"], by_hand=True),
        decision=DecisionModel.store(owner, "Money", investment()),
        person=person,
    )
    work.fill = lambda value: Work.fill(work, value)
    return work


@pytest.mark.parametrize(("kind", "request_line"), RACES)
def test_neither_side_ends_in_a_server_error(transactional_db, owner, teammate, kind, request_line):
    route = next(route for route in ROUTES if str(route) == request_line)
    client, statuses = client_for(owner, route), []
    with ThreadPoolExecutor(1) as pool:
        for moment in count():
            work = new_work(owner, teammate)
            deletion = Deletion(pool, getattr(work, kind), moment)
            with connection.execute_wrapper(deletion):
                statuses.append(route.send(client, work).status_code)
            if deletion.done is None:
                break
            deletion.done.result()
    assert statuses[-1] < 400 and max(statuses) < 500
    assert not [job.error for job in Job.objects.all() if "went wrong" in job.error]
    kept = {
        *StoredTree.objects.values_list("snapshots"),
        *DecisionModel.objects.values_list("snapshots"),
    }
    assert set(Snapshot.objects.values_list("pk")) <= kept


def test_a_bug_is_not_taken_for_a_deletion(owner, owner_client, monkeypatch):
    tree = stored_tree(owner)
    monkeypatch.setattr(StoredTree, "copy_for", lambda *_: StoredTree.objects.get(pk=0))
    with pytest.raises(StoredTree.DoesNotExist):
        owner_client.post(f"/trees/{tree.pk}/duplicate/")
