"""The order of calculation, as in Excel. Formula columns and decision models share it."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from treeweb.engine.errors import InputError

COMPARISONS = ("=", "<>", "<", "<=", ">", ">=")
_PRECEDENCE = {**dict.fromkeys(COMPARISONS, 1), "&": 2, "+": 3, "-": 3, "*": 4, "/": 4, "^": 5}
# So -2^2 is 4, and 2^3^2 is 64.
_PERCENT, _NEGATION = 6, 7


class Token(NamedTuple):
    """`start` and `end` are its place in the text. A "function" includes its opening bracket.

    `postfix` says how many `operands` each sign and function takes.
    """

    kind: Literal["number", "text", "truth", "name", "function", "sign", "separator"]
    text: str
    start: int = 0
    end: int = 0
    operands: int = 0

    def is_sign(self, *signs: str) -> bool:
        return self.kind == "sign" and self.text in signs

    @property
    def opens(self) -> bool:
        return self.kind == "function" or self.is_sign("(")


class FormulaError(InputError):
    """`start` and `end` are the place of the fault in the formula."""

    start = end = 0

    def at(self, first: Token, last: Token | None = None) -> FormulaError:
        self.start, self.end = first.start, (last or first).end
        return self


def postfix(tokens: Sequence[Token]) -> list[Token]:
    """Each sign and function after its operands, by Dijkstra's shunting yard."""
    output: list[Token] = []
    waiting: list[Token] = []

    def release(precedence: int) -> None:
        while waiting and not waiting[-1].opens and _precedence(waiting[-1]) >= precedence:
            output.append(waiting.pop())

    wants_value = True
    for place, token in enumerate(tokens):
        if wants_value:
            if token.opens or token.is_sign("-"):
                waiting.append(token._replace(operands=1))
            elif token.is_sign(")") and place and tokens[place - 1].kind == "function":
                output.append(waiting.pop()._replace(operands=0))
                wants_value = False
            elif token.kind not in ("sign", "separator"):
                output.append(token)
                wants_value = False
            elif not token.is_sign("+"):
                raise FormulaError("A value is missing before “%(sign)s”.", sign=token.text).at(
                    token
                )
        elif token.is_sign("%"):
            release(_PERCENT)
            output.append(token._replace(operands=1))
        elif token.is_sign(*_PRECEDENCE):
            release(_PRECEDENCE[token.text])
            waiting.append(token._replace(operands=2))
            wants_value = True
        elif token.is_sign(")"):
            release(0)
            if not waiting:
                raise FormulaError("This bracket was never opened.").at(token)
            if (opening := waiting.pop()).kind == "function":
                output.append(opening)
        elif token.kind == "separator":
            release(0)
            if not waiting or waiting[-1].kind != "function":
                raise FormulaError(
                    "“%(sign)s” belongs between the arguments of a function.", sign=token.text
                ).at(token)
            waiting[-1] = waiting[-1]._replace(operands=waiting[-1].operands + 1)
            wants_value = True
        elif tokens[place - 1].kind == "name" and token.kind in ("name", "number", "function"):
            raise FormulaError(
                "A sign is missing here. A name with spaces goes in square brackets: [unit price]."
            ).at(tokens[place - 1], token)
        else:
            raise FormulaError("A sign such as + or * is missing before this.").at(token)
    if not tokens:
        raise FormulaError("The formula is empty.")
    if wants_value:
        raise FormulaError("A value is missing after this.").at(tokens[-1])
    release(0)
    if waiting:
        raise FormulaError("This bracket is never closed.").at(waiting[-1])
    return output


def _precedence(sign: Token) -> int:
    return _NEGATION if sign.operands == 1 else _PRECEDENCE[sign.text]
