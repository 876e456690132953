import json
import zlib

from django.apps.registry import Apps
from django.db import migrations, models


def count_past_ids(apps: Apps, _schema_editor: object) -> None:
    """Undo steps and versions may hold higher ids than the tree has now."""
    trees = apps.get_model("trees", "StoredTree")._base_manager
    snapshots = apps.get_model("history", "Snapshot")._base_manager
    of_trees = snapshots.filter(content_type__app_label="trees", content_type__model="storedtree")
    for pk in list(of_trees.values_list("pk", flat=True)):
        snapshot = snapshots.get(pk=pk)
        nodes = json.loads(zlib.decompress(snapshot.packed))["nodes"]
        next_id = max(node["id"] for node in nodes) + 1
        trees.filter(pk=snapshot.object_id, next_node_id__lt=next_id).update(next_node_id=next_id)


class Migration(migrations.Migration):
    dependencies = [("trees", "0002_redact_values")]

    operations = [
        migrations.AddField("storedtree", "next_node_id", models.PositiveIntegerField(default=0)),
        migrations.RunPython(count_past_ids, migrations.RunPython.noop),
    ]
