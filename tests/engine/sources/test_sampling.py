import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.sources import Place, awkward_table
from treeweb.engine.errors import InputError
from treeweb.engine.sources.address import Address, Guard
from treeweb.engine.sources.counting import counted
from treeweb.engine.sources.engines import connect
from treeweb.engine.sources.engines.others import OtherEngine
from treeweb.engine.sources.estimates import estimated
from treeweb.engine.sources.sampling import draw, first_sample
from treeweb.engine.sources.source import open_source
from treeweb.engine.sources.training import sample_of_drawn, train_on_source
from treeweb.engine.splits.split import CutSplit
from treeweb.engine.tables.options import ReadingOptions
from treeweb.engine.tables.parquet import digest_of
from treeweb.engine.tables.reading import read_table
from treeweb.engine.trees.advised import Request
from treeweb.engine.trees.document import dump_tree, load_tree
from treeweb.engine.trees.editing.edits import prune, split_node
from treeweb.engine.trees.settings import Settings


@pytest.fixture
def source_of(tmp_path):
    """A source for a table, or for the bytes of a CSV file."""
    opened = []

    def source(content, sample_rows=None, **options):
        path = tmp_path / f"rows{len(opened)}"
        path.write_bytes(content) if isinstance(content, bytes) else pq.write_table(content, path)
        opened.append(connect(Address("file", str(path))).__enter__())
        return open_source(opened[-1], options=ReadingOptions(**options), sample_rows=sample_rows)

    yield source
    for database in opened:
        database.__exit__()


def rare_outcome(rows):
    rng = np.random.default_rng(0)
    x, noise = rng.random((2, rows))
    fraud = rng.random(rows) < np.where(x > 0.98, 0.02, 0.0001)
    return pa.table({"x": x, "noise": noise, "fraud": np.where(fraud, "yes", "no")}), fraud.sum()


def test_a_rare_class_is_kept_and_weighted_back(source_of):
    table, frauds = rare_outcome(400_000)
    source = source_of(table, sample_rows=12_000)
    first = first_sample(source, "fraud")[1]
    is_fraud = np.array(first.table["fraud"].texts()) == "yes"
    assert is_fraud.sum() == first.weights[is_fraud].sum() == frauds
    assert first.weights.sum() == pytest.approx(len(table), rel=0.03)

    tree = train_on_source(source, first, Request(Settings("fraud", ()), advise_columns=True)).tree
    assert tree.root.sums == (len(table) - frauds, frauds)
    assert not tree.settings.has_weights
    assert "sample" not in dump_tree(tree).decode().replace("sample_rows", "").replace(
        "samples", ""
    )
    assert tree.root.split.column == "x"
    assert tree.root.split.cuts[0] == pytest.approx(0.98, abs=0.003)


def test_the_order_of_the_rows_does_not_change_the_sample(source_of):
    table, drawn = rare_outcome(5000)[0], []
    for rows in (table, table.sort_by("x")):
        source = source_of(rows, sample_rows=500)
        first_sample(source)
        drawn.append(draw(source, Settings("fraud", (), set_aside=0.25)))
    assert digest_of(drawn[0].table.columns) == digest_of(drawn[1].table.columns)
    assert drawn[0].aside.tolist() == drawn[1].aside.tolist()


@pytest.mark.parametrize("as_csv", [False, True])
def test_copies_of_a_row_are_sampled_and_set_aside_one_by_one(source_of, as_csv):
    rows = [("a", "yes")] * 6000 + [("a", "no")] * 2000 + [("b", "no")] * 12_000
    text = "\n".join(map(",".join, [("kind", "bought"), *rows])).encode()
    table = pa.table(list(zip(*rows, strict=True)), ["kind", "bought"])
    source = source_of(text if as_csv else table, sample_rows=2000)
    first = first_sample(source)[1]
    assert first.table["bought"].texts().count("yes") == pytest.approx(600, rel=0.15)
    tree = train_on_source(
        source, first, Request(Settings("bought", ("kind",), set_aside=0.25))
    ).tree
    assert tree.root.aside_sums == pytest.approx((3500, 1500), rel=0.08)


