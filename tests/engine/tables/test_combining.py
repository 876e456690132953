from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from treeweb.cli import main
from treeweb.engine.errors import InputError
from treeweb.engine.tables.combining.appending import append
from treeweb.engine.tables.combining.keys import guess_keys
from treeweb.engine.tables.combining.lookup import look_up
from treeweb.engine.tables.combining.parts import Part, PartFile, blank_markers, read_parts
from treeweb.engine.tables.files.described import write_described
from treeweb.engine.tables.options import ReadingOptions
from treeweb.engine.tables.parquet import digest_of
from treeweb.engine.tables.reading import read_file
from treeweb.engine.tables.table import Column, Table


@pytest.fixture
def parts(tmp_path):
    def read(*texts, **options):
        files = []
        for name, text in zip(("jan", "feb", "mar"), texts, strict=False):
            (tmp_path / name).write_text(text.replace("|", "\n"), "utf-8")
            chosen = ReadingOptions(header_row=1, **options)
            files.append(PartFile(name, tmp_path / name, chosen))
        return read_parts(files)

    return read


def category(name, *cells, ordered=False):
    labels = [cell for cell in dict.fromkeys(cells) if cell]
    codes = np.array([labels.index(cell) if cell else -1 for cell in cells])
    return Column.from_codes(name, codes, labels, ordered)


def stacked(*columns):
    return append([Part(str(place), Table((c,))) for place, c in enumerate(columns)])


def warnings(combined):
    return " ".join(str(note) for note in combined.notes if note.warning)


def test_columns_match_in_any_order_and_case_and_a_missing_one_is_named(parts):
    both = append(parts("Age,Left,Zone|30,Yes,N|40,No,S", "LEFT,age|YES,50|NO,60"))
    assert {column.name: column.texts() for column in both.table.columns} == {
        "Age": ["30", "40", "50", "60"],
        "Left": ["Yes", "No", "Yes", "No"],
        "Zone": ["N", "S", "", ""],
        "Source": ["jan", "jan", "feb", "feb"],
    }
    assert "“feb” lacks these columns, so its rows are blank there: “Zone”" in warnings(both)
    assert "“YES” → “Yes”" in warnings(both)


def test_what_one_part_keeps_apart_never_merges():
    both = stacked(
        category("g", "aa", "Yes"), category("g", "AA", "Aa"), category("g", "AA", "YES")
    )
    assert both.table["g"].texts() == ["aa", "Yes", "AA", "Aa", "AA", "Yes"]
    assert both.table["g"].distinct == 4


def test_appending_again_extends_the_origins_and_spares_a_column_of_that_name(parts):
    jan, feb, mar = parts(*["Source,x|web,1|shop,2"] * 3)
    table = append([Part("both", append([jan, feb]).table), mar]).table
    assert table.names == ["Source", "x", "Source (2)"]
    assert table["Source (2)"].texts()[::2] == ["jan", "feb", "mar"]


def test_a_blank_column_takes_the_others_type_and_clashing_types_are_named(parts):
    both = append(parts("day,code,n|,12,1|,13,2", "day,code,n|2026-01-31,A7,3|2026-02-01,B1,4"))
    assert both.table["day"].kind == "date"
    assert both.table["code"].texts() == ["12", "13", "A7", "B1"]
    assert "“code” has one type in “jan” and another in “feb”" in warnings(both)
    assert "day" not in warnings(both)


@pytest.mark.parametrize(
    ("first", "second"), [("$5", "7 €"), ("5 kg", "7 lb"), ("12%", "15"), ("$8k|$6k|$5k|$4k", "9")]
)
def test_clashing_units_are_refused(parts, first, second):
    with pytest.raises(InputError, match=r"“v”.*“jan”.*“feb”"):
        append(parts(f"v|{first}|{first}", f"v|{second}|{second}"))


@pytest.mark.parametrize(("first", "second"), [("500 ₫", "700 VND"), ("12%", "0.15")])
def test_one_unit_in_two_spellings_is_appended(parts, first, second):
    both = append(parts(f"v,n|{first},1|{first},2", f"v,n|{second},1|{second},2"))
    assert both.table["v"].data[-1] == float(second.split()[0])


def test_scales_are_merged_only_where_they_settle_one_order():
    low, high = (category("s", *cells, ordered=True) for cells in (("lo", "mid"), ("mid", "hi")))
    merged = stacked(high, low).table["s"]
    assert merged.ordered and list(merged.labels) == ["lo", "mid", "hi"]
    assert not stacked(low, category("s", "lo", "hi", ordered=True)).table["s"].ordered


def test_an_ambiguous_file_is_read_like_the_others_or_refused_by_name(parts):
    both = append(parts("day,n|31/01/2026,1|02/01/2026,2", "day,n|03/02/2026,1|04/02/2026,2"))
    assert both.table["day"].texts()[2] == "2026-02-03"
    with pytest.raises(InputError, match=r"“jan”: .* is ambiguous"):
        parts(*["day,n|03/02/2026,1|04/05/2026,2"] * 2)


