"""The memory of all of a server's processes, while an analyst works on a large business table.

python -m benchmarks.memory [MEGABYTES]

Memory is the sum of the resident sizes, so what the processes share is counted in each.
"""

import re
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import psutil

from benchmarks.common import fresh_seed, print_header, print_row
from tests.analyst import Analyst
from tests.servers import Server

HEADER = "Order,Ordered,Delivered,E-mail,City,Channel,Items,Amount,Discount,Note,Returned\n"
CITIES = ("Hà Nội", "Đà Nẵng", "Huế", "Cần Thơ", "Hải Phòng", "Nha Trang", "Vinh")
CHANNELS = ("Shop", "Web", "Phone")
WORDS = (
    "customer asked for delivery after six called twice about invoice address changed gift wrap "
    "left at reception paid by transfer box damaged replacement sent wants a quote next month"
)
ROWS_AT_ONCE = 50_000


def order_lines(first: int, draw: np.random.Generator) -> Iterator[str]:
    """Nearly every order number, e-mail address and note is the only one of its kind."""
    words = np.array(WORDS.split())
    ordered = np.datetime64("2021-01-01") + draw.integers(0, 1800, ROWS_AT_ONCE)
    wait, items = draw.integers(1, 15, (2, ROWS_AT_ONCE))
    amounts, discounts = draw.lognormal(6, 1, ROWS_AT_ONCE), draw.integers(0, 40, ROWS_AT_ONCE)
    returned = draw.random(ROWS_AT_ONCE) < 0.05 + 0.3 * (wait > 9) + 0.3 * (amounts > 900)
    columns = (
        np.arange(first, first + ROWS_AT_ONCE),
        *(ordered, ordered + wait, items, amounts, discounts, returned),
        draw.choice(CITIES, ROWS_AT_ONCE),
        draw.choice(CHANNELS, ROWS_AT_ONCE),
        draw.choice(words, (ROWS_AT_ONCE, 9)),
    )
    for row in zip(*(column.tolist() for column in columns), strict=True):
        number, day, arrival, count, amount, discount, is_returned, city, channel, note = row
        yield (
            f"SO-{number:08},{day:%d/%m/%Y},{arrival},"
            f"{note[0]}.{number * 7919 % 10**8}@example.com,"
            f'{city},{channel},{count},"${amount:,.2f}",{discount}%,{" ".join(note)},'
            f"{'Yes' if is_returned else 'No'}\n"
        )


def write_orders(path: Path, megabytes: int, seed: int) -> int:
    draw, rows = np.random.default_rng(seed), 0
    with path.open("wb") as file:
        file.write(HEADER.encode())
        while file.tell() < megabytes * 10**6:
            file.write("".join(order_lines(rows, draw)).encode())
            rows += ROWS_AT_ONCE
    return rows


class Meter:
    def __init__(self, server: Server) -> None:
        self._web = psutil.Process(server.pid)

    def gigabytes(self) -> tuple[float, float]:
        """Of all processes, and of the web process."""
        web = total = self._web.memory_info().rss
        for child in self._web.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                total += child.memory_info().rss
        return total / 1e9, web / 1e9

    @contextmanager
    def step(self, name: str) -> Iterator[None]:
        readings, done, start = [self.gigabytes()], threading.Event(), time.perf_counter()

        def watch() -> None:
            while not done.wait(0.05):
                readings.append(self.gigabytes())

        threading.Thread(target=watch, daemon=True).start()
        yield
        done.set()
        print_row(name, time.perf_counter() - start, *max(readings), self.gigabytes()[0])


def work_through(analyst: Analyst, meter: Meter, path: Path, rows: int) -> None:
    with meter.step("Upload and read"):
        dataset = analyst.upload(path.read_bytes())
    pages = f"/datasets/{dataset}"
    with meter.step("Data, first and last page"):
        analyst.get(f"{pages}/")
        analyst.get(f"{pages}/", page=rows // 50)
    with meter.step("Choose what to predict"):
        key = analyst.hidden_field(f"{pages}/profile/target/", "key")
        analyst.post(f"{pages}/profile/target/", key=key, column=HEADER.count(","))
    with meter.step("Profile"):
        started = analyst.post(f"{pages}/profile/start/", fragment=True)
        if job := re.search(r"/jobs/([-\w]{36})/", started.text):
            analyst.result_of(job[1])
        for page in ("", "reports/", "columns/3/", "columns/7/"):
            analyst.get(f"{pages}/profile/{page}")
    with meter.step("Train"):
        tree = analyst.train(dataset, target="Returned")
    with meter.step("Tree, suggestions and rows"):
        for page in ("", "suggestions/", "rows/"):
            analyst.get(f"/trees/{tree}/{page}", revision=analyst.revision(tree))
    with meter.step("Quality and rules"):
        for page in ("quality/", "rules/", "rules/1/"):
            analyst.get(f"/trees/{tree}/{page}")
    with meter.step("Read again"):
        again = analyst.api("POST", f"datasets/{dataset}/reading", data={"options": "{}"})
        analyst.result_of(again.json()["id"])
    with meter.step("Idle"):
        time.sleep(5)


def main() -> None:
    megabytes = int(sys.argv[1]) if sys.argv[1:] else 838
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "orders.csv")
        rows = write_orders(path, megabytes, fresh_seed())
        print(f"{rows:,} rows, {path.stat().st_size / 1e6:.0f} MB")
        with Server(Path(folder, "data")) as server:
            analyst = Analyst(server.url, server.link)
            analyst.train(analyst.upload(b"a,b\n1,x\n2,y\n"), target="b")
            print_header(["Step", "Time", "Peak, GB", "Of it the web process", "Afterwards"])
            work_through(analyst, Meter(server), path, rows)


if __name__ == "__main__":
    main()
