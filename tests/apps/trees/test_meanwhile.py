"""Pages, links and growth that began before the tree was changed."""

import html
import re
from importlib import import_module

import pytest
from django.apps import apps
from django.urls import reverse

from apps.jobs.models import Job
from apps.jobs.running import claim, execute
from apps.trees.models import StoredTree
from apps.trees.studio import growth
from apps.trees.views import editing
from tests.trees import stored_tree
from treeweb.engine.trees.document import load_tree


@pytest.fixture
def forked(churn_root, ask):
    """Node 1 is the young and node 2 the others."""
    ask("edit", churn_root, action="draft", column="Age", cuts="40")
    return churn_root


@pytest.fixture
def grow_during(forked, ask, settings, monkeypatch):
    """Grows below a node as a job, and makes the edits while it is `waiting` or running."""

    def grow(edits, waiting=False, **options):
        def make_edits():
            for edit in edits:
                assert ask("edit", forked, **edit).status_code == 200

        def grown(*arguments, real=growth.grown):
            make_edits()
            return real(*arguments)

        settings.JOBS_INLINE = False
        monkeypatch.setattr(editing, "QUICK_CELLS", 0)
        ask("edit", forked, action="grow", method="cart", levels=2, **options)
        if waiting:
            make_edits()
        else:
            monkeypatch.setattr(growth, "grown", grown)
        job = Job.objects.unfinished().get()
        execute(claim(job.pk, "test"))
        forked.refresh_from_db()
        job.refresh_from_db()
        return job, load_tree(forked.document)

    return grow


def form_of(ask, stored, **query):
    """What the page for a node sends along with an edit."""
    page = ask("studio", stored, **query).text
    fields = dict(re.findall(r'name="(was_\w+|revision)" value="([^"]*)"', page))
    return fields | dict(re.findall(r'"(node|seen)": "(\w+)"', page))


def download_link(page):
    return html.unescape(re.search(r'href="(\?[^"]*format=csv[^"]*)"', page.text)[1])


@pytest.mark.parametrize("waiting", [True, False])
def test_a_name_given_during_growth_is_kept_and_so_is_the_growth(grow_during, waiting):
    job, tree = grow_during([{"action": "describe", "node": 1, "name": "Young"}], waiting)
    assert (job.state, tree.by_id[1].name) == ("done", "Young")
    assert tree.by_id[1].split
    assert tree.by_id[2].split


def test_growth_and_a_split_of_another_branch_are_both_kept(grow_during, forked, ask):
    _job, tree = grow_during([{"action": "suggested", "node": 2, "column": "Payment"}], node=1)
    assert tree.by_id[1].split
    assert tree.by_id[2].split.column == "Payment"
    assert tree.column_by_name["Payment"].labels
    ask("edit", forked, action="undo")
    assert [node.split.column for node in forked.tree.nodes if node.split] == ["Age", "Payment"]


@pytest.mark.parametrize("edit", [{"action": "lock"}, {"action": "label", "label": 1}])
def test_growth_leaves_out_a_leaf_that_was_settled_meanwhile_and_says_so(
    grow_during, owner_client, edit
):
    job, tree = grow_during([{"node": 1, **edit}])
    assert (tree.by_id[1].split, bool(tree.by_id[2].split)) == (None, True)
    notices = owner_client.get(job.result_url).text.split('id="notices"')[1]
    assert "except where it was edited" in notices


@pytest.mark.parametrize(
    ("edit", "options"),
    [
        ({"action": "prune"}, {}),
        ({"action": "prune"}, {"node": 1, "waiting": True}),
        ({"action": "draft", "column": "Age", "cuts": "50"}, {}),
        ({"action": "describe", "node": 1, "name": "Young"}, {"regrow": "on"}),
        ({"action": "describe", "node": 1, "name": "Young"}, {"regrow": "on", "waiting": True}),
    ],
)
def test_growth_that_clashes_with_an_edit_gives_way_and_says_so(
    grow_during, forked, ask, edit, options
):
    job, _tree = grow_during([edit], **options)
    assert (job.state, forked.revision) == ("failed", 3)
    assert "edited while it was growing" in ask("studio", forked).text


def test_asking_twice_for_one_growth_starts_one_job(forked, ask, settings, monkeypatch):
    settings.JOBS_INLINE = False
    monkeypatch.setattr(editing, "QUICK_CELLS", 0)
    for _ in range(2):
        ask("edit", forked, action="grow", method="cart")
    assert Job.objects.unfinished().count() == 1


