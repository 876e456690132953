"""patients.csv has 20 rows for each patient, and for each patient one random outcome."""

from pathlib import Path
from typing import get_args

import numpy as np
import pandas as pd
import pytest
from msgspec.structs import replace

from tests.engine.rules.small_trees import tree_of
from tests.nodes import make_node
from treeweb.cli import main
from treeweb.engine import TreeClassifier
from treeweb.engine.errors import InputError
from treeweb.engine.rules.extraction import tree_rules
from treeweb.engine.scoring.comparison import compare_methods, compare_trees
from treeweb.engine.scoring.files import score_file
from treeweb.engine.scoring.summary import summarise
from treeweb.engine.splits.folds import set_aside_rows, stratified_folds
from treeweb.engine.splits.grouping import design_effect, group_numbers
from treeweb.engine.tables.frames import table_of
from treeweb.engine.tables.reading import read_table
from treeweb.engine.tables.table import Column
from treeweb.engine.trees.document import load_tree
from treeweb.engine.trees.editing.growing import grow_below
from treeweb.engine.trees.quality.cross_validation import cross_validate
from treeweb.engine.trees.quality.evaluation import stored_evaluation
from treeweb.engine.trees.quality.intervals import wilson_interval
from treeweb.engine.trees.quality.wording import source_sentence
from treeweb.engine.trees.sampling import make_sample
from treeweb.engine.trees.settings import Method, Settings
from treeweb.engine.trees.training import bare_root, train

PATIENTS = Path(__file__).parents[2] / "faults" / "patients.csv"
INPUTS = ("age", "height", "weight", "pulse")


@pytest.fixture(scope="module")
def patients():
    return read_table(PATIENTS)


def prepared(table, **options):
    settings = Settings("outcome", INPUTS, **{"set_aside": 0.25, "group": "Patient ID"} | options)
    return make_sample(table, settings), settings


@pytest.mark.parametrize("method", get_args(Method))
def test_no_method_beats_guessing_on_new_patients(patients, method):
    evaluation = stored_evaluation(train(*prepared(patients, method=method)))
    assert not evaluation.beats_baseline
    assert evaluation.interval == pytest.approx(
        wilson_interval(evaluation.hits / 20, evaluation.rows / 20)
    )
    assert "same “Patient ID” were kept together" in source_sentence(evaluation)


def test_cross_validation_and_comparison_keep_patients_together(patients):
    sample, settings = prepared(patients, method="c45", set_aside=0)
    evaluation = cross_validate(sample, settings).evaluation
    assert evaluation.accuracy < 0.65 and not evaluation.beats_baseline
    assert not any(entry.beats_guessing for entry in compare_methods(*prepared(patients)).entries)


def test_growth_in_the_studio_finds_nothing_either(patients):
    sample, settings = prepared(patients)
    with pytest.raises(InputError, match="No split here would improve"):
        grow_below(bare_root(sample, settings), sample, 0, "auto")


def test_a_gap_among_few_patients_is_no_disagreement():
    node = make_node(0, (140, 60), 0, aside=(40, 40))
    tree = tree_of((140, 60))
    assert tree.target.disagrees(node)
    assert not replace(tree, design_effect=20).target.disagrees(node)


def test_a_rules_lower_bound_counts_patients_and_not_their_rows(patients):
    rule_set = tree_rules(train(*prepared(patients, method="cart", max_depth=1, prune=False)))
    for rule in rule_set.rules:
        for found in (rule_set.figures(rule), rule_set.aside_figures(rule)):
            people = found.rows / 20
            expected = wilson_interval(found.confidence * people, people)[0]
            assert found.lower_bound == pytest.approx(expected)


def test_a_real_effect_is_still_found(patients):
    old = (patients["age"].data >= 50).astype(int)
    table = patients.with_column(Column.from_codes("outcome", old, ("well", "ill")))
    tree = train(*prepared(table))
    assert tree.used_columns == ("age",) and stored_evaluation(tree).beats_baseline


