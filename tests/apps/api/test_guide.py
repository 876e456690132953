"""docs/api.md is true: its examples run, and it lists every route and field."""

import csv
import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from apps.api.api import api
from apps.api.models import Token
from apps.api.schemas import TrainingOrder
from tests.manual import examples, manual_page
from treeweb import samples
from treeweb.engine.tables.options import ReadingOptions

GUIDE = manual_page("api")
SHELL, PYTHON = ("\n".join(examples(GUIDE, language)) for language in ("sh", "python"))


@pytest.fixture
def reader(live_server, transactional_db, owner, monkeypatch, tmp_path):
    monkeypatch.setenv("SERVER", live_server.url)
    monkeypatch.setenv("TOKEN", Token.issue(owner, "guide"))
    monkeypatch.setenv("no_proxy", "localhost")
    monkeypatch.chdir(tmp_path)
    shutil.copy(samples.FOLDER / "churn.csv", tmp_path)


def test_the_python_examples_run(reader):
    exec(PYTHON, made := {})
    assert made["gains"]["Contract"] > made["gains"]["Region"]
    assert 1 < made["summary"]["rules"] <= 8 and "Customer ID" in made["summary"]["left_out"]
    assert made["answer"]["prediction"] in made["summary"]["classes"]
    with Path("scored.csv").open(encoding="utf-8-sig") as file:
        assert sum(row["prediction"] in ("Yes", "No") for row in csv.DictReader(file)) == 4000
    answered = made["call"]("GET", f"datasets/{made['unclear']}").json()
    assert (answered["questions"], answered["columns"][0]["type"]) == ([], "number")


@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
def test_the_shell_example_runs(reader):
    printed = subprocess.check_output(SHELL, shell=True, timeout=60)
    assert json.loads(printed) == {"items": [], "count": 0}


def test_every_route_and_option_is_listed():
    routes = {
        f"{method.upper()} {path.removeprefix('/api/v1/')}"
        for path, methods in api.get_openapi_schema()["paths"].items()
        for method in methods
    }
    assert set(re.findall(r"^\| `([A-Z]+ \S+)`", GUIDE, re.MULTILINE)) == routes
    fields = (*TrainingOrder.model_fields, *ReadingOptions.__struct_fields__)
    assert [name for name in fields if f"`{name}`" not in GUIDE] == []
