"""A cache for the innermost loops, where `functools.cache` takes twice as long to look up."""

from collections.abc import Callable, Hashable


class _Memo[Key: Hashable, Result](dict[Key, Result]):
    def __init__(self, function: Callable[[Key], Result]) -> None:
        self.function = function

    def __missing__(self, key: Key) -> Result:
        result = self[key] = self.function(key)
        return result


def memoised[Key: Hashable, Result](function: Callable[[Key], Result]) -> Callable[[Key], Result]:
    return _Memo(function).__getitem__
