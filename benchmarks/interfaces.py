"""The same work done through each interface: pages, API, command and Python.

Each keeps the dataset and tree that it made last. A feature that an interface lacks is no method.
"""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import requests

from apps.jobs.warm_up import KERNELS, warm_up
from tests.analyst import Analyst
from tests.servers import Server, treeweb
from treeweb.engine import TreeClassifier, read_table
from treeweb.engine.exports.rule_formats import ExportOptions, Format, export_rules
from treeweb.engine.profiling.profile import profile_table
from treeweb.engine.rules.extraction import tree_rules

TARGET = "target"
_POLL_SECONDS = 0.04
_WARM_UP_SECONDS = 10


@contextmanager
def ready_server(data_dir: Path) -> Iterator[Analyst]:
    """A server that has had the time to load its kernels, as it has while a user finds a file."""
    warm_up(*KERNELS)
    with Server(data_dir) as server:
        time.sleep(_WARM_UP_SECONDS)
        yield Analyst(server.url, server.link)


class _Upload:
    """A form with one file, streamed as a browser does. requests would copy it in memory."""

    HEADERS = {"Content-Type": "multipart/form-data; boundary=----TheOnlyPart"}
    _HEAD = b'------TheOnlyPart\r\nContent-Disposition: form-data; name="file"; filename="t.csv"'
    _TAIL = b"\r\n------TheOnlyPart--\r\n"

    def __init__(self, file: Path) -> None:
        self.file, self.head = file, self._HEAD + b"\r\n\r\n"

    def __len__(self) -> int:
        return len(self.head) + self.file.stat().st_size + len(self._TAIL)

    def __iter__(self) -> Iterator[bytes]:
        yield self.head
        with self.file.open("rb") as content:
            yield from iter(lambda: content.read(2**20), b"")
        yield self._TAIL


class Pages:
    """The requests that a browser makes, without the time that it takes to paint."""

    def __init__(self, analyst: Analyst) -> None:
        self.analyst = analyst

    def _follow(self, response: requests.Response) -> requests.Response:
        """Wait for the job that a page shows, if any, and fetch its result."""
        if address := response.headers.get("HX-Redirect"):
            response = self.analyst.get(address)
        pattern = r'data-job="(\S+)" data-state="(\w+)" data-result="(\S*)"'
        while "html" in response.headers["Content-Type"] and (
            job := re.search(pattern, response.text)
        ):
            status, state, result = job.groups()
            if state == "done":
                return self.analyst.get(result or status.replace("status", "download"))
            assert state in ("queued", "running"), response.text
            time.sleep(_POLL_SECONDS)
            response = self.analyst.get(status)
        return response

    def _send(self, path: str, file: Path) -> requests.Response:
        headers = _Upload.HEADERS | {"X-CSRFToken": self.analyst.session.cookies["treeweb_csrf"]}
        return self._follow(self.analyst.send("POST", path, data=_Upload(file), headers=headers))

    def upload(self, file: Path) -> None:
        self.dataset = re.search(r"/datasets/\d+/", self._send("/datasets/upload/", file).url)[0]
        with file.open() as lines:
            self.target_place = next(lines).strip().split(",").index(TARGET)

    def profile(self) -> None:
        choice = f"{self.dataset}profile/target/"
        self.key = self.analyst.hidden_field(choice, "key")
        page = self.analyst.post(choice, key=self.key, column=self.target_place)
        if "profile/start/" in page.text:
            page = self._follow(self.analyst.post(f"{self.dataset}profile/start/", fragment=True))
        self.key = re.search(r'name="key" value="([^"]*)"', page.text)[1]

    def train(self, method: str, prune: bool = True, max_depth: int | None = None) -> None:
        """On all rows, as the other interfaces do. Ends with the tree drawn in the studio."""
        form = {"method": method, "pruning": "" if prune else "off", "max_depth": max_depth}
        started = self.analyst.post(
            f"{self.dataset}profile/train/", key=self.key, set_aside="0", **form
        )
        self.tree = urlsplit(self._follow(started).url).path

    def cross_validate(self) -> None:
        self._follow(self.analyst.post(f"{self.tree}quality/cross-validate/"))

    def click(self) -> None:
        self.analyst.get(f"{self.tree}suggestions/", node=0)

    def draw(self) -> None:
        self.analyst.get(f"{self.tree}picture.svg")

    def list_rules(self) -> None:
        self.analyst.get(f"{self.tree}rules/")

    def export(self, format: Format) -> bytes:
        return self._follow(self.analyst.get(f"{self.tree}rules/export/", format=format)).content

    def score(self, file: Path) -> None:
        scored = urlsplit(self._send(f"{self.tree}predict/files/", file).url).path
        self._follow(self.analyst.post(f"{scored}download/", format="csv"))

    def edit(self) -> None:
        revision = self.analyst.hidden_field(self.tree, "revision")
        form = {"revision": revision, "node": 0, "action": "suggested", "column": "x1"}
        self._follow(self.analyst.post(f"{self.tree}edit/", fragment=True, **form))