@pytest.mark.parametrize("target", ["bought", "spend"])
def test_estimates_add_up_and_are_near_the_count(source_of, target):
    source = source_of(awkward_table(), sample_rows=2000)
    request = Request(Settings(target, ("ratio", "price"), set_aside=0.25, amounts=("cases",)))
    training = train_on_source(source, first_sample(source)[1], request, by_hand=True)
    root, drawn = training.tree, training.drawn
    sample = sample_of_drawn(drawn, root.settings)
    guessed = estimated(split_node(root, sample, 0, CutSplit("price", (1.0, 2.0), 0)), root, drawn)
    exact = counted(load_tree(dump_tree(guessed)), source)
    assert guessed.estimated and guessed.root.train == root.root.train
    for near, right in zip(guessed.leaves, exact.leaves, strict=True):
        assert near.rows == pytest.approx(right.rows, rel=0.12)
        assert guessed.target.value(near) == pytest.approx(exact.target.value(right), rel=0.15)
    assert not estimated(prune(exact, 0), exact, drawn).estimated


def test_blank_markers_and_bad_weights_count_as_in_memory(source_of):
    values = [-999, 1, 2, 3] * 500
    table = pa.table(
        {"id": range(2000), "x": values, "y": list("abba" * 500), "w": [1] * 1999 + [-1]}
    )
    source = source_of(table, sample_rows=300, blank_markers=("-999",))
    first = first_sample(source)[1]
    settings = Settings("y", ("x",), method="cart", blank_markers=("-999",))
    tree = train_on_source(source, first, Request(settings)).tree
    assert sorted(leaf.sums for leaf in tree.leaves) == [(0, 1000), (1000, 0)]
    with pytest.raises(InputError, match="weight “w”"):
        train_on_source(source, first, Request(Settings("y", ("x",), weight="w")))


def test_another_engine_is_reached_through_ibis(tmp_path):
    place, table = Place("sqlite", tmp_path), awkward_table(2000).select([0, 4, 11, 12])
    place.create("sales", table)
    pq.write_table(table, tmp_path / "whole")
    with OtherEngine(place.address, Guard()) as database:
        copied = open_source(database, "sales").copy().table
        source = open_source(database, "sales", sample_rows=500)
        request = Request(Settings("bought", ("Town", "spend")))
        tree = train_on_source(source, first_sample(source)[1], request).tree
    assert digest_of(copied.columns) == digest_of(read_table(tmp_path / "whole").columns)
    assert tree.root.rows == 2000 - table["bought"].null_count


def lines(count, start=0):
    return "".join(
        f"{n};{n % 977},5;Huế {n % 7};0{n % 9 + 1}/13/2025\r\n" for n in range(start, count)
    )


HEADER = "id;price;town;day\r\n"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_large_csv_file_is_read_as_the_reader_would(source_of, tmp_path, encoding):
    text = f'Sales of 2025\r\n\r\n{HEADER}{lines(20_000)};;;\r\n\r\n7;1,5;"a;\r\nb";\r\n{HEADER}'
    content = (text + lines(45_000, 20_000)).encode(encoding)
    (tmp_path / "whole").write_bytes(content)
    whole, copied = read_table(tmp_path / "whole"), source_of(content).copy().table
    assert len(copied) == 45_001
    assert digest_of(copied.columns) == digest_of(whole.columns)


@pytest.mark.parametrize(
    ("middle", "end", "cause"),
    [
        ("", "Total;123456,5;;\r\n", "looks like a total or a note: “Total"),
        ("1;2;3;4;5\r\n", "", "Row 30002 of “rows0” has 5 cells"),
        ('1;2;"open;4\r\n' + lines(3) + '1;2;shut";4\r\n', "", "never closed"),
    ],
)
def test_a_large_csv_file_is_refused_by_cause(source_of, middle, end, cause):
    content = HEADER + lines(30_000) + middle + lines(60_000, 30_000) + end
    with pytest.raises(InputError, match=cause):
        source_of(content.encode()).copy()


def test_a_word_among_numbers_outside_the_sample_is_reported(source_of):
    rows = [f"{n},{n % 50},{'ab'[(n % 50 > 20) != (n % 7 == 0)]}" for n in range(20_000)]
    rows[12_345] = "12345,twelve,b"
    source = source_of("\n".join(["id,size,kind", *rows]).encode(), sample_rows=300)
    reading, first = first_sample(source)
    assert not reading.report.warnings
    tree = train_on_source(source, first, Request(Settings("kind", ("size",)))).tree
    assert "cannot be read" in str(tree.doubts["size"])
    assert "“twelve”" in source.warnings()[0]
