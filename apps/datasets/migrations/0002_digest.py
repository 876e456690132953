"""A table's digest shows, after damage, whether the uploaded file still gives the same values."""

from contextlib import suppress

from django.apps.registry import Apps
from django.db import migrations, models

from treeweb.engine.tables.parquet import DamagedTable, digest_of, load_columns


def record_digests(apps: Apps, _schema_editor: object) -> None:
    versions = apps.get_model("datasets", "DatasetVersion")._base_manager
    for version in versions.only("parquet"):
        with suppress(DamagedTable, FileNotFoundError), version.parquet.open("rb") as file:
            versions.filter(pk=version.pk).update(digest=digest_of(load_columns(file)))


class Migration(migrations.Migration):
    dependencies = [("datasets", "0001_initial")]

    operations = [
        migrations.AddField(
            "datasetversion", "digest", models.CharField(blank=True, max_length=64)
        ),
        migrations.RunPython(record_digests, migrations.RunPython.noop),
    ]
