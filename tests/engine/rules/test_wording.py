import pytest
from msgspec.structs import replace

from tests.engine.rules.small_trees import AGE, NO, YES, age_cut, tree_of
from treeweb.engine.i18n import use_language
from treeweb.engine.rules.wording import Wording, branch_text, condition_text, path_text
from treeweb.engine.splits.split import GroupSplit
from treeweb.engine.tables.conditions import Condition
from treeweb.engine.trees.tree import ColumnInfo

JOB = ColumnInfo("job", "category", tuple("ABCDEFG"))
WITH_BLANKS = replace(JOB, blanks=3)


@pytest.mark.parametrize(
    ("column", "test", "words"),
    [
        (AGE, {"high": 0.000002}, "age < 0.000002"),
        (AGE, {"low": 0.30000000000000004}, "age ≥ 0.30000000000000004"),
        (AGE, {"low": 16777217.0, "blank": True}, "age ≥ 16777217"),
        (replace(AGE, blanks=1), {"low": 5.0, "blank": True}, "age ≥ 5 (or blank)"),
        (AGE, {"values": (), "blank": True}, "age is blank"),
        (AGE, {}, "age is not blank"),
        (AGE, {"low": 1.0, "excluded": (3.0,)}, "age ≥ 1 and age is not 3"),
        (ColumnInfo("day", "date"), {"high": 86_400.0}, "day < 1970-01-02"),
        (JOB, {"values": ("C", "A", "B")}, "job is A, B or C"),
        (JOB, {"excluded": tuple("CDEFG")}, "job is A or B"),
        (JOB, {"excluded": ("A",)}, "job is not A"),
        (replace(JOB, labels=tuple("ABCD")), {"excluded": ("D",)}, "job is not D"),
        (JOB, {"values": tuple("CDEFG")}, "job is none of A, B"),
        (WITH_BLANKS, {"excluded": ("A",)}, "job is not A (blanks excluded)"),
        (WITH_BLANKS, {"excluded": ("A",), "blank": True}, "job is not A (blanks included)"),
        (WITH_BLANKS, {"values": JOB.labels}, "job is not blank"),
        (JOB, {"excluded": JOB.labels}, "job has a value not seen in training"),
        (replace(JOB, ordered=True), {"values": tuple("BCDE")}, "job is from B to E"),
        (JOB, {"values": ("Hue, Vietnam", "blank")}, "job is “Hue, Vietnam” or “blank”"),
        (JOB, {"values": ("two\nlines",)}, "job is two lines"),
    ],
)
def test_conditions_in_words(column, test, words):
    assert condition_text(Condition(column.name, **test), column) == words


def test_numbers_take_the_readers_decimal_mark():
    with use_language("vi"):
        assert condition_text(Condition("age", 2.5, 1200.0), AGE) == "2,5 ≤ age < 1200"


def test_branches_in_words():
    cuts, blanks = age_cut(18, 65, blank=3), replace(AGE, blanks=1)
    labels = [branch_text(cuts, branch, blanks) for branch in range(4)]
    assert labels == ["< 18", "18 to < 65", "≥ 65", "blank"]
    groups = GroupSplit("job", (("A",), tuple("BCDEFG")), 0, 1)
    assert branch_text(groups, 0, WITH_BLANKS) == "A (or blank)"
    assert branch_text(groups, 1, JOB) == "all but A"
    assert (
        branch_text(GroupSplit("job", (tuple("ABC"), ("D",)), 0, 0), 0, JOB, 2) == "A, B and 1 more"
    )


def test_numbers_split_like_categories_are_named_positively():
    tree = tree_of([GroupSplit("age", ((1.0,), (2.0,), (3.0,)), 0, 0), YES, NO, NO], AGE)
    assert Wording(tree).conditions(tree.path(1)) == ["age is 1"]
    assert path_text(tree, 0) == "All rows"
