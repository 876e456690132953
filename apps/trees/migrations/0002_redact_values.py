"""Stores trees and their history in the latest format, without the values that they do not need."""

import json
import zlib
from typing import Any

from django.apps.registry import Apps
from django.db import migrations

from treeweb.engine.trees.document import dump_tree, load_tree
from treeweb.engine.trees.tree import ColumnInfo


def _redacted(document: bytes | str) -> bytes:
    return dump_tree(load_tree(document, check=False))


def redact_trees(apps: Apps, _schema_editor: object) -> None:
    trees = apps.get_model("trees", "StoredTree")._base_manager
    for pk in list(trees.values_list("pk", flat=True)):
        tree = trees.filter(pk=pk)
        tree.update(document=_redacted(tree.get().document).decode())


def redact_history(apps: Apps, _schema_editor: object) -> None:
    snapshots = apps.get_model("history", "Snapshot")._base_manager
    of_trees = snapshots.filter(content_type__app_label="trees", content_type__model="storedtree")
    for pk in list(of_trees.values_list("pk", flat=True)):
        snapshot = snapshots.filter(pk=pk)
        packed = zlib.compress(_redacted(zlib.decompress(snapshot.get().packed)), level=1)
        snapshot.update(packed=packed, size=len(packed))


def redact_shifts(apps: Apps, _schema_editor: object) -> None:
    """A scored file's summary quotes values or cuts of the tree's histograms."""
    files = apps.get_model("scoring", "ScoredFile")._base_manager
    for pk in list(files.values_list("pk", flat=True)):
        file = files.get(pk=pk)
        summary = json.loads(file.document)
        if file.tree and summary["shifts"]:
            columns = load_tree(file.tree.document, check=False).column_by_name
            shifts = (_shift(s, columns[s["condition"]["column"]]) for s in summary["shifts"])
            summary["shifts"] = list(filter(None, shifts))
            files.filter(pk=pk).update(document=json.dumps(summary))


def _shift(shift: dict[str, Any], column: ColumnInfo) -> dict[str, Any] | None:
    condition = shift["condition"]
    if "low" in condition:
        cuts = column.histogram.cuts if column.histogram else ()
        below = [cut for cut in cuts if cut <= condition["low"]]
        return shift | {"condition": condition | {"low": below[-1]}} if below else None
    quoted = {*condition.get("values", ()), *condition.get("excluded", ())}
    return shift if quoted.issubset(column.labels) else None


class Migration(migrations.Migration):
    dependencies = [(app, "0001_initial") for app in ("trees", "history", "scoring")]

    operations = [
        migrations.RunPython(redact_trees, migrations.RunPython.noop),
        migrations.RunPython(redact_history, migrations.RunPython.noop),
        migrations.RunPython(redact_shifts, migrations.RunPython.noop),
    ]
