"""Where the boxes of a tree go, as Graphviz decides.

Graphviz is given sizes and no text, so neither users' words nor the machine's fonts can upset it,
and an edit that keeps the shape finds its layout in the cache. It holds the GIL while it works,
which is why it runs in helper processes.
"""

import warnings
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from math import inf

lazy import pygraphviz

from treeweb.engine.errors import InputError
from treeweb.engine.helper_process import HelperFailed, HelperPool, HelperTimedOut

TIME_LIMIT = 20.0
MAX_BOXES = 5_000
POINTS_PER_INCH = 72
MARGIN = 12

_helper = HelperPool(f"{__name__}:run_graphviz", TIME_LIMIT, processes=4)


@dataclass(frozen=True)
class Box:
    """In points; `x` and `y` are the top left corner, and y grows downwards."""

    x: float
    y: float
    width: float
    height: float

    @property
    def centre_x(self) -> float:
        return self.x + self.width / 2

    @property
    def centre_y(self) -> float:
        return self.y + self.height / 2

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    def moved(self, x: float, y: float) -> Box:
        return Box(self.x + x, self.y + y, self.width, self.height)


@dataclass(frozen=True)
class Layout[Key: Hashable]:
    boxes: dict[Key, Box]
    width: float
    height: float


def lay_out[Key: Hashable](
    sizes: Mapping[Key, tuple[float, float]],
    edges: Iterable[tuple[Key, Key]],
    *,
    sideways: bool = False,
    gap: float = 16,
    level_gap: float = 40,
) -> Layout[Key]:
    """Place boxes of these widths and heights, children in the order of their edges.

    The root is at the top, or at the left if `sideways`. The boxes of a level start on one line.
    """
    check_box_count(len(sizes))
    # A sideways tree is an upright one mirrored in the diagonal.
    upright = [size[::-1] if sideways else size for size in sizes.values()]
    position = {key: i for i, key in enumerate(sizes)}
    links = [(position[tail], position[head]) for tail, head in edges]
    centres = _centres(tuple(upright), tuple(links), gap, level_gap)
    corners = _corners(_balanced(centres, upright, links, gap), upright)
    boxes = {
        key: Box(*(corner[::-1] if sideways else corner), *size)
        for (key, size), corner in zip(sizes.items(), corners, strict=True)
    }
    return Layout(
        boxes,
        max(box.right for box in boxes.values()) + MARGIN,
        max(box.bottom for box in boxes.values()) + MARGIN,
    )


def check_box_count(count: int) -> None:
    if count > MAX_BOXES:
        raise InputError(
            "A picture holds at most %(limit)s nodes. Fold some branches, or draw one branch.",
            limit=MAX_BOXES,
        )


def warm_up() -> None:
    """Start a helper now, so that the first picture does not wait for it."""
    lay_out({0: (1, 1)}, [])


def _balanced(
    centres: list[list[float]],
    sizes: list[tuple[float, float]],
    links: list[tuple[int, int]],
    gap: float,
) -> list[tuple[float, float]]:
    """Each parent moved over the middle of its children, as far as its neighbours allow.

    To Graphviz any place between two children is as good as another.
    """
    xs = [x for x, _y in centres]
    children, levels = defaultdict(list), defaultdict(list)
    for tail, head in links:
        children[tail].append(head)
    for i in sorted(range(len(xs)), key=xs.__getitem__):
        levels[centres[i][1]].append(i)

    def apart(a: int, b: int) -> float:
        return (sizes[a][0] + sizes[b][0]) / 2 + gap

    for _y, level in sorted(levels.items()):
        # There and back, so that a box can follow a neighbour that has made room.
        for place in (*range(len(level)), *reversed(range(len(level)))):
            if below := children.get(i := level[place]):
                lowest = max((xs[n] + apart(n, i) for n in level[place - 1 : place]), default=-inf)
                highest = min(
                    (xs[n] - apart(n, i) for n in level[place + 1 : place + 2]), default=inf
                )
                xs[i] = min(max((xs[below[0]] + xs[below[-1]]) / 2, lowest), highest)
    return [(x, y) for x, (_x, y) in zip(xs, centres, strict=True)]


def _corners(
    centres: list[tuple[float, float]], sizes: list[tuple[float, float]]
) -> list[tuple[float, float]]:
    """Top left corners from Graphviz's centres, whose y grows upwards."""
    placed = [(*centre, *size) for centre, size in zip(centres, sizes, strict=True)]
    level_tops: dict[float, float] = {}
    for _x, y, _width, height in placed:
        level_tops[y] = max(level_tops.get(y, 0), y + height / 2)
    top, left = max(level_tops.values()), min(x - width / 2 for x, _y, width, _height in placed)
    return [
        (round(x - width / 2 - left + MARGIN, 1), round(top - level_tops[y] + MARGIN, 1))
        for x, y, width, _height in placed
    ]


@lru_cache(maxsize=64)
def _centres(*graph: Hashable) -> list[list[float]]:
    try:
        return _helper(*graph)
    except HelperTimedOut:
        raise InputError(
            "The picture took too long to lay out. Fold some branches, or draw one branch."
        ) from None
    except HelperFailed as error:
        if "cannot open shared object file" not in str(error):
            raise
        raise InputError(
            "Pictures need system libraries that this computer lacks. On Debian or Ubuntu, "
            "install %(packages)s.",
            packages="libglib2.0-0 libx11-6 libxext6 libxrender1 libexpat1",
        ) from None


def run_graphviz(
    sizes: list[list[float]], links: list[list[int]], gap: float, level_gap: float
) -> list[list[float]]:
    """The centre of each node, in points. Runs in the helper process."""

    def inches(points: float) -> str:
        return f"{points / POINTS_PER_INCH:.3f}"

    graph = pygraphviz.AGraph(directed=True, nodesep=inches(gap), ranksep=inches(level_gap))
    graph.graph_attr.update(ordering="out", splines="none")
    graph.node_attr.update(shape="box", fixedsize="true", label="")
    for i, (width, height) in enumerate(sizes):
        graph.add_node(i, width=inches(width), height=inches(height))
    graph.add_edges_from(links)
    # pygraphviz warns of every large graph; the time limit already deals with those.
    with warnings.catch_warnings(action="ignore"):
        plain = graph.draw(format="plain", prog="dot").decode()
    records = (line.split() for line in plain.splitlines() if line.startswith("node "))
    centres = sorted((int(name), float(x), float(y)) for _kind, name, x, y, *_rest in records)
    return [[x * POINTS_PER_INCH, y * POINTS_PER_INCH] for _number, x, y in centres]
