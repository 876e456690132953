import random
import unicodedata

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from treeweb.engine.errors import InputError
from treeweb.engine.tables.arrays import text_array
from treeweb.engine.tables.reading import read_columns
from treeweb.engine.tables.typing.sorting import sort_texts


@pytest.mark.parametrize("cells", [["APAC", "EUR", "NA"], ["None", "Basic", "Full"]])
def test_words_for_nothing_are_categories_among_categories(column, cells):
    read, notes = column(cells)
    assert (set(read.labels), read.blanks, notes) == (set(cells), 0, [])


def test_a_likely_marker_is_kept_and_pointed_out_until_it_is_named(column):
    read, notes = column(["a", "?", "b", "#N/A"])
    assert read.texts() == ["a", "?", "b", ""]
    assert "“?”" in notes[-1]
    assert column(["a", "?", "b"], blank_markers=("?",))[0].blanks == 1


def test_spellings_merge_under_the_commonest_and_can_be_kept_apart(column):
    cells = ["yes", "Yes", "YES ", "Yes", "Yes.", "No"]
    read, notes = column(cells)
    assert read.texts() == ["Yes"] * 5 + ["No"]
    assert "“yes” → “Yes”" in notes[0]
    apart, notes = column(cells, keep_spellings=("value",))
    assert (apart.texts(), notes) == ([cell.strip() for cell in cells], [])


def test_composed_and_decomposed_accents_are_one_category(read):
    reading = read(f"a,b\n1,Có\n2,{unicodedata.normalize('NFD', 'Có')}\n3,Không\n")
    assert reading.table["b"].labels == ("Có", "Không")
    assert [note.topic for note in reading.report.notes] == ["merged"]


@pytest.mark.parametrize("count", [12, 1500])
def test_labels_do_not_depend_on_the_order_of_rows(column, count):
    cells = [f"Zone {n}" for n in range(count)] + ["zone 3", "Đà Nẵng", "ĐÀ NẴNG"]
    shuffled = random.Random(1).sample(cells, len(cells))
    assert column(cells)[0].labels == column(shuffled)[0].labels
    assert len(column(cells)[0].labels) == count + 1


def test_numbers_within_labels_sort_by_value(column):
    assert column(["10-14", "5-9", "0-4"])[0].labels == ("0-4", "5-9", "10-14")


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text("ab\0é", max_size=9), st.lists(st.text("ab\0é", max_size=12), min_size=1))
def test_sorting_agrees_with_python(prefix, endings):
    texts = [prefix + ending for ending in endings]
    order, differs = sort_texts(text_array(texts))
    assert [texts[index] for index in order] == sorted(texts)
    assert [texts[index] for index in order[differs]] == sorted(set(texts))


def test_new_rows_take_the_kinds_and_labels_of_the_tree(save):
    path = save("CODE;size;Region;note\n7;1,5; north ;=1+1\n1.0;big;NEW;007\n")
    kinds = {"code": "category", "Size": "number", "region": "category", "absent": "number"}
    reading = read_columns(path, kinds, {"code": ["007", "1"], "region": ["North"]})
    assert reading.table.names == ["CODE", "size", "Region"]
    assert reading.table["code"].texts() == ["007", "1"]
    assert reading.table["region"].texts() == ["North", "NEW"]
    np.testing.assert_array_equal(reading.table["size"].data, [1.5, np.nan])
    assert reading.cells.to_pydict() == {
        "CODE": ["7", "1.0"],
        "size": ["1,5", "big"],
        "Region": [" north ", "NEW"],
        "note": ["=1+1", "007"],
    }


def test_only_an_ambiguity_in_a_needed_column_stops_scoring(save):
    path = save("day,size\n03/04/2025,5\n")
    assert read_columns(path, {"size": "number"}).table.names == ["size"]
    with pytest.raises(InputError, match="ambiguous"):
        read_columns(path, {"day": "date"})


def test_both_places_of_a_tone_mark_are_one_spelling(column):
    read, notes = column(["Hòa", "Hoà", "Hòa", "Thuỷ", "Thủy", "Thuỷ", "Hoa", "Hóa"])
    assert set(read.labels) == {"Hòa", "Thuỷ", "Hoa", "Hóa"}
    assert "“Hoà” → “Hòa”" in notes[0]


def test_months_and_weekdays_come_in_the_order_of_the_calendar(column):
    assert column(["oct", "Apr", "June", "jan"])[0].labels == ("jan", "Apr", "June", "oct")
    assert column(["Sun", "Friday", "Mon"])[0].labels == ("Mon", "Friday", "Sun")
    assert column(["May", "Ann", "June"])[0].labels == ("Ann", "June", "May")
