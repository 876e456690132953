"""The examples in docs/commands.md run, and the manual's links lead somewhere."""

import csv
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from pypdf import PdfReader

from tests.manual import examples, manual_page
from tests.servers import COMMAND
from treeweb import samples
from treeweb.engine import TreeClassifier, TreeRegressor
from treeweb.engine.trees.document import load_tree

ROOT = Path(__file__).parents[2]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
COMMANDS = manual_page("commands")
SHELL, PYTHON = ("\n".join(examples(COMMANDS, language)) for language in ("sh", "python"))


@pytest.fixture
def among_the_samples(monkeypatch, tmp_path):
    monkeypatch.chdir(shutil.copytree(samples.FOLDER, tmp_path / "samples"))


@pytest.mark.skipif(not shutil.which("sh"), reason="needs sh")
def test_the_commands_run(among_the_samples):
    script = f'set -e\ntreeweb() {{ {shlex.join(COMMAND)} "$@"; }}\n{SHELL}'
    printed = subprocess.check_output(["sh", "-c", script], encoding="utf-8")
    assert "Nếu" in printed and "Xe" in printed
    assert "Contract" in "".join(page.extract_text() for page in PdfReader("rules.pdf").pages)
    with Path("scored.csv").open(encoding="utf-8") as file:
        assert 1 < len({row["rule"] for row in csv.DictReader(file)}) <= 8


def test_the_python_examples_run(among_the_samples):
    exec(PYTHON, made := {})
    assert "Customer ID" in made["model"].left_out_
    assert made["chances"].shape == (len(made["predicted"]), 2)
    assert made["recall"] > 0.6
    assert len(load_tree(Path("tree.json").read_bytes()).leaves) == made["model"].get_n_leaves()


@pytest.mark.parametrize("estimator", [TreeClassifier, TreeRegressor])
def test_every_parameter_of_the_estimators_is_listed(estimator):
    assert [name for name in estimator().get_params() if f"`{name}" not in COMMANDS] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {"", *(re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings)}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