def test_trees_that_are_grouped_differently_are_not_compared(patients):
    trees = [train(*prepared(patients, method="c45", group=name)) for name in ("Patient ID", "")]
    assert "grouped differently" in str(compare_trees(patients, trees).entries[1].problem)


def test_later_visits_of_learned_patients_are_no_test(patients, tmp_path):
    sample, settings = prepared(patients, method="c45")
    later = pd.read_csv(PATIENTS).assign(pulse=lambda frame: frame.pulse + 0.5)
    later.to_csv(tmp_path / "later.csv", index=False)
    scored = score_file(train(sample, settings), tmp_path / "later.csv", unused=True)
    assert summarise(scored, sample)[0].evaluation.rows == len(sample.aside_rows)


@pytest.mark.parametrize("seed", range(20))
def test_no_group_is_parted_and_every_class_is_learned(seed):
    rng = np.random.default_rng(seed)
    people = rng.zipf(1.5, 400).clip(max=120).astype(float)
    people[rng.random(400) < 0.1] = np.nan
    groups = group_numbers(Column("id", "number", people))
    y = rng.choice(4, 400, p=[0.7, 0.28, 0.015, 0.005])
    aside, folds = set_aside_rows(y, 0.25, groups), stratified_folds(y, 5, groups=groups)
    assert not set(groups[aside]) & set(groups[~aside])
    assert set(y[~aside]) == set(y)
    assert 0 < aside.mean() < 0.5
    assert len(set(zip(groups, folds, strict=True))) == groups.max() + 1


def test_rows_count_as_one_only_as_far_as_they_are_alike():
    groups = np.repeat(np.arange(200), 10)
    assert design_effect(groups, groups % 2) == 10
    assert design_effect(groups, np.random.default_rng(0).integers(2, size=2000)) < 1.3


@pytest.mark.parametrize("method", ["auto", "cart"])
@pytest.mark.parametrize("sites", [2, 3])
def test_fewer_groups_than_folds(method, sites):
    row = np.arange(120)
    table = table_of(pd.DataFrame({"site": row % sites, "x": row, "y": row > 60}))
    settings = Settings("y", ("x",), method=method, set_aside=0.25, group="site")
    sample = make_sample(table, settings)
    assert len(train(sample, settings).leaves) == 2
    assert cross_validate(sample, settings).evaluation.accuracy > 0.9


def test_the_command_finds_names_or_clears_the_group(tmp_path, capsys):
    def trained(*options):
        out = tmp_path / "tree.json"
        assert (
            main(["train", str(PATIENTS), "--target", "outcome", "--out", str(out), *options]) == 0
        )
        return load_tree(out.read_bytes())

    tree = trained("--columns", "age", "height", "weight")
    assert (tree.settings.group, len(tree.leaves)) == ("Patient ID", 1)
    assert "same “Patient ID” are kept together" in capsys.readouterr().err
    assert trained("--group", "AGE", "--method", "c45").settings.group == "age"
    assert len(trained("--no-group", "--aim", "classes").leaves) > 30


@pytest.mark.parametrize(("group", "cause"), [("outcome", "to predict"), ("Doctor", "no column")])
def test_a_group_that_cannot_be_is_refused(patients, group, cause):
    with pytest.raises(InputError, match=cause):
        prepared(patients, group=group)


def test_the_classifier_finds_takes_or_ignores_groups():
    X = pd.read_csv(PATIENTS)
    y = X.pop("outcome")
    model = TreeClassifier().fit(X, y)
    assert (model.group_, model.get_n_leaves()) == ("Patient ID", 1)
    bare = X[list(INPUTS)].to_numpy()
    assert TreeClassifier().fit(bare, y, groups=X["Patient ID"].tolist()).get_n_leaves() == 1
    assert TreeClassifier(aim="classes").fit(X, y, groups=False).get_n_leaves() > 30
    with pytest.raises(InputError, match="groups needs one value for each"):
        TreeClassifier().fit(X, y, groups=[1, 2])
