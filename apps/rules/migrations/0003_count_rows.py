"""In format 2 a rule holds its number of rows beside its class counts."""

import json

from django.apps.registry import Apps
from django.db import migrations


def count_rows(apps: Apps, _schema_editor: object) -> None:
    lists = apps.get_model("rules", "ShortList")._base_manager
    for pk in list(lists.values_list("pk", flat=True)):
        rules = [
            rule | {"rows": sum(rule["counts"]), "aside_rows": sum(rule["aside"])}
            for rule in json.loads(lists.get(pk=pk).document)
        ]
        lists.filter(pk=pk).update(document=json.dumps(rules))


class Migration(migrations.Migration):
    dependencies = [("rules", "0002_list_for_each_shape")]

    operations = [migrations.RunPython(count_rows, migrations.RunPython.noop)]
