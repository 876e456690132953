"""What the advice has to say about one column."""

from dataclasses import dataclass
from typing import Literal

from treeweb.engine.i18n import Message, message

Finding = Literal["empty", "constant", "identifier", "name", "text", "repeat", "leak"]

LEFT_OUT_BY_CHOICE = message("It was left out by choice.")


@dataclass(frozen=True)
class Advice:
    """`use` says whether the column is used by default, which only an uncertain leak is."""

    finding: Finding
    reason: Message
    use: bool = False
