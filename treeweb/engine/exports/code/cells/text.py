"""A cell's text, tidied as `notation.spelling` does it, and the label that it stands for."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache, partial
from itertools import groupby, pairwise

from treeweb.engine.exports.code.cells.expressions import (
    CELL_NUMBER,
    CELL_TEXT,
    UNREADABLE,
    Expression,
    Steps,
    first_of,
    joined,
)
from treeweb.engine.exports.code.inputs import Input
from treeweb.engine.tables.notation.spelling import (
    ERROR_CELLS,
    KEYS,
    LATE_TONES,
    PLAINER,
    label_table,
    merge_key,
    tidy,
)

decomposed = partial(unicodedata.normalize, "NFD")
# These are read in any column. Other unusual characters are, where the training file had them.
_USUAL = "\t\n\r\xa0\u200b’–"
_MARKER = "␣"
_DIGITS = "0123456789"
# Where a formula has no fixed text to go by, these are the letters that a program knows.
ALPHABET = " ".join(
    [
        *map(chr, (*range(0xE0, 0x100), *range(0x1EA1, 0x1EFA, 2))),
        *map(chr, (*range(0x3B1, 0x3CA), *range(0x430, 0x452))),
        *"ăđĩơũư",
        *LATE_TONES.values(),
    ]
)


def one_for_each_run(text: Expression, character: str) -> Expression:
    marked = text.replace(character, character + _MARKER)
    return marked.replace(_MARKER + character, "").replace(_MARKER, "")


def with_nines(steps: Steps, text: Expression) -> Expression:
    return steps.replaced(text, dict.fromkeys(_DIGITS[:-1], "9"))


def tidied(steps: Steps, characters: str, cell: Expression = CELL_TEXT) -> Expression:
    changes = {c: PLAINER[c] for c in _USUAL + characters if c in PLAINER}
    text = steps.replaced(steps.let("cell", cell), changes)
    text = steps.let("text", one_for_each_run(text, " ").trim())
    is_guarded = text.starts_with('="') & text.last().equals('"') & (text.length() >= 3)
    is_quoted = text.starts_with("'") & text.last().equals("'") & (text.length() >= 2)
    unwrapped = first_of(
        (is_guarded, text.part(3, text.length() - 3).trim()),
        (is_quoted, text.part(2, text.length() - 2).replace("''", "'").trim()),
        default=text,
        type="text",
    )
    return steps.let("tidy", unwrapped)


@cache
def _letters() -> list[str]:
    """The Latin, Greek and Cyrillic letters beyond ASCII."""
    return [chr(code) for code in (*range(0xB5, 0x530), *range(0x1E00, 0x2000))]


def _letters_in(texts: Sequence[str]) -> list[str]:
    """The characters beyond ASCII that can be part of one of the texts, in some case or form."""
    folded = decomposed(" ".join(texts).casefold())
    folded += "".join(f" {early}" for early, late in LATE_TONES.items() if late in folded)
    letters = {*re.findall(r"\S[\u0300-\u036f]*", folded)}

    def occurs(character: str) -> bool:
        parts = decomposed(character.casefold())
        if len(parts) == 1 or not unicodedata.combining(parts[-1]):
            return parts in folded
        return any(parts[0] == each[0] and {*parts} <= {*each} for each in letters)

    own = unicodedata.normalize("NFC", "".join(texts))
    candidates = sorted({*_letters(), *own, *own.upper(), *own.lower()})
    return [c for c in candidates if not c.isascii() and occurs(c)]


def decomposing(steps: Steps, text: Expression, texts: Sequence[str]) -> Expression:
    """The text with its accents stored apart, as far as is needed to tell if it is one of `texts`.

    Few databases can do this, so each letter is named.
    """
    changes = {c: decomposed(c) for c in _letters_in(texts) if decomposed(c) != c}
    for first, second in sorted({*pairwise(decomposed(" ".join(texts)))}):
        if 0 < unicodedata.combining(first) < unicodedata.combining(second):
            changes[second + first] = first + second
    return steps.replaced(text, changes)


def lowering(steps: Steps, text: Expression, texts: Sequence[str]) -> Expression:
    """A decomposed text in lower case. SQLite by itself lowers only ASCII."""
    letters = [c for c in _letters_in(texts) if decomposed(c) == c != c.casefold()]
    changes = {c: decomposed(c.casefold()) for c in letters}
    return steps.let("lower", steps.replaced(text, changes).lower())


def composing(steps: Steps, text: Expression) -> Expression:
    """The text with the accents of ALPHABET on their letters, so that each counts as one."""
    letters = {c for c in ALPHABET + ALPHABET.upper() if decomposed(c) != c}
    marks = sorted({mark for letter in letters for mark in decomposed(letter)[1:]})
    bases = sorted({decomposed(letter)[0] for letter in letters}) + sorted(letters)
    pairs = {b + m: unicodedata.normalize("NFC", b + m) for b in bases for m in marks}
    return steps.replaced(text, {pair: one for pair, one in pairs.items() if one in letters})


def folded(steps: Steps, text: Expression, texts: list[str]) -> Expression:
    """A tidy text's `merge_key`, decomposed, as far as is needed to compare it with `texts`."""
    lower = lowering(steps, decomposing(steps, text, texts), texts)
    return _merge_key(steps, lower, list(map(decomposed, texts)))


