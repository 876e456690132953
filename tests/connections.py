"""Connections, and datasets from them."""

import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
from django.conf import settings
from django.test import override_settings

from apps.connections.models import Connection
from apps.datasets.models import Dataset
from apps.datasets.reading import start_fetching
from tests.sources import Place


def customers(rows=4000):
    """Those under 30 leave more often and, among the few in Hue, those with a high bill."""
    rng = np.random.default_rng(0)
    age, bill = rng.integers(18, 70, rows), rng.integers(10, 90, rows)
    town = rng.choice(["Hanoi", "Saigon", "Hue"], rows, p=[0.5, 0.485, 0.015])
    rate = np.where(town == "Hue", np.where(bill > 50, 0.95, 0.3), np.where(age < 30, 0.4, 0.05))
    left = np.where(rng.random(rows) < rate, "Yes", "No")
    return pa.table({"Age": age, "Bill": bill, "Town": town, "Left": left})


def shop(engine="sqlite", rows=4000):
    """A database in the folder that the test settings allow."""
    place = Place(engine, Path(tempfile.mkdtemp(dir=settings.SOURCE_FOLDERS[0])))
    place.create("customers", customers(rows))
    return place


def make_connection(place, *people):
    connection = Connection(name=f"Shop {Connection.objects.count() + 1}", tables=["customers"])
    connection.point_at(place.address)
    connection.save()
    connection.people.set(people)
    return connection


def fetched(user, connection, sample_rows=1_000_000, **chosen):
    with override_settings(SAMPLE_ROWS=sample_rows):
        job = start_fetching(user, connection, **chosen or {"table": "customers"})
    assert job.state == "done", job.error
    return Dataset.objects.get_for(user, job.result["dataset"])
