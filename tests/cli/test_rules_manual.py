"""The manual of rules, predictions and formats is true: its examples run, no field is missed."""

import doctest
import re
import shlex
import shutil
from pathlib import Path
from typing import get_args

import pytest

from tests.manual import examples, manual_page
from treeweb import samples
from treeweb.cli import main
from treeweb.engine.decisions.modelling import model
from treeweb.engine.splits.split import Split
from treeweb.engine.tables.conditions import Condition
from treeweb.engine.tables.steps import Step
from treeweb.engine.trees import tree
from treeweb.engine.trees.settings import Settings

RULES, PREDICT, FORMATS = map(manual_page, ("rules", "predict", "formats"))


@pytest.fixture
def run_commands(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)

    def run(page):
        """Each command starts its output as the page shows. Gives the last one's."""
        for example in "".join(examples(page, "console")).split("$ treeweb ")[1:]:
            command, shown = example.split("\n", 1)
            assert main(shlex.split(command)) == 0
            printed = capsys.readouterr().out
            assert printed[: len(shown)] == shown
        return printed

    return run


def test_the_examples_of_rules_and_predictions(run_commands):
    shutil.copy(Path(samples.__file__).parent / "computer-purchase.csv", ".")
    run_commands(RULES + PREDICT)
    [session] = examples(RULES, "pycon")
    test = doctest.DocTestParser().get_doctest(session, {}, "rules.md", None, 0)
    assert doctest.DocTestRunner().run(test) == (0, 4)


def test_the_examples_of_formats(run_commands):
    for name, text in zip(("buys.json", "launch.json"), examples(FORMATS, "json"), strict=True):
        Path(name).write_text(text, encoding="utf-8")
    assert "“Launch”. Expected value: 23.5." in run_commands(FORMATS)


def test_every_stored_field_is_described():
    parts = [tree.Tree, tree.Node, tree.ColumnInfo, tree.Histogram, tree.SizePoint, Settings]
    parts += [Condition, *get_args(Step), *get_args(Split)]
    parts += [model.Model, model.Node, model.NamedValue]
    fields = {field for part in parts for field in part.__struct_encode_fields__}
    fields.remove("wording")  # It is filled in from the settings, and never stored.
    assert fields - set(re.findall(r"`(\w+)[`\[]", FORMATS)) == set()