def is_blank(steps: Steps, text: Expression, markers: Sequence[str]) -> Expression:
    """`text` is tidy. A database keeps a marker such as -999 as a number."""
    blank = text.among(["", *ERROR_CELLS])
    assert blank is not False
    if not markers:
        return blank
    markers = list(map(tidy, markers))
    lower = lowering(steps, decomposing(steps, text, markers), markers)
    blank |= lower.among(decomposed(marker.casefold()) for marker in markers)
    if numbers := [float(m) for m in markers if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", m)]:
        stored = steps.let("stored", CELL_NUMBER)
        blank |= stored.otherwise(UNREADABLE).among(numbers)
    return blank


def has_unread_characters(text: Expression) -> Expression:
    """Whether a tidy text still has an unusual character."""
    codes = sorted(map(ord, PLAINER))
    runs = [[c for _, c in run] for _, run in groupby(enumerate(codes), lambda p: p[1] - p[0])]
    return text.has_any("".join("-".join(map(chr, sorted({r[0], r[-1]}))) for r in runs))


def label(steps: Steps, text: Expression, column: Input, default: object) -> Expression:
    """The label that a tidy text stands for, as `notation.spelling.label_finder` finds it."""
    labels, literal = column.tables()
    known = list(labels)
    tables = [label_table(known, key) for key in KEYS]
    # A value that a looser key finds needs no entry under a stricter one.
    by_text, by_tidy, by_spelling, by_value = (
        {decomposed(k): labels[v] for k, v in table.items() if k not in found}
        for table, found in zip(tables, _found_otherwise(tables), strict=True)
    )
    spellings = [*known, *tables[2], *tables[3]]
    exact = decomposing(steps, text, [*spellings, *literal])
    default = exact.look_up({decomposed(k): v for k, v in literal.items()}, default)
    key = _merge_key(steps, lowering(steps, exact, spellings), list(by_spelling))
    result = _value_key(steps, key).look_up(by_value, default)
    result = key.look_up(by_spelling, result)
    written = {unicodedata.normalize("NFC", k): v for k, v in by_text.items()} | by_text
    trimmed = steps.let("text", steps.let("cell", CELL_TEXT).trim())
    return trimmed.look_up(written, exact.look_up(by_tidy, result))


def _found_otherwise(tables: list[dict[str, str]]) -> list[set[str]]:
    """For each of KEYS, the entries that add nothing to those of the other keys."""
    by_text, by_tidy, by_spelling, by_value = tables
    return [
        {text for text in by_text if tidy(text) in by_tidy},
        {text for text in by_tidy if merge_key(text) in by_spelling},
        set(),
        {text for text in by_value if text in by_spelling and not re.search("[-.]", text)},
    ]


def _merge_key(steps: Steps, lower: Expression, keys: list[str]) -> Expression:
    listed = " ".join(keys)
    text = steps.replaced(lower, {old: new for old, new in LATE_TONES.items() if new in listed})
    is_stop = text.last().equals(".") & (text.length() >= 2)
    is_stop &= ~text.last(2).part(1, 1).has_any("0-9.")
    key = first_of((is_stop, text.part(1, text.length() - 1)), default=text, type="text")
    return steps.let("key", key)


def _value_key(steps: Steps, key: Expression) -> Expression:
    signed = first_of((key.starts_with("'"), key.part(2)), default=key, type="text")
    signed = steps.let("code", signed.replace(",", "."))
    sign = first_of((signed.starts_with("-"), "-"), default="", type="text")
    code = steps.let("code", signed.part(sign.length() + 1))
    shape = steps.let("shape", one_for_each_run(with_nines(steps, code), "9"))
    pointed = first_of((shape.equals("9"), joined(code, ".")), default=code, type="text")
    # Zeros are trimmed as spaces.
    trimmed = pointed.replace("0", " ").trim().replace(" ", "0")
    dashed = key.replace(" -", "-").replace("- ", "-")
    is_code = shape.among(["9", "9.", "9.9"])
    return steps.let(
        "value", first_of((is_code, joined(sign, trimmed)), default=dashed, type="text")
    )
