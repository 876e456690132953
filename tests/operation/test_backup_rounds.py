from zipfile import ZipFile

from apps.jobs.housekeeping import named_files
from tests.datasets import make_dataset
from treeweb.backups import saving


def test_a_deletion_during_a_backup_leaves_it_whole(transactional_db, owner, monkeypatch, tmp_path):
    make_dataset(owner, name="Kept")
    doomed, copy_rows = make_dataset(owner, name="Doomed"), saving._copy_rows

    def copy_rows_then_delete(*arguments):
        files = copy_rows(*arguments)
        if doomed.pk:
            doomed.delete()
        return files

    monkeypatch.setattr(saving, "_copy_rows", copy_rows_then_delete)
    assert saving.save_backup(tmp_path / "backup.zip") == []
    with ZipFile(tmp_path / "backup.zip") as bundle:
        rows = bundle.read("tables/datasets_dataset.jsonl")
        files = [name for name in bundle.namelist() if name.startswith("files/")]
    assert b"Kept" in rows and b"Doomed" not in rows
    assert sorted(files) == sorted(f"files/{name}" for name in named_files())


def test_a_file_that_the_storage_lost_is_named(transactional_db, owner, tmp_path):
    original = make_dataset(owner).original
    original.storage.delete(original.name)
    assert saving.save_backup(tmp_path / "backup.zip") == [original.name]
