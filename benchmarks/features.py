"""Every feature through every interface, on small and large tables of each shape.

python -m benchmarks.features [--rows 1000 200000] [--shapes tall wide ...]

Each figure is one run, in seconds, so that no cache of results can shorten it.
"""

import argparse
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import get_args

from benchmarks.common import (
    SHAPES,
    best_time,
    fresh_seed,
    print_header,
    print_row,
    save_csv,
    shaped_frame,
)
from benchmarks.interfaces import Api, Command, Pages, Python, ready_server
from tests.analyst import Analyst
from treeweb.engine.errors import InputError
from treeweb.engine.exports.rule_formats import Format

# `auto` comes last: the features after it work on its tree.
METHODS = ("id3", "threshold-id3", "c45", "cart", "auto")


def features(file: Path) -> list[tuple[str, str, tuple[object, ...]]]:
    """Title, the interfaces' method and its arguments."""
    return [
        ("upload, or read", "upload", (file,)),
        ("profile", "profile", ()),
        *((f"train `{method}`", "train", (method,)) for method in METHODS),
        ("cross-validation", "cross_validate", ()),
        ("first click on a node", "click", ()),
        ("drawing", "draw", ()),
        ("rule list", "list_rules", ()),
        *((f"export {format}", "export", (format,)) for format in get_args(Format)),
        ("score the file", "score", (file,)),
        ("edit", "edit", ()),
    ]


def seconds(work: Callable[[], object]) -> float | str:
    try:
        return best_time(work, repeats=1)
    except (AssertionError, InputError) as error:
        # A rule that lists thousands of values fits no cell of a workbook.
        if "that Excel can hold" not in str(error):
            raise
        return "refused"


def time_features(title: str, file: Path, analyst: Analyst) -> None:
    interfaces = [Pages(analyst), Api(analyst), Command(file.parent), Python()]
    print_header([title, "Pages", "API", "Command", "Python"])
    for feature, name, arguments in features(file):
        steps = [getattr(interface, name, None) for interface in interfaces]
        print_row(feature, *(seconds(partial(step, *arguments)) if step else "" for step in steps))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[1000, 200_000])
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    arguments, seed = parser.parse_args(), fresh_seed()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        file = folder / "table.csv"
        with ready_server(folder / "data") as analyst:
            for shape in arguments.shapes:
                for rows in arguments.rows:
                    frame = shaped_frame(shape, rows, seed)
                    title = f"{shape}, {len(frame):,} x {frame.shape[1] - 1:,}"
                    time_features(title, save_csv(frame, file), analyst)


if __name__ == "__main__":
    main()
