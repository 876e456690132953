"""Numbers in a whole column, and in a field of a page. `notation.numbers` defines them."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from treeweb.engine.errors import InputError
from treeweb.engine.i18n import current_language
from treeweb.engine.tables.arrays import text_array, text_scalar, to_arrow, to_floats
from treeweb.engine.tables.notation import PLAIN, Notation
from treeweb.engine.tables.notation.numbers import (
    NumberForm,
    beyond,
    decimal_places,
    number_form,
    number_shape,
    read_number,
)
from treeweb.engine.tables.shapes import Shapes

MARKS = (".", ",")
OTHER_MARK = {".": ",", ",": "."}
_NO_CENTS = re.compile(r"(?i)₫|đ|đồng|vn[dđ]|¥|円|jpy|₩|원|krw|idr|rp\.?")
_THOUSANDS_COMMAS = re.compile(r".*\$|£|₹|USD|GBP")


@dataclass(frozen=True)
class Numbers:
    """Texts, and the form of each of their shapes; None where a shape is no number's."""

    texts: pa.Array
    shapes: Shapes
    forms: list[NumberForm | None]

    @classmethod
    def of(cls, texts: pa.Array) -> Numbers:
        shapes = Shapes.of(texts, number_shape)
        return cls(texts, shapes, list(map(number_form, shapes.shapes)))

    def having(self, field: str) -> np.ndarray:
        """For each text, whether this field of its form is set."""
        return self.shapes.each([bool(form and getattr(form, field)) for form in self.forms])

    def forms_of(self, chosen: np.ndarray) -> list[NumberForm]:
        codes = np.flatnonzero(np.bincount(self.shapes.codes[chosen])).tolist()
        return [form for code in codes if (form := self.forms[code])]

    def values(self, mark: str, places: int = PLAIN.places) -> np.ndarray:
        """Each text's value under one decimal mark; NaN where it is no such number."""
        starts, ends, bounds, one_by_one = [], [], [], []
        for form in self.forms:
            decimals = decimal_places(form.body, mark) if form else None
            fits = form is not None and decimals is not None
            starts.append("-0" if form and form.negative else "0")
            ends.append(f"e{form.power - (decimals or 0)}" if form and fits else "")
            bounds.append(form.bound if form else 0)
            # An exponent, a footnote or m2 has digits that are not the body's.
            one_by_one.append(bool(form and fits and form.frame.count("9") > 1))
        codes = to_arrow(self.shapes.codes)
        parts = text_array(starts).take(codes), self.shapes.digits, text_array(ends).take(codes)
        spelled = pc.binary_join_element_wise(*parts, text_scalar(""))
        values = to_floats(spelled, self.shapes.each(ends))
        bound = self.shapes.each(bounds, np.int8)
        values[bound != 0] = beyond(values[bound != 0], bound[bound != 0], places)
        single = self.shapes.each(one_by_one)
        texts = self.texts.filter(to_arrow(single)).to_pylist()
        values[single] = np.array([read_number(text, mark, places) for text in texts], float)
        values[np.isinf(values)] = np.nan
        return values


def read_numbers(texts: pa.Array, mark: str) -> np.ndarray:
    return Numbers.of(texts).values(mark)


def is_amount(text: str) -> bool:
    """Whether the text is a number by itself, as 70 kg and <1 are only in a column of numbers."""
    form = number_form(number_shape(text))
    if form is None or form.suffix or form.bound:
        return False
    return any(decimal_places(form.body, mark) is not None for mark in MARKS)


def mark_by_currency(form: NumberForm) -> str | None:
    """The decimal mark, where the currency says that the mark in 1,200 sets off thousands."""
    mark = "," if "," in form.body else "."
    whole = _NO_CENTS.fullmatch(form.currency)
    grouped = whole or (mark == "," and _THOUSANDS_COMMAS.fullmatch(form.currency))
    return OTHER_MARK[mark] if grouped and not form.factor else None


def typed_number(text: str, notation: Notation) -> float | None:
    """1,234 and 1.234 are settled by the column's notation, the currency or the language."""
    form = number_form(number_shape(text))
    marks = [mark_by_currency(form) if form else None, "," if current_language() == "vi" else "."]
    if notation.convention in MARKS and (notation.grouped or notation.convention in text):
        marks.insert(0, notation.convention)
    values = (read_number(text, mark, notation.places) for mark in (*marks, *MARKS) if mark)
    return next((value for value in values if value is not None), None)


def not_a_number(text: str) -> InputError:
    return InputError("“%(text)s” is not a number.", text=text)


def parse_number(text: str) -> float:
    """A number typed into a field."""
    value = typed_number(text, PLAIN) if is_amount(text) else None
    if value is None:
        raise not_a_number(text)
    return value
