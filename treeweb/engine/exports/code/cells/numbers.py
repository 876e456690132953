"""A cell as a number, by a table of the frames that `notation.numbers` gave a meaning."""

from treeweb.engine.exports.code.cells.expressions import Expression, Steps, first_of, joined
from treeweb.engine.exports.code.cells.text import (
    decomposed,
    decomposing,
    one_for_each_run,
    with_nines,
)
from treeweb.engine.tables.notation import Notation
from treeweb.engine.tables.notation.numbers import (
    NumberForm,
    beyond,
    decimal_places,
    number_form,
)

_GROUP_MARKS = ",. '"


def _forms(notation: Notation) -> list[NumberForm]:
    """The training file's, and the same with the other sign."""
    seen = ["9", "(9)", *notation.forms]
    signed = (f for frame in seen for f in (frame, f"-{frame}", frame.replace("-", "")))
    return [form for frame in dict.fromkeys(signed) if (form := number_form(frame))]


def zero_frames(notation: Notation) -> list[str]:
    return [form.frame for form in _forms(notation) if not form.body]


def unread_frames(notation: Notation) -> list[str]:
    """A footnote such as [12] has digits, so its length does not follow from its frame."""
    return [form.frame for form in _forms(notation) if "[9" in form.frame]


def number(steps: Steps, text: Expression, notation: Notation) -> Expression:
    """The value of a tidy text; missing if it is neither plain nor of one of the forms."""
    mark = notation.convention
    plain = steps.number("plain", text.replace(",", ".") if mark == "," else text)
    if not mark:
        return plain
    forms = [f for f in _forms(notation) if f.body and not f.scientific and "[9" not in f.frame]
    text = decomposing(steps, text, [form.frame for form in forms])
    shape = with_nines(steps, text)
    frame = steps.replaced(shape, {f"9{each}9": "999" for each in _GROUP_MARKS})
    frame = steps.let("frame", one_for_each_run(frame, "9"))
    meanings = {decomposed(form.frame): _meaning(form) for form in forms}
    meaning = steps.let("meaning", frame.look_up(meanings, "0000?1"))
    start = steps.digits("start", meaning.part(1, 2)) + 1
    length = text.length() - steps.digits("around", meaning.part(3, 2))
    body, shape = (steps.let("body", each.part(start, length)) for each in (text, shape))
    whole, whole_shape = (steps.let("whole", each.before(mark)) for each in (body, shape))
    decimals = body.part(whole.length() + 2)
    is_grouped = ~whole.starts_with("0") & whole_shape.among(_grouped_shapes(mark))
    for each in _GROUP_MARKS.replace(mark, ""):
        whole = whole.replace(each, "")
    fits = whole_shape.replace("9", "").equals("") | is_grouped
    spelled = joined(meaning.part(5, 1), "0", whole, ".", decimals, meaning.part(7))
    value = steps.number("value", first_of((fits, spelled), default="?", type="text"))
    if any(form.bound for form in forms):
        bound = steps.digits("bound", meaning.part(6, 1)) - 1
        moved = beyond(value, bound, notation.places)
        value = first_of((bound.equals(0), value), default=moved, type="number")
    return steps.let("value", value.otherwise(plain))


def _meaning(form: NumberForm) -> str:
    """The characters before the body and around it, the sign, the bound and the exponent."""
    frame = decomposed(form.frame)
    lengths = f"{frame.index(form.body):02}{len(frame) - len(form.body):02}"
    return f"{lengths}{'-' if form.negative else '+'}{form.bound + 1}e{form.power}"


def _grouped_shapes(mark: str) -> list[str]:
    groups = [f"{each}999" * count for each in _GROUP_MARKS for count in range(1, 6)]
    groups += [",99" * count + ",999" for count in range(1, 5)]
    shapes = ("9" * first + rest for rest in groups for first in (1, 2, 3))
    return [shape for shape in shapes if mark not in shape and decimal_places(shape, mark) == 0]
