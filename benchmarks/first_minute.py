"""A newcomer's waits in Chromium, from `treeweb serve` to the first PDF, with no kernel compiled.

python -m benchmarks.first_minute [--reading 5 0]

The newcomer looks at each page for `--reading` seconds before the next click. A wait lasts from
that click until its result is on the page. On a busy machine, other programs want every core.
The command's wait is that for `treeweb train` on the same file.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.common import best_time, print_header, print_row
from tests.chromium import INSTALLED
from tests.servers import Server, environment, treeweb
from treeweb import samples
from treeweb.engine.threads import CORES

FILE, TARGET = samples.FOLDER / "churn.csv", "Left"


def upload(page: Page) -> None:
    page.locator("input[type=file]").set_input_files(FILE)
    page.get_by_role("button", name=TARGET).wait_for()


def profile(page: Page) -> None:
    page.get_by_role("button", name=TARGET).click()
    page.get_by_role("button", name="Train a tree").wait_for()


def train(page: Page) -> None:
    page.get_by_role("button", name="Train a tree").click()
    page.wait_for_url("**/trees/*/")
    page.locator("svg text", has_text="Contract").first.wait_for()


def list_rules(page: Page) -> None:
    page.get_by_role("link", name="Rules", exact=True).click()
    page.get_by_role("link", name="PDF report").wait_for()


def report(page: Page) -> None:
    with page.expect_download() as download:
        page.get_by_role("link", name="PDF report").click()
    assert download.value.path().read_bytes().startswith(b"%PDF")


STEPS: dict[str, Callable[[Page], None]] = {
    "Upload": upload,
    "Profile": profile,
    "Tree": train,
    "Rules": list_rules,
    "PDF": report,
}


@contextmanager
def other_programs(count: int) -> Iterator[None]:
    with ExitStack() as running:
        for _ in range(count):
            loop = running.enter_context(subprocess.Popen([sys.executable, "-c", "while 1: pass"]))
            running.callback(loop.kill)
        yield


def waits(browser: Browser, folder: Path, cache: str, reading: float) -> list[float]:
    """For the first page, and then for each step."""
    with browser.new_context() as context:
        context.set_default_timeout(300_000)
        page, start = context.new_page(), time.perf_counter()
        with Server(tempfile.mkdtemp(dir=folder), NUMBA_CACHE_DIR=cache) as server:
            page.goto(server.url + server.link)
            seconds = [time.perf_counter() - start]
            for step in STEPS.values():
                page.wait_for_timeout(1000 * reading)
                seconds.append(best_time(partial(step, page), repeats=1))
            return seconds


def command_wait(folder: Path, cache: str) -> float:
    def run() -> None:
        train = ("train", FILE, "--target", TARGET, "--out", folder / "tree.json")
        treeweb(*train, NUMBA_CACHE_DIR=cache).check_returncode()

    return best_time(run, repeats=1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reading", type=float, nargs="+", default=[5, 0], metavar="SECONDS")
    parser.add_argument("--machine", nargs="+", choices=["idle", "busy"], default=["idle", "busy"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        folder, browser = Path(scratch), playwright.chromium.launch(executable_path=INSTALLED)

        def empty() -> str:
            return tempfile.mkdtemp(dir=folder)

        print_header(["Cache", "Machine", "Reading", "First page", *STEPS, "Longest"])
        for machine in options.machine:
            for reading in options.reading:
                with other_programs(CORES if machine == "busy" else 0):
                    seconds = waits(browser, folder, empty(), reading)
                print_row("empty", machine, f"{reading:g} s", *seconds, max(seconds))

        cache = empty()
        first, later = command_wait(folder, cache), command_wait(folder, cache)
        fill = "from apps.jobs.compilers import start_compiling; start_compiling().wait()"
        subprocess.check_call([sys.executable, "-c", fill], env=environment(NUMBA_CACHE_DIR=cache))
        seconds = waits(browser, folder, cache, reading=0)
        print_row("full", "idle", "0 s", *seconds, max(seconds))
        print_header(["Command, empty cache", "Command, later"])
        print_row(first, later)


if __name__ == "__main__":
    main()
