"""The same journey on every engine. All figures must equal those of the table in memory."""

import io

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from msgspec.structs import replace

from tests.sources import EMBEDDED, ODD_NAME, SERVERS, SPARK, Place, awkward_table
from treeweb.engine.errors import InputError
from treeweb.engine.profiling.profile import profile_table
from treeweb.engine.scoring.files import score_file
from treeweb.engine.sources import counting
from treeweb.engine.sources.address import Guard
from treeweb.engine.sources.counting import counted
from treeweb.engine.sources.engines import connect
from treeweb.engine.sources.estimates import estimated
from treeweb.engine.sources.relation import schema_of
from treeweb.engine.sources.sampling import draw, first_sample, set_aside_sql
from treeweb.engine.sources.scoring import scoring_sql, write_scores
from treeweb.engine.sources.source import open_source
from treeweb.engine.sources.training import sample_of_drawn, train_on_source
from treeweb.engine.splits.split import CutSplit
from treeweb.engine.tables.conditions import Condition
from treeweb.engine.tables.reading import read_table
from treeweb.engine.tables.steps import (
    AddFormula,
    BandNumber,
    DeriveFromDate,
    FilterRows,
    MergeCategories,
)
from treeweb.engine.tables.table import Column
from treeweb.engine.trees.advised import Request
from treeweb.engine.trees.document import dump_tree, load_tree
from treeweb.engine.trees.editing.edits import split_node
from treeweb.engine.trees.sampling import make_sample
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.training import recounted

