import pytest

from treeweb.engine.scoring.summary import shift_sentence, summarise
from treeweb.engine.tables.reading import read_table
from treeweb.engine.trees.sampling import make_sample
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.training import train

HEADER = "x,town,buys\n"


@pytest.fixture
def trained(tmp_path, random_rows):
    def trained(*columns):
        path = tmp_path / "training.csv"
        path.write_text(HEADER + "".join(random_rows(0, 300)))
        settings = Settings("buys", columns, method="cart", prune=False, max_depth=3)
        sample = make_sample(read_table(path), settings)
        return train(sample, settings), sample

    return trained


def test_a_file_with_the_target_is_a_test(tree, score):
    rows = "Age,Town,buys\n20,Huế,NO\n20,Huế,yes\n40,Huế,Yes\n40,Huế,maybe\n40,Huế,\n"
    summary, actual = summarise(score(tree, rows))
    assert summary.predicted == [2, 3]
    assert summary.evaluation.classes == ("no", "yes", "maybe")
    assert (summary.evaluation.source, summary.evaluation.accuracy) == ("file", 0.5)
    assert actual.tolist() == [0, 1, 1, 2, -1]
    assert "only if the tree did not learn" in str(summary.evaluation_notes[1])
    assert "count as wrong: maybe" in str(summary.evaluation_notes[2])


def test_a_target_in_other_words_is_scored_but_not_judged(tree, score):
    summary, _ = summarise(score(tree, "Age,Town,Buys\n20,Huế,0\n40,Huế,1\n"))
    assert (summary.rows, summary.evaluation) == (2, None)
    assert "are not the tree's classes" in str(summary.evaluation_notes[0])


def test_the_training_table_is_known_by_its_counts_alone(trained, score, random_rows):
    tree, _ = trained("x", "town")
    summary, _ = summarise(score(tree, HEADER + "".join(reversed(random_rows(0, 300)))))
    assert not summary.evaluation.is_test


@pytest.mark.parametrize(
    ("old", "new", "source", "counted"),
    [(0, 100, "file", 100), (70, 100, "file", 100), (70, 0, "training", 70)],
)
def test_training_rows_in_a_file_are_no_test(
    trained, score, random_rows, old, new, source, counted
):
    tree, sample = trained("x", "town")
    rows = HEADER + "".join(random_rows(0, 300)[:old] + random_rows(1, new))
    summary, _ = summarise(score(tree, rows, unused=True), sample)
    assert (summary.evaluation.source, summary.evaluation.rows) == (source, counted)


def test_fresh_rows_that_look_like_training_rows_still_count(trained, score, random_rows):
    tree, sample = trained("town")
    summary, _ = summarise(score(tree, HEADER + "".join(random_rows(1, 100)), unused=True), sample)
    assert (summary.evaluation.source, summary.evaluation.rows) == ("file", 100)


def test_a_shifted_column_is_named(trained, score, random_rows):
    tree, _ = trained("x")
    rows = random_rows(1, 400)
    assert summarise(score(tree, HEADER + "".join(rows)))[0].shifts == []
    (shift,) = summarise(score(tree, HEADER + "".join(r.lstrip("-") for r in rows)))[0].shifts
    assert shift_sentence(tree, shift).startswith("“x” has shifted: x ≥ ")


@pytest.mark.parametrize("classes", [("0", "1"), ("1.0", "2.5"), ("2024-01-01", "2025-01-01")])
def test_training_rows_are_left_out_whatever_the_targets_type(
    score, random_rows, tmp_path, classes
):
    def text(rows):
        return HEADER + "".join(rows).replace("no", classes[0]).replace("yes", classes[1])

    (tmp_path / "training.csv").write_text(text(random_rows(0, 300)))
    settings = Settings("buys", ("x", "town"), method="cart", prune=False, set_aside=0.25)
    sample = make_sample(read_table(tmp_path / "training.csv"), settings)
    scored = score(train(sample, settings), text(random_rows(0, 300)[:200]), unused=True)
    assert summarise(scored, sample)[0].evaluation.rows == (sample.aside_rows < 200).sum()
