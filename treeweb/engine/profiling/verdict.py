"""What the advice has to say about one column."""

from dataclasses import dataclass
from typing import Literal

from treeweb.engine.i18n import Message, message

Finding = Literal["empty", "constant", "identifier", "name", "text", "repeat", "leak"]

LEFT_OUT_BY_CHOICE = message("It was left out by choice.")


@dataclass(frozen=True)
class Advice:
    """`use` is what happens when nobody chooses. Only a doubtful leak is found and still used."""

    finding: Finding
    reason: Message
    use: bool = False
