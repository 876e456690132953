"""How often TreeWeb's own processes look for reference cycles."""

import gc


def collect_seldom() -> None:
    """A large tree is a million small objects and no cycle. Looking costs as much as making it."""
    gc.set_threshold(200_000, 10, 10)
