"""The studio over HTTP, on a real server: clicks, edits, and a large tree beside another user.

python -m benchmarks.studio [--rows 100000 1000000]
"""

import argparse
import re
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from http.cookiejar import CookieJar
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, Request, build_opener

import pandas as pd
from sklearn.tree import DecisionTreeClassifier

from benchmarks.common import best_time, fresh_seed, print_header, print_row, synthetic_frame
from tests.servers import Server, treeweb
from treeweb.engine.exports import layout
from treeweb.engine.exports.tree_cards import WIDTH

REPEATS = 9
# The server and its job processes load their kernels in the background after they start.
WARM_UP_SECONDS = 15
LARGE_TREE_RULES = 1001

STORE = """
from pathlib import Path
from django.conf import settings
from apps.accounts.models import User
from tests.trees import stored_tree
settings.JOBS_INLINE = True
names = [f"x{{j}}" for j in range(20)]
print(stored_tree(User.objects.get(), Path({path!r}), "target", names, **{options!r}).pk)
"""


class Browser:
    def __init__(self, server: Server) -> None:
        self.url, self.cookies = server.url, CookieJar()
        self.opener = build_opener(HTTPCookieProcessor(self.cookies))
        self.ask(server.link)

    def ask(self, path: str, form: dict[str, object] | None = None, htmx: bool = False) -> str:
        headers = {"HX-Request": "true"} if htmx else {}
        headers["X-CSRFToken"] = "".join(c.value or "" for c in self.cookies if "csrf" in c.name)
        body = None if form is None else urlencode(form).encode()
        with self.opener.open(Request(self.url + path, body, headers)) as response:
            return response.read().decode()

    def seconds(
        self, path: str, form: dict[str, object] | None = None, htmx: bool = False
    ) -> float:
        start = time.perf_counter()
        self.ask(path, form, htmx)
        return time.perf_counter() - start


def store(data_dir: Path, frame: pd.DataFrame, **options: object) -> str:
    """Make a tree in the data folder of a server that is not running, and give its address."""
    frame.to_parquet(table := data_dir.parent / "table.parquet")
    root = Path(__file__).parent.parent
    code = STORE.format(path=str(table), options=options)
    done = treeweb("manage", "shell", "-c", code, TREEWEB_DATA_DIR=data_dir, PYTHONPATH=root)
    assert done.returncode == 0, done.stderr
    return f"/trees/{done.stdout.split()[-1]}/"


def layout_seconds(nodes: int) -> float:
    """Graphviz on a tree of this size, with sizes that the cache has not seen."""
    edges = [((i - 1) // 2, i) for i in range(1, nodes)]
    heights = iter(range(80, 200))
    layout.warm_up()
    return best_time(
        lambda: layout.lay_out(dict.fromkeys(range(nodes), (WIDTH, next(heights))), edges)
    )


def larger_child(panel: str) -> int:
    """The smaller may have only a handful of rows."""
    branches = re.findall(r'data-go-to="(\d+)".*?class="num">([\d,]+)<', panel, re.DOTALL)
    return int(max(branches, key=lambda branch: int(branch[1].replace(",", "")))[0])


def clicks_and_edits(browser: Browser, tree: str, frame: pd.DataFrame) -> None:
    first = browser.seconds(f"{tree}suggestions/?node=0")
    # The other style is the same search on numbers, but is not in the cache of rankings.
    ranking = browser.seconds(f"{tree}suggestions/?node=0&style=each-value")
    train = frame.sample(frac=0.75, random_state=0)
    stump = DecisionTreeClassifier(max_depth=1, criterion="entropy")
    peer = best_time(lambda: stump.fit(train.drop(columns="target"), train["target"].cat.codes))

    revision = 1

    def edit(node: int, **fields: object) -> float:
        nonlocal revision
        revision += 1
        form = {"revision": revision - 1, "node": node, **fields}
        return browser.seconds(f"{tree}edit/", form, htmx=True)

    browser.ask(tree)
    plain, taken, typed, click = [], [], [], []
    for j in range(REPEATS):
        plain.append(browser.seconds("/trees/"))
        taken.append(edit(0, action="suggested", column=f"x{j}"))
        panel = browser.ask(f"{tree}?revision={revision}", htmx=True)
        assert f"Split by x{j}" in panel
        child = larger_child(panel)
        click.append(
            browser.seconds(f"{tree}?node={child}&revision={revision}", htmx=True)
            + browser.seconds(f"{tree}suggestions/?node={child}")
        )
        cut = f"{frame['x19'].median():.3f}"
        typed.append(
            edit(child, action="draft", column="x19", mode="cuts", cuts=cut, blanks="best")
        )

    page, drawing = statistics.median(plain), layout_seconds(5)
    for what, seconds, other, against in (
        ("first ranking: table loaded and encoded", first, peer, "depth-1 fit"),
        ("ranked splits at the root", ranking, peer, "depth-1 fit"),
        ("click on a new node, ranking included", statistics.median(click), page, "plain page"),
        (
            "suggested split of the root, redrawn",
            statistics.median(taken),
            page + drawing,
            "page + layout",
        ),
        (
            "typed cut of a child, redrawn",
            statistics.median(typed),
            page + drawing,
            "page + layout",
        ),
    ):
        faster = against == "depth-1 fit"
        ratio = f"{other / seconds:.1f}x as fast" if faster else f"{seconds / other:.1f}x the time"
        print_row(f"{len(frame):,}", what, seconds, against, other, ratio)


def large_tree(browser: Browser, other: Browser, tree: str) -> None:
    browser.ask("/trees/")
    opening = browser.seconds(tree)
    alone = [other.seconds("/trees/") for _ in range(30)]
    with ThreadPoolExecutor(1) as pool:
        start = time.perf_counter()
        drawing = pool.submit(browser.ask, f"{tree}?unfold=all")
        beside = []
        while not drawing.done():
            beside.append(other.seconds("/trees/"))
        unfolded = time.perf_counter() - start
    nodes = drawing.result().count("data-node=")
    print_header([f"A tree of {nodes:,} nodes", "seconds"])
    print_row("opened, folded", opening)
    print_row("drawn with everything unfolded", unfolded)
    print_row("another user's page, alone (median)", statistics.median(alone))
    print_row(f"the same during that drawing (median of {len(beside)})", statistics.median(beside))
    print_row("the same, slowest", max(beside))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[100_000, 1_000_000])
    sizes, seed = parser.parse_args().rows, fresh_seed()
    frames = [synthetic_frame(rows, seed=seed) for rows in sizes]
    with tempfile.TemporaryDirectory() as folder:
        data_dir = Path(folder, "data")
        with Server(data_dir) as first_start:
            first_start.stop()
        unpruned = {"method": "cart", "prune": False, "max_rules": LARGE_TREE_RULES}
        large = store(data_dir, synthetic_frame(30_000, seed=seed), **unpruned)
        roots = [store(data_dir, frame, by_hand=True, set_aside=0.25) for frame in frames]
        with Server(data_dir) as server:
            time.sleep(WARM_UP_SECONDS)
            browser = Browser(server)
            large_tree(browser, Browser(server), large)
            print_header(["Rows x 20", "Action", "Seconds", "Against", "Seconds", "Ratio"])
            for root, frame in zip(roots, frames, strict=True):
                clicks_and_edits(browser, root, frame)


if __name__ == "__main__":
    main()