class Api:
    def __init__(self, analyst: Analyst) -> None:
        self.analyst = analyst

    def _result(self, response: requests.Response) -> dict:
        job = response.json()
        while job["state"] in ("queued", "running"):
            time.sleep(_POLL_SECONDS)
            job = self.analyst.job(job["id"])
        assert job["state"] == "done", job
        return job

    def _send(self, path: str, file: Path) -> dict:
        headers = _Upload.HEADERS | {"Authorization": f"Bearer {self.analyst.token}"}
        sent = self.analyst.send("POST", f"/api/v1/{path}", data=_Upload(file), headers=headers)
        return self._result(sent)

    def upload(self, file: Path) -> None:
        self.dataset = self._send("datasets", file)["result"]["dataset"]

    def profile(self) -> None:
        self.analyst.api("GET", f"datasets/{self.dataset}/profile", params={"target": TARGET})

    def train(self, method: str) -> None:
        order = {"dataset": self.dataset, "target": TARGET, "method": method, "set_aside": 0}
        self.tree = self._result(self.analyst.api("POST", "trees", json=order))["result"]["tree"]

    def export(self, format: Format) -> None:
        self.analyst.api("GET", f"trees/{self.tree}/rules", params={"format": format})

    def score(self, file: Path) -> None:
        job = self._send(f"trees/{self.tree}/predict-file", file)
        self.analyst.api("GET", f"jobs/{job['id']}/download")


class Command:
    """Whole processes: start-up counts, and so does reading the file in each that needs it."""

    def __init__(self, folder: Path) -> None:
        self.tree, self.out = folder / "tree.json", folder / "out"

    def _run(self, *arguments: object) -> None:
        done = treeweb(*arguments)
        assert done.returncode == 0, done.stderr

    def upload(self, file: Path) -> None:
        self.file = file
        self._run("inspect", file)

    def profile(self) -> None:
        self._run("inspect", self.file, "--target", TARGET)

    def train(self, method: str, prune: bool = True, max_depth: int | None = None) -> None:
        options = ["--method", method, *["--no-prune"] * (not prune)]
        options += ["--max-depth", str(max_depth)] if max_depth else []
        self._run("train", self.file, "--target", TARGET, "--out", self.tree, *options)

    def export(self, format: Format) -> bytes:
        self._run("rules", self.tree, "--format", format, "--out", self.out)
        return self.out.read_bytes()

    def score(self, file: Path) -> None:
        self._run("predict", self.tree, file, "--out", self.out)


class Python:
    def upload(self, file: Path) -> None:
        self.table = read_table(file)
        self.inputs = self.table.to_pandas()
        self.target = self.inputs.pop(TARGET)

    def profile(self) -> None:
        profile_table(self.table, TARGET)

    def train(self, method: str) -> None:
        self.model = TreeClassifier(method).fit(self.inputs, self.target)

    def list_rules(self) -> None:
        tree_rules(self.model.tree_)

    def export(self, format: Format) -> bytes:
        return export_rules(tree_rules(self.model.tree_), format, ExportOptions())

    def score(self, file: Path) -> None:
        self.model.predict(self.inputs)
