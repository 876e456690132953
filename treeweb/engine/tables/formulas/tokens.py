"""From a formula's text to its tokens, and back.

Excel writes ROUND(x*1.5, 2) in English and ROUND(x*1,5; 2) in Vietnamese. Both are read, whatever
the language of the page. A formula is stored in the first way.
"""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate

from treeweb.engine.i18n import current_language
from treeweb.engine.tables.formulas.syntax import FormulaError, Token

LONGEST = 1000
DEEPEST = 64

_WORD = r"[^\W\d][\w.]*"
_TOKEN = r"""
    (?P<number>(?:[0-9]+(?:[{marks}][0-9]+)*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
  | "(?P<text>(?:[^"]|"")*)" | [“”](?P<curly>[^“”"]*)[“”"]
  | \[@\[(?P<column>(?:[^]]|\]\])+)\]\] | \[@?(?P<name>(?:[^]]|\]\])+)\]
  | (?P<function>{word})\s*\( | (?P<word>{word})
  | (?P<sign><>|<=|>=|[-+*/^%&=<>()×÷−≠≤≥]) | (?P<separator>[{separator}])
"""
_PATTERNS = {
    separator: re.compile(_TOKEN.format(marks=marks, word=_WORD, separator=separator), re.VERBOSE)
    for separator, marks in ((",", "."), (";", ".,"))
}
_QUOTED = re.compile(r'"[^"]*"|[“”][^“”"]*[“”"]|\[(?:[^]]|\]\])+\]')
_TYPOGRAPHIC = {"×": "*", "÷": "/", "−": "-", "≠": "<>", "≤": "<=", "≥": ">="}
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")
_TRUTHS = ("TRUE", "FALSE")
_VALUES = ("number", "text", "truth", "name")


def separators_of(text: str) -> str:
    """What may stand between the arguments of this formula, the likelier first."""
    signs = _QUOTED.sub("", text)
    return ";" if ";" in signs else ",;" if "," in signs else ","


def tokens_of(text: str, separator: str = ",") -> list[Token]:
    """Beside semicolons, a comma is a decimal mark."""
    # Spaces hardly count, since a formula gains some when it is stored.
    if len(text) - min(text.count(" "), 2 * LONGEST) > LONGEST:
        raise FormulaError("A formula can have at most %(most)s characters.", most=LONGEST).at(
            Token("text", "", len(text) - 1, len(text))
        )
    tokens = list(_scan(text, separator))
    tokens = tokens[1:] if tokens and tokens[0].is_sign("=") else tokens
    depths = accumulate(token.opens - token.is_sign(")") for token in tokens)
    for token, depth in zip(tokens, depths, strict=True):
        if depth > DEEPEST:
            raise FormulaError("Brackets can be nested at most %(most)s deep.", most=DEEPEST).at(
                token
            )
    return tokens


def _scan(text: str, separator: str) -> Iterator[Token]:
    place = 0
    while (place := len(text) - len(text[place:].lstrip())) < len(text):
        found = _PATTERNS[separator].match(text, place)
        if not found:
            raise _stray(text[place]).at(Token("text", "", place, place + 1))
        yield _token(found)
        place = found.end()


def _stray(character: str) -> FormulaError:
    if character in '"“”[':
        return FormulaError("This %(sign)s is never closed.", sign=character)
    if character == ",":
        return FormulaError("Put either commas or semicolons between arguments, not both.")
    if character in "'‘’":
        return FormulaError('Text goes in double quotation marks: "North".')
    return FormulaError("“%(sign)s” has no meaning in a formula.", sign=character)


def _token(found: re.Match[str]) -> Token:
    assert found.lastgroup
    text, span = found[found.lastgroup], found.span()
    match found.lastgroup:
        case "number":
            return _checked_number(Token("number", text, *span))
        case "text" | "curly":
            return Token("text", text.replace('""', '"'), *span)
        case "name" | "column":
            return Token("name", text.replace("]]", "]"), *span)
        case "function":
            return Token("function", text.upper(), *span)
        case "word" if text.upper() in _TRUTHS:
            return Token("truth", text.upper(), *span)
        case "word":
            return Token("name", text, *span)
        case "sign":
            return Token("sign", _TYPOGRAPHIC.get(text, text), *span)
    return Token("separator", text, *span)


def _checked_number(token: Token) -> Token:
    if len(re.findall("[.,]", token.text)) > 1:
        raise FormulaError("Write numbers without marks for thousands: 1500000.").at(token)
    if not math.isfinite(number_of(token)):
        raise FormulaError("This number is too large.").at(token)
    return token


def number_of(token: Token) -> float:
    return float(token.text.replace(",", "."))


def refuse_doubtful_numbers(tokens: Sequence[Token]) -> None:
    """1,500 and 1.500 are fifteen hundred to some readers and one and a half to others."""
    separators = [token for token in tokens if token.kind == "separator"]
    is_vietnamese = current_language() == "vi"
    mark = "," if is_vietnamese or any(each.text == ";" for each in separators) else "."
    for token in tokens:
        if token.kind == "number" and _THOUSANDS.fullmatch(token.text) and mark not in token.text:
            whole, decimals = re.split("[.,]", token.text)
            raise FormulaError(
                "“%(text)s” can be read in two ways. Write %(whole)s or %(decimal)s.",
                text=token.text,
                whole=whole + decimals,
                decimal=f"{whole}{mark}{decimals}" if mark == "." else f"{token.text}0",
            ).at(token)
    triples = list(zip(tokens, tokens[1:], tokens[2:], strict=False))
    are_spaced = any(t.kind == "separator" and t.end < after.start for _, t, after in triples)
    for before, comma, after in triples:
        if not (before.kind == after.kind == "number" and comma.kind == "separator"):
            continue
        text = before.text + comma.text + after.text
        if after.end - before.start == len(text) and re.fullmatch("[0-9]+,[0-9]+", text):
            stands_out = are_spaced and (is_vietnamese or _THOUSANDS.fullmatch(text))
            if stands_out or re.match("0[0-9]", after.text):
                raise FormulaError(
                    "“%(text)s” can be one number or two. For two, put a space after the comma. "
                    "For one, leave out the comma or put semicolons between the arguments.",
                    text=text,
                ).at(before, after)


def written_name(name: str) -> str:
    if re.fullmatch(_WORD, name) and name.upper() not in _TRUTHS:
        return name
    # The first @ inside a bracket is Excel's sign for "this row".
    return f"[{'@' * name.startswith('@')}{name.replace(']', ']]')}]"


def written(tokens: Sequence[Token], names: Mapping[str, str] = {}, mark: str = ".") -> str:
    """The tokens as text, with this decimal mark, and `names` in place of those that were typed."""
    parts = []
    for place, token in enumerate(tokens):
        before = tokens[place - 1]
        follows_value = place and (before.is_sign(")", "%") or before.kind in _VALUES)
        match token.kind:
            case "number":
                parts.append(re.sub("[.,]", mark, re.sub(r"^(?=\.)", "0", token.text)))
            case "text":
                parts.append('"' + token.text.replace('"', '""') + '"')
            case "name":
                parts.append(written_name(names.get(token.text, token.text)))
            case "function":
                parts.append(f"{token.text}(")
            case "separator":
                parts.append(", " if mark == "." else "; ")
            case "sign" if follows_value and token.text not in ")%^":
                parts.append(f" {token.text} ")
            case _:
                parts.append(token.text)
    return "".join(parts)


def shown(stored: str) -> str:
    """As Excel writes it in the reader's language."""
    return written(tokens_of(stored), mark="," if current_language() == "vi" else ".")
