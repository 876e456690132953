"""A column as numbers: which suffixes belong to it, and what speaks for each decimal mark."""

from dataclasses import replace
from functools import partial

import numpy as np

from treeweb.engine.tables.arrays import matches, rewrite
from treeweb.engine.tables.notation import PLAIN, Notation
from treeweb.engine.tables.notation.numbers import decimal_places, suffixes_of
from treeweb.engine.tables.notation.spelling import TRUTH_VALUES
from treeweb.engine.tables.numbers import MARKS, OTHER_MARK, Numbers, mark_by_currency
from treeweb.engine.tables.options import DecimalMark
from treeweb.engine.tables.typing.candidates import Candidate
from treeweb.engine.tables.typing.cells import Cells

_PLAIN_FRAME = set("-+.9eE")
_MOST_PLACES = 9


def as_numbers(
    name: str,
    cells: Cells,
    known: np.ndarray | None,
    proven: str | None,
    earlier: Notation | None = None,
) -> Candidate:
    """`earlier` is the notation that the column had in training."""
    if not len(cells.codes):
        nothing = dict.fromkeys(MARKS, np.empty(0))
        notation = Notation(convention=",", forms=("9",)) if proven == "," else PLAIN
        return Candidate("decimal", cells, nothing, known, proven, describe=lambda _: notation)
    numbers = _with_fitting_suffixes(Numbers.of(cells.texts), cells, known, earlier or PLAIN)
    places = earlier.places if earlier else _places(numbers, known)
    readings = {mark: numbers.values(mark, places) for mark in MARKS}
    candidate = Candidate("decimal", cells, readings, known, proven, numbers=numbers)
    candidate.describe = partial(_notation, candidate, numbers, places)
    if candidate.ambiguous.any():
        _weigh_marks(name, candidate, numbers)
    return candidate


def with_truth_as_numbers(cells: Cells) -> Cells:
    truths = matches(cells.texts, f"(?i)^(?:{'|'.join(TRUTH_VALUES)})$")
    return replace(cells, texts=rewrite(cells.texts, truths, lambda t: TRUTH_VALUES[t.casefold()]))


def _with_fitting_suffixes(
    numbers: Numbers, cells: Cells, known: np.ndarray | None, earlier: Notation
) -> Numbers:
    """Beside mostly bare numbers "12 triệu" may mean 12, and "6 months" be one among years."""
    suffixed = numbers.having("suffix")
    forms = numbers.forms_of(suffixed)
    fitting = suffixes_of(earlier.forms)
    if not fitting:
        bare = cells.count(~suffixed & ~cells.no_value)
        bare += 0 if known is None else int(np.count_nonzero(~np.isnan(known)))
        # 12B alone is a seat or a flat.
        seats = all(form.factor == "B" and not form.currency for form in forms)
        found = {form.suffix for form in forms}
        if len(found) == 1 and cells.count(suffixed) >= bare and not seats:
            fitting = found
    kept = [form if form and form.suffix in {"", *fitting} else None for form in numbers.forms]
    return replace(numbers, forms=kept)


def _places(numbers: Numbers, known: np.ndarray | None) -> int:
    """One more than any cell has, so that a bound's value is no other cell's."""
    if not numbers.having("bound").any():
        return PLAIN.places
    written = [decimal_places(form.body, m) or 0 for form in numbers.forms if form for m in MARKS]
    values = np.empty(0) if known is None else known[~np.isnan(known)]
    exact = (p for p in range(_MOST_PLACES) if np.array_equal(values.round(p), values))
    return min(max(next(exact, _MOST_PLACES), *written) + 1, _MOST_PLACES)


def _notation(candidate: Candidate, numbers: Numbers, places: int, mark: DecimalMark) -> Notation:
    forms = numbers.forms_of(~np.isnan(candidate.readings[mark]))
    frames = {form.frame for form in forms}
    grouped = any(form.body.replace(mark, "").strip("09") for form in forms)
    commas = mark == "," and (candidate.proven or candidate.ambiguous.any())
    dressed = any(form.negative != (form.frame[0] == "-") for form in forms)
    if not (grouped or commas or dressed or set("".join(frames)) - _PLAIN_FRAME):
        return PLAIN
    return Notation(convention=mark, grouped=grouped, forms=tuple(sorted(frames)), places=places)


def _weigh_marks(name: str, candidate: Candidate, numbers: Numbers) -> None:
    """Note what the column says about cells such as 1,200, short of proof."""
    doubtful = numbers.forms_of(candidate.ambiguous)
    marks = {mark for form in doubtful for mark in MARKS if mark in form.body}
    clear = candidate.readable & ~candidate.ambiguous
    if len(marks) > 1:
        return
    [mark] = marks
    if candidate.proven == mark or any(mark in form.body for form in numbers.forms_of(clear)):
        return
    candidate.customary = next(filter(None, map(mark_by_currency, doubtful)), None)
    as_thousands = np.abs(candidate.readings[OTHER_MARK[mark]][candidate.ambiguous])
    ends_in_zero = matches(candidate.cells.texts, r"0\D*$", candidate.ambiguous)
    either = np.fmin(*candidate.readings.values())
    others = np.abs(np.concatenate([either[clear], candidate.known_values()]))
    highest = others.max(initial=0)
    if not highest:
        # Prices in đồng are round, and are often written without their sign.
        if not name.isascii() and ends_in_zero[candidate.ambiguous].all():
            candidate.possible = OTHER_MARK[mark]
        return
    out_of_scale = as_thousands.min() > 30 * highest and as_thousands.max() <= 10_000 * highest
    # Decimals would not run to exactly three places in some cells and to none in the others.
    counts = 10 <= highest < 1000 and (others == others.round()).all()
    counts &= len(as_thousands) >= 5 or ends_in_zero.any() or as_thousands.min() <= 10 * highest
    if counts and not out_of_scale:
        candidate.likely = OTHER_MARK[mark]
    elif out_of_scale and not (counts and ends_in_zero.any()):
        candidate.possible = mark