def test_a_marker_is_kept_unless_it_is_a_value_of_another_part(parts):
    [jan] = parts("x,n|-999,1|99,2|3,3", blank_markers=("-999", "99"))
    [feb] = parts("x,n|99,1|4,2")
    assert blank_markers([jan, feb], append([jan, feb]).table) == ("-999",)


def test_the_written_file_reads_back_as_the_same_table(parts, tmp_path):
    text = "Giá;Ngày;Mã;Trống|750.000 ₫;31/01/2026 08:30;007;|1.250.000 ₫;;12;"
    both = append(parts(text, text))
    scale = replace(category("s", "lo", "hi", "HI", "", ordered=True), label="Scale")
    table = both.table.with_column(scale).with_column(Column("Date", "number", np.full(4, 45e3)))
    write_described(table, both.notes, tmp_path / "both")
    again = read_file(tmp_path / "both")
    assert digest_of(again.table.columns) == digest_of(table.columns)
    for before, after in zip(table.columns, again.table.columns, strict=True):
        assert (before.notation, before.label) == (after.notation, after.label)
    assert again.table["Giá"].notation.convention == ","
    assert str(again.report.notes[0]) == str(both.notes[0])
    assert pd.read_parquet(tmp_path / "both")["Giá"].tolist() == [750e3, 1250e3] * 2


def numbers(*values):
    return Column("k", "number", np.array(values, float))


@pytest.mark.parametrize(
    ("ours", "theirs", "rows"),
    [
        (numbers(123, 7, np.nan, 5), category("k", "007", "123", "", "A1"), ["1", "0", "", ""]),
        (category("k", "123", "x", ""), numbers(np.nan, 123), ["1", "", ""]),
        (numbers(np.nan, 2), numbers(np.nan, np.nan, 2), ["", "2"]),
        (category("k", "HÒA", "ab", "Cd"), category("k", "hoà", "AB", "Ab", "Cd"), ["0", "", "3"]),
        (category("k", "ab", "AB", "aB"), category("k", "AB", "Ab"), ["", "0", ""]),
        (category("k", "007", "1"), category("k", "7", "1"), ["", "1"]),
    ],
)
def test_which_keys_match(ours, theirs, rows):
    other = Table((theirs, Column("row", "number", np.arange(len(theirs), dtype=float))))
    found = look_up(Part("a", Table((ours,))), Part("b", other), "k")
    assert found.table["row"].texts() == rows
    assert found.matched == sum(map(bool, rows))


def test_repeated_keys_are_refused_by_name(parts):
    with pytest.raises(InputError, match=r"“id” has keys .*: “C2” \(keys: 1\)"):
        look_up(*parts("id,x|C1,5|C2,6", "id,y|C1,1|C2,2|C2,3"))


def test_keys_of_different_names_are_guessed_and_taken_names_changed(parts):
    ours, theirs = parts("Age,Customer|1,11|2,12|2,13|1,15", "No,age|11,1|12,2|13,2|14,2")
    assert guess_keys(ours.table, theirs.table) == ("Customer", "No")
    found = look_up(ours, theirs)
    assert found.table.names == ["Age", "Customer", "age (2)"]
    assert str(found.notes[0]).startswith("3 of 4 rows matched")
    assert "“15”" in warnings(found)


def test_a_count_of_the_rows_is_the_key_only_if_nothing_else_is(parts):
    ours = "STT,Mã,Tuổi|1,K1,2|2,K2,3|3,K3,2|4,K4,3"
    for theirs, keys in (
        ("STT,Khách|1,K4|2,K9|3,K1|4,K2", ("Mã", "Khách")),
        ("STT,Nợ|1,50|2,60|3,70|4,80", ("STT", "STT")),
    ):
        assert guess_keys(*(part.table for part in parts(ours, theirs))) == keys


@pytest.mark.parametrize("seed", range(6))
def test_the_command_agrees_with_pandas(seed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(seed)

    def frame(keys, number, text):
        cells = {
            "id": [f"C{key}" for key in keys] if seed % 2 else keys,
            number: rng.normal(size=len(keys)).round(2),
            text: rng.choice([f"v{i}" for i in rng.choice(300, 150)], len(keys)),
        }
        made = pd.DataFrame(cells)
        return made.mask((rng.random(made.shape) < 0.1) & [False, True, True]).sample(
            frac=1, axis=1, random_state=seed
        )

    months = {name: frame(rng.integers(0, 400, 200), "x", "zone") for name in ("a", "b", "c")}
    other = frame(rng.permutation(400)[:300], "y", "plan")
    for name, each in {**months, "other": other}.items():
        each.to_csv(f"{name}.csv", index=False)
    line = "combine a.csv b.csv c.csv --look-up other.csv --out all.parquet"
    assert main(line.split()) == 0
    expected = pd.concat([each.assign(Source=name) for name, each in months.items()])
    expected = expected.merge(other, "left", on="id")
    pd.testing.assert_frame_equal(pd.read_parquet("all.parquet"), expected, check_dtype=False)