INPUTS = (ODD_NAME, "Town", "ratio", "price", "since", "select", "level", "member")
DEEP = Settings("bought", INPUTS, method="cart", max_depth=7, min_samples_leaf=8, prune=False)
MONTHS = tuple("Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split())  # noqa: SIM905
STEPS = (
    MergeCategories("Town", ("O'Brien", "C:\\"), "Abroad"),
    FilterRows(Condition("Town", excluded=("${x}",), blank=True)),
    BandNumber("ratio", (0.7, 1.2), ("low", "middle", "high")),
    DeriveFromDate("since", "month", "month", MONTHS),
    FilterRows(Condition("price", low=0.3), "number"),
)
OTHER_TREES = {
    "steps": replace(DEEP, steps=STEPS, columns=("Town", "ratio", "month"), max_depth=5),
    "weights": replace(DEEP, weight="cases", amounts=("spend", "ratio"), max_depth=3),
    "true rate": replace(DEEP, sampling_weight="cases", true_rate=0.1, max_depth=2),
    "number": replace(DEEP, target="spend", aim="number", amounts=("price",), max_depth=3),
    "groups": replace(DEEP, group="firm", set_aside=0.3, max_depth=2),
    "test rows": replace(DEEP, test_rows=Condition("price", low=2.0), max_depth=2),
    "formula": replace(
        DEEP,
        steps=(
            AddFormula("both", "[ratio] + [price]", (("ratio", "number"), ("price", "number"))),
        ),
        columns=("both", "Town", "price"),
        max_depth=3,
    ),
}


def set_aside_ids(source, settings):
    flag = set_aside_sql(source, source.relation, settings)
    rows = pa.concat_tables(source.relation.cells([0], flag))
    return np.sort(rows[0].cast(pa.int64()).to_numpy()[rows[1].to_numpy() == 1])


def assert_as_in_memory(tree, source, whole):
    settings = tree.settings
    if settings.set_aside:
        aside = np.isin(whole["id"].data, set_aside_ids(source, settings))
        assert abs(aside.mean() - settings.set_aside) < 0.06
        whole = whole.with_column(Column("aside", "number", aside.astype(float)))
        settings = replace(settings, test_rows=Condition("aside", low=1))
    sample = make_sample(whole, settings)
    sample.offset = tree.number.offset if tree.number else 0
    assert tree.blank_targets == sample.blank_targets or settings.has_weights
    for found, expected in zip(tree.nodes, recounted(tree, sample).nodes, strict=True):
        for side, wanted in ((found.train, expected.train), (found.aside, expected.aside)):
            assert side.rows == wanted.rows
            assert side.numbers == pytest.approx(wanted.numbers, rel=1e-9, abs=1e-6)
    load_tree(dump_tree(tree))


def assert_spark_is_guarded(database):
    """Within the journey, because a session takes long to start."""
    database.guard = Guard(folders=())
    assert open_source(database, query="SELECT id FROM `sales 2025` WHERE id < 7").rows == 7
    for query in ("DROP VIEW `sales 2025`", "SELECT reflect('java.lang.Math', 'abs', -1)"):
        with pytest.raises(InputError, match=r"only reads|cannot use"):
            open_source(database, query=query)
    database.guard = Guard(seconds=3)
    with pytest.raises(InputError, match="time limit"):
        list(database.ask(f"SELECT SUM(id % 7) FROM range({10**14})", schema_of([pa.int64()])))


def in_memory(place, table, path):
    """As the reader reads the same cells from a file."""
    if place.engine == "csv":
        pa.csv.write_csv(table, path)
    elif place.engine in ("sqlite", "mysql"):
        # These have no truth values, and SQLite has no float32.
        table = table.set_column(10, "member", table["member"].cast(pa.int64()))
        wide = table.set_column(5, "ratio", table["ratio"].cast(pa.float64()))
        pq.write_table(wide if place.engine == "sqlite" else table, path)
    else:
        pq.write_table(table, path)
    return read_table(path)


@pytest.mark.parametrize("engine", [*EMBEDDED, "parquet", "csv", *SERVERS, SPARK])
def test_connect_profile_train_edit_count_score(engine, tmp_path, monkeypatch):
    place, table = Place(engine, tmp_path), awkward_table()
    place.create("sales 2025", table)
    whole = in_memory(place, table, file := tmp_path / "whole")
    streamed, stream = [], counting._streamed
    monkeypatch.setattr(counting, "_streamed", lambda *a: streamed.append(name) or stream(*a))

    with connect(place.address) as database:
        assert list(database.tables()) == ["sales 2025"]
        source = open_source(database, "sales 2025", sample_rows=2500)
        assert (source.rows, source.is_large) == (6000, True)
        _reading, first = first_sample(source)
        assert 2300 < len(first.table) < 2700
        assert [c.kind for c in first.table.columns] == [c.kind for c in whole.columns]
        profile = profile_table(first.table.select([*INPUTS, "cases", "bought"]), "bought")
        assert min(profile.inputs, key=lambda column: column.gain).name == "cases"

        name = "deep"
        tree = train_on_source(source, first, Request(replace(DEEP, set_aside=0.25))).tree
        assert set(tree.used_columns) == set(INPUTS)
        assert 1500 < tree.sample_rows < 2100
        assert_as_in_memory(tree, source, whole)

        # A small node's own sample is all of its rows.
        leaf = max(tree.leaves, key=lambda node: node.rows)
        own = draw(source, tree.settings, tree.path(leaf.id))
        labelled = ~own.table["bought"].is_blank()
        assert (labelled & ~own.aside).sum() == leaf.rows
        assert (labelled & own.aside).sum() == leaf.aside_rows
        sample = sample_of_drawn(own, tree.settings)
        cut = CutSplit("ratio", (float(np.nanmax(own.table["ratio"].data)),), 0)
        guessed = estimated(split_node(tree, sample, leaf.id, cut), tree, own)
        assert guessed.estimated
        edited = counted(replace(guessed, columns=tree.columns), source)
        assert not edited.estimated
        assert edited.nodes == guessed.nodes
        assert_as_in_memory(edited, source, whole)

        for name, settings in OTHER_TREES.items():
            other = train_on_source(source, first, Request(settings)).tree
            assert len(other.leaves) > 2, name
            assert_as_in_memory(other, source, whole)
        if engine != "csv":
            assert streamed == ["formula"]

        write_scores(tree, open_source(database, "sales 2025"), out := io.BytesIO(), "parquet")
        scored = pq.read_table(out)
        scored = scored.take(np.argsort(scored["id"].cast(pa.int64())))
        expected = {column.name: column for column in score_file(tree, file).results()}
        assert scored.column_names == [*table.column_names, "prediction", "confidence", "rule"]
        assert scored["rule"].to_pylist() == expected["rule"].data.tolist()
        assert scored["prediction"].to_pylist() == expected["prediction"].texts()
        if engine not in ("csv", "sqlite"):
            for name in ("Town", "price", "since", "select", "ratio"):
                assert scored[name].to_pylist() == table[name].to_pylist()

        if engine != "csv":
            plain = replace(DEEP, columns=(ODD_NAME, "Town", "ratio", "price"), max_depth=4)
            tree = train_on_source(source, first, Request(plain)).tree
            query = f"SELECT id, prediction FROM ({scoring_sql(tree, source, 'sales 2025')}) scored"
            answer = pa.concat_tables(database.ask(query, schema_of([pa.int64(), pa.string()])))
            # The exported SQL takes infinity for a number, where the reader has a blank.
            finite = ~np.isinf(table[ODD_NAME].to_numpy())
            expected = score_file(tree, file).results()[0].take(finite).texts()
            assert answer.sort_by("v0")[1].filter(finite).to_pylist() == expected

        if engine == "spark":
            assert_spark_is_guarded(database)
