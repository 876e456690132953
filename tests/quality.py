import numpy as np
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from apps.jobs.models import Job
from apps.trees.models import StoredTree


def noisy_table(rows, seed=0, rare=False, random=False):
    """CSV text in which `x` decides `y` for four rows in five, unless `rare` or `random`."""
    rng = np.random.default_rng(seed)
    x, noise, draw = rng.random((3, rows))
    chance = np.where(x > 0.5, *((0.15, 0.01) if rare else (0.5, 0.5) if random else (0.8, 0.2)))
    towns = rng.choice(["Huế", "<b>Vinh", "R&D"], rows)
    cells = zip(x, noise, towns, np.where(draw < chance, "yes", "no"), strict=True)
    return "x,noise,town,y\n" + "".join(f"{a:.5f},{b:.5f},{c},{d}\n" for a, b, c, d in cells)


def quality_url(stored, name="report"):
    return reverse(f"quality:{name}", args=[stored.pk])


def newest_tree():
    return StoredTree.objects.latest("id")


def score_upload(client, stored, text, name="new.csv", **options):
    """The finished job."""
    upload = SimpleUploadedFile(name, text.encode())
    client.post(reverse("scoring:upload", args=[stored.pk]), {"file": upload, **options})
    return Job.objects.latest("created")
