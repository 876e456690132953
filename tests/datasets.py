from pathlib import Path

from django.core.files.base import ContentFile

from apps.datasets.models import Dataset
from apps.datasets.reading import start_upload
from treeweb import samples
from treeweb.engine.tables.options import ReadingOptions


def make_dataset(owner, source="computer-purchase.csv", name="", **options):
    """`source` is a sample's file name, a Path, or a file's contents as bytes or text."""
    if isinstance(source, str) and "\n" not in source:
        source = samples.FOLDER / source
    if isinstance(source, Path):
        upload = ContentFile(source.read_bytes(), source.name)
    else:
        upload = ContentFile(source.encode() if isinstance(source, str) else source, "table.csv")
    job = start_upload(owner, upload, ReadingOptions(**options), name)
    assert job.state == "done", job.error
    return Dataset.objects.get_for(owner, job.result["dataset"])
