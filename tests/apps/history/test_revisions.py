import pytest

from apps.history import models
from apps.history.models import Snapshot, StaleEdit
from apps.trees.models import StoredTree
from treeweb.engine.errors import InputError
from treeweb.engine.i18n import message


@pytest.fixture
def item(owner):
    return StoredTree.objects.create(owner=owner, name="Any", document="0")


def write(item, *documents):
    for document in documents:
        item.commit(item.revision, document, message("Wrote %(text)s", text=document))


def undo_all(item):
    seen = []
    while "undo" in item.next_steps():
        item.undo(item.revision)
        seen.append(item.document)
    return seen


def test_undo_and_redo_walk_the_edits_and_name_them(item):
    write(item, "1", "2")
    item.undo(item.revision)
    reloaded = StoredTree.objects.get()
    steps = {kind: str(what) for kind, what in reloaded.next_steps().items()}
    assert steps == {"undo": "Wrote 1", "redo": "Wrote 2"}
    reloaded.redo(reloaded.revision)
    assert (reloaded.document, reloaded.last_change.how) == ("2", "redo")


def test_a_new_edit_ends_what_could_be_redone(item):
    write(item, "1")
    item.undo(item.revision)
    write(item, "2")
    with pytest.raises(InputError, match="nothing to redo"):
        item.redo(item.revision)


def test_an_edit_that_changes_nothing_leaves_no_step(item):
    write(item, "0")
    assert (item.revision, item.next_steps()) == (1, {})


def test_of_two_edits_from_one_revision_the_second_changes_nothing(item):
    rival = StoredTree.objects.get()
    write(item, "first")
    with pytest.raises(StaleEdit):
        write(rival, "second")
    with pytest.raises(StaleEdit):
        rival.undo(rival.revision)
    assert StoredTree.objects.get().document == "first"
    assert undo_all(item) == ["0"]


def test_history_is_bounded_by_steps_and_by_size_but_versions_stay(item, monkeypatch):
    version = item.name_version(item.revision, "Start")
    monkeypatch.setattr(models, "MAX_STEPS", 3)
    write(item, *"12345")
    assert undo_all(item) == ["4", "3", "2"]
    monkeypatch.setattr(models, "MAX_STEP_BYTES", 1)
    write(item, *"67")
    assert undo_all(item) == ["6"]
    item.restore(item.revision, version)
    assert item.document == "0"
    assert undo_all(item) == ["6"]


@pytest.mark.parametrize("name", ["", "  ", "x" * 101, "Start"])
def test_a_version_needs_a_name_of_its_own(item, name):
    item.name_version(item.revision, "Start")
    with pytest.raises(InputError):
        item.name_version(item.revision, name)


def test_deleting_takes_the_history_along(item):
    write(item, "1")
    item.name_version(item.revision, "Kept")
    item.delete()
    assert not Snapshot.objects.exists()
