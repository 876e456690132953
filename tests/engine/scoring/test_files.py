import unicodedata

import pytest
from msgspec.structs import replace

from treeweb.engine.errors import InputError
from treeweb.engine.scoring.inputs import needed_inputs
from treeweb.engine.tables.conditions import Condition
from treeweb.engine.tables.reading import read_table
from treeweb.engine.tables.steps import BandNumber, DeriveFromDate, FilterRows, MergeCategories
from treeweb.engine.trees.sampling import make_sample
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.training import train


def rows_of(scored):
    return list(zip(*(column.texts() for column in scored.results()), strict=True))


def test_each_row_gets_class_confidence_and_rule(tree, score):
    assert rows_of(score(tree, "Age,Town\n29.99,Huế\n30,Huế\n30,Vinh\n")) == [
        ("no", "0.9", "1", ""),
        ("yes", "0.75", "2", ""),
        ("no", "1", "3", ""),
    ]


def test_a_file_as_people_save_it_scores_like_a_clean_one(tree, score):
    clean = score(tree, "Age,Town\n29.5,Huế\n30.5,Huế\n40,Vinh\n50,007\n")
    hue = unicodedata.normalize("NFD", "HUẾ")
    untidy = score(tree, f"id;town ;AGE\n01;Huế;29,5\n02;{hue};30,5\n03; vinh;40\n04;7;50\n")
    assert rows_of(untidy) == rows_of(clean)
    assert untidy.cells.column(0).to_pylist() == ["01", "02", "03", "04"]
    assert untidy.cells.column(1).to_pylist() == ["Huế", hue, " vinh", "7"]


@pytest.mark.parametrize(
    ("row", "prediction", "note"),
    [
        (",Vinh", "no", "“Age” is blank."),
        ("N/A,Vinh", "no", "“Age” is blank."),
        ("twelve,Vinh", "no", "“Age” could not be read and counts as blank."),
        ("40,Paris", "yes", "“Town” has a value that the tree has not seen here."),
        ("40,Hội An", "yes", "“Town” has a value that the tree has not seen here."),
        (",", "no", "“Age” is blank. “Town” is blank."),
        # This row's path never asks for the town.
        ("20,", "no", ""),
        ("20,Paris", "no", ""),
    ],
)
def test_a_note_says_where_an_odd_value_decided_the_way(tree, score, row, prediction, note):
    odd, other, _ = rows_of(score(tree, f"Id,Age,Town\n1,{row}\n2,40,Huế\n3,forty,Huế\n"))
    assert (odd[0], odd[3]) == (prediction, note)
    assert other == ("yes", "0.75", "2", "")


def test_a_missing_column_is_named_and_an_unused_one_is_not_needed(tree, score):
    with pytest.raises(InputError, match=r"missing: “Town”\. The columns found are: Age, City"):
        score(tree, "Age,City\n1,Vinh\n")


def test_the_files_own_result_columns_are_kept(tree, score):
    scored = score(tree, "Age,Town,Prediction\n1,Vinh,old\n")
    names = [column.name for column in scored.results(notes=False)]
    assert names == ["prediction (2)", "confidence (2)", "rule (2)"]


def test_a_tree_without_splits_scores_any_file(tree, score):
    root = replace(tree, nodes=(replace(tree.root, split=None, children=()),))
    assert rows_of(score(root, "a,b\n1,2\n3,4\n")) == [("no", "0.65", "1", "")] * 2


def test_the_trainings_blank_markers_hold_for_new_rows(tree, score):
    marked = replace(tree, settings=replace(tree.settings, blank_markers=("-999",)))
    assert rows_of(score(marked, "Age,Town\n-999,Huế\n"))[0][::3] == ("yes", "“Age” is blank.")


def test_preparation_steps_apply_again_and_drop_no_row(tmp_path, score):
    path = tmp_path / "training.csv"
    days = {"2025-03-03": 0, "2025-03-08": 1}
    lines = [
        f"{day},{age},{town},{region},{'yes' if saturday and age > 40 and town != 'c' else 'no'}\n"
        for day, saturday in days.items()
        for age in (20, 60)
        for town in "abc"
        for region in ("north", "south")
    ]
    path.write_text("day,age,town,region,buys\n" + "".join(lines))
    steps = (
        FilterRows(Condition("region", values=("north",))),
        DeriveFromDate("day", "weekday", "weekday", tuple("1234567")),
        BandNumber("age", (40.0,), ("young", "old")),
        MergeCategories("town", ("a", "b"), "a or b"),
    )
    settings = Settings("buys", ("weekday", "age", "town"), steps, method="id3")
    tree = train(make_sample(read_table(path), settings), settings)
    assert {(c.name, c.kind) for c in needed_inputs(tree)} == {
        ("day", "date"),
        ("age", "number"),
        ("town", "category"),
    }

    new = "Town,age,day,region\nB,41,15/03/2025,north\nb,39,15/03/2025,north\na,41,15/03/2025,x\n"
    assert [row[::3] for row in rows_of(score(tree, new))] == [
        ("yes", ""),
        ("no", ""),
        ("yes", "The tree learned only from rows with other values of “region”."),
    ]