def test_an_edit_from_an_older_page_is_taken_only_if_its_branch_is_unchanged(forked, ask):
    young, others, root = (form_of(ask, forked, node=node) for node in (1, 2, 0))
    ask("edit", forked, action="grow-level", node=2)
    assert ask("edit", forked, action="lock", **young).status_code == 200
    assert ask("edit", forked, action="suggested", column="Age", **others).status_code == 409
    assert ask("edit", forked, action="prune", **root).status_code == 409
    assert (forked.tree.by_id[1].locked, len(forked.tree.nodes)) == (True, 5)


def test_an_edit_survives_another_that_is_saved_in_the_same_moment(forked, ask, monkeypatch):
    form = form_of(ask, forked, node=1, panel="describe")

    def edited(*arguments, real=editing.edited):
        monkeypatch.setattr(editing, "edited", real)
        ask("edit", forked, action="grow-level")
        return real(*arguments)

    monkeypatch.setattr(editing, "edited", edited)
    ask("edit", forked, action="describe", name="Young", **form)
    assert (forked.tree.by_id[1].name, len(forked.tree.nodes)) == ("Young", 7)


def test_one_tabs_name_and_anothers_note_are_both_saved(forked, ask):
    form = form_of(ask, forked, node=1, panel="describe") | {"action": "describe"}
    ask("edit", forked, name="Young", **form)
    ask("edit", forked, note="Call first", **form)
    assert (forked.tree.by_id[1].name, forked.tree.by_id[1].note) == ("Young", "Call first")


def test_two_additions_to_a_note_are_shown_together(forked, ask):
    ask("edit", forked, action="describe", note="Old")
    form = form_of(ask, forked, panel="describe") | {"action": "describe", "panel": "describe"}
    ask("edit", forked, note="Old\r\nTheirs", **form)
    assert ">Old\nTheirs\nMine</textarea>" in ask("edit", forked, note="Old\r\nMine", **form).text
    assert forked.tree.root.note == "Old\nTheirs"


def test_a_note_for_a_node_that_is_gone_can_be_copied(forked, ask):
    form = form_of(ask, forked, node=1, panel="describe")
    ask("edit", forked, action="prune")
    page = ask("edit", forked, action="describe", panel="describe", note="Long thoughts", **form)
    assert "readonly>Long thoughts</textarea>" in page.text
    assert forked.tree.root.note == ""


@pytest.mark.parametrize("away", ["prune", "undo"])
@pytest.mark.parametrize("again", ["suggested", "grow-level"])
def test_the_id_of_a_removed_node_is_never_given_to_another(forked, ask, away, again):
    used = set(forked.tree.by_id)
    for _ in range(2):
        ask("edit", forked, action=away)
        ask("edit", forked, action=again, column="Contract")
        assert used.isdisjoint(forked.tree.root.children)
        used |= forked.tree.by_id.keys()
    for route in ("studio", "rows", "suggestions"):
        assert "no longer in the tree" in ask(route, forked, node=1).text
    assert "no longer in the tree" in ask("picture", forked, focus=1).text


def test_an_upgraded_tree_does_not_reuse_the_ids_in_its_history(forked, ask):
    ask("edit", forked, action="undo")
    StoredTree.objects.update(next_node_id=0)
    import_module("apps.trees.migrations.0003_next_node_id").count_past_ids(apps, None)
    ask("edit", forked, action="grow-level")
    assert forked.tree.root.children == (3, 4)


@pytest.mark.parametrize("page", ["node", "rule"])
def test_an_open_page_does_not_download_other_rows_than_it_shows(forked, ask, owner_client, page):
    ask("edit", forked, action="label", node=1, label=1)
    path, query = reverse("trees:rows", args=[forked.pk]), {"node": 1}
    if page == "rule":
        path, query = reverse("rules:rule", args=[forked.pk, 1]), {}
    link = download_link(owner_client.get(path, query))
    ask("edit", forked, action="describe", node=1, name="Young")
    assert owner_client.get(path + link).streaming

    ask("edit", forked, action="draft", column="Age", cuts="50")
    answer = owner_client.get(path + link)
    assert "these are now other rows" in answer.text
    assert owner_client.get(path + download_link(answer)).streaming


def test_blanks_stay_with_their_rows_when_a_cut_is_added_before_them(owner, ask):
    rows = "".join(f"{i % 30 or ''},{'ab'[i % 30 < 5]}\n" for i in range(90))
    stored = stored_tree(owner, "x,y\n" + rows, "y", ["x"], by_hand=True)
    ask("edit", stored, action="draft", column="x", cuts="6; 12; 24", blanks=1)
    form = ask("studio", stored, panel="draft").text.split('id="blanks"')[1]
    blanks = re.search(r'value="(\w+)" selected', form)[1]
    ask("edit", stored, action="draft", column="x", cuts="3; 6; 12", blanks=blanks)
    assert stored.tree.root.split.blank_branch == 2
