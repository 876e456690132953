"""Walking a tree of any kind without recursion, which a deep one would exhaust."""

from collections.abc import Callable, Iterator, Sequence


def depth_first[Item](top: Item, below: Callable[[Item], Sequence[Item]]) -> Iterator[Item]:
    """Each item before those below it, and siblings in their order."""
    pending = [top]
    while pending:
        yield (item := pending.pop())
        pending.extend(reversed(below(item)))
