import pytest

from treeweb.engine.errors import InputError
from treeweb.engine.i18n import use_language
from treeweb.engine.scoring.case import score_case


@pytest.mark.parametrize(
    ("age", "town", "rule"),
    [(30, "vinh ", 3), ("29,5", "Vinh", 1), ("30", "HUẾ", 2), (30.0, 7, 2), (29.999, None, 1)],
)
def test_typed_values_find_their_rule(tree, age, town, rule):
    answer = score_case(tree, {"age": age, "TOWN": town})
    assert (answer.rule.number, answer.notes) == (rule, [])


def test_a_json_number_is_not_read_by_the_readers_marks(tree):
    with use_language("vi"):
        assert score_case(tree, {"Age": 1.234, "Town": "Huế"}).prediction == "no"
        assert score_case(tree, {"Age": "1.234", "Town": "Huế"}).prediction == "yes"


def test_a_blank_is_noted(tree):
    answer = score_case(tree, {"Age": "", "Town": "Huế"})
    assert (answer.prediction, answer.leaf.id, answer.notes) == ("yes", 3, ["“Age” is blank."])


@pytest.mark.parametrize(
    ("values", "words"),
    [({"Age": 3}, "missing: “Town”"), ({"Age": "old", "Town": ""}, "Age: “old” is not a number")],
)
def test_bad_input_names_its_column(tree, values, words):
    with pytest.raises(InputError, match=words):
        score_case(tree, values)
