"""Real `treeweb` processes on loopback, for tests and benchmarks."""

import os
import re
import shlex
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

import psutil
import psycopg

from treeweb.engine.scratch import scratch_folder

IS_WINDOWS = sys.platform == "win32"
# CI points this at the command that the wheel installed.
COMMAND = shlex.split(os.environ.get("TEST_COMMAND", "")) or [sys.executable, "-m", "treeweb"]


def wait_until(condition, seconds=240):
    start = time.monotonic()
    while not (outcome := condition()):
        assert time.monotonic() - start < seconds, f"gave up waiting for {condition}"
        time.sleep(min(0.25, 0.02 + (time.monotonic() - start) / 20))
    return outcome


def query(data_dir, statement, **settings):
    """The first column of each row."""
    if address := settings.get("DATABASE_URL"):
        with psycopg.connect(address) as database:
            return [row[0] for row in database.execute(statement)]
    with closing(sqlite3.connect(data_dir / "treeweb.sqlite3", timeout=60)) as database, database:
        return [row[0] for row in database.execute(statement)]


def environment(**settings):
    ours = ("TREEWEB_", "DJANGO_", "DATABASE_URL")
    return {name: value for name, value in os.environ.items() if not name.startswith(ours)} | {
        name: str(value) for name, value in settings.items()
    }


def treeweb(*arguments, **settings):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)],
        env=environment(**settings),
        cwd=tempfile.gettempdir(),
        capture_output=True,
        encoding="utf-8",
        timeout=240,
    )


class Process:
    """A command that runs until it is stopped. Use it in a `with` block."""

    def __init__(self, *arguments, **settings):
        self._folder = scratch_folder()
        self._log = Path(self._folder.name) / "log"
        with self._log.open("wb") as log:
            self._process = subprocess.Popen(
                [*COMMAND, *map(str, arguments)],
                env=environment(**settings),
                cwd=self._folder.name,
                stdout=log,
                stderr=log,
                creationflags=subprocess.CREATE_NEW_PROCESS_GROUP if IS_WINDOWS else 0,
            )
        self.pid = self._process.pid

    @property
    def log(self):
        return self._log.read_text(encoding="utf-8")

    def printed(self, pattern):
        assert self._process.poll() is None, self.log
        return re.search(pattern, self.log)

    def stop(self):
        self._process.send_signal(signal.CTRL_BREAK_EVENT if IS_WINDOWS else signal.SIGTERM)
        return self._process.wait(60)

    def kill(self, alone=False):
        """As in a power cut: the process and its job processes get no chance to tidy up."""
        if self._process.poll() is None:
            parent = psutil.Process(self.pid)
            # So that it starts no more processes.
            parent.suspend()
            for process in [*([] if alone else parent.children(recursive=True)), parent]:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
        self._process.wait()

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        self.kill()
        if failure:
            print(self.log, file=sys.stderr)
        self._folder.cleanup()


class Server(Process):
    def __init__(self, data_dir, *options, port=0, **settings):
        arguments = ("serve", "--port", port, "--data-dir", data_dir, "--no-browser", *options)
        super().__init__(*arguments, **settings)
        try:
            self.url, self.link = wait_until(
                lambda: self.printed(r"(https?://[^/\s]+)(/account/link/\S+)?\n")
            ).groups()
        except BaseException:
            self.kill()
            raise
