"""A process that runs one job at a time, so that a crash or a lack of memory costs only that job.

A new interpreter imports this module before Django is set up, so it imports no models at its top.
"""

import shutil
import tempfile
import time
from contextlib import suppress
from enum import Enum
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import TYPE_CHECKING

import psutil
from django.conf import settings

from apps.jobs import warm_up
from apps.jobs.children import SPAWN, follow_parent, give_way_to_pages
from treeweb.engine.kernel_cache import on_compiling
from treeweb.startup import start_django

if TYPE_CHECKING:
    from apps.jobs.models import Job

# A process that holds more after a job is replaced: only its end surely gives the memory back.
MOST_IDLE_BYTES = 512 * 2**20


class News(Enum):
    IDLE = "idle"
    SPENT = "spent"
    COMPILING = "compiling"
    COMPILED = "compiled"


class JobProcess:
    """The worker's handle on the process."""

    def __init__(self) -> None:
        self.pipe, far_end = SPAWN.Pipe()
        self._scratch = Path(tempfile.mkdtemp(dir=settings.SCRATCH_DIR))
        self._process = SPAWN.Process(target=_serve, args=(far_end, self._scratch), daemon=True)
        self._process.start()
        far_end.close()
        self.job: Job | None = None
        self.busy = True
        self.spent = False
        self.warm = False
        self.warming = False
        self.compiling = False
        self.last_job_ended = 0.0
        self.idle_since = time.monotonic()
        self.unwanted_since: float | None = None

    @property
    def pid(self) -> int | None:
        return self._process.pid

    def run(self, job: Job) -> None:
        self.job, self.busy = job, True
        self._send((job.pk, job.attempt))

    def warm_up(self) -> None:
        self.busy = self.warming = True
        self._send(None)

    def _send(self, order: object) -> None:
        # If the process has just died, `listen` finds out.
        with suppress(OSError):
            self.pipe.send(order)

    def listen(self) -> bool:
        """Take in the process's news. False if it has died."""
        try:
            while self.pipe.poll():
                news = self.pipe.recv()
                self.compiling = news == News.COMPILING
                if news == News.IDLE:
                    self._become_idle()
                elif news == News.SPENT:
                    self.spent, self.job = True, None
        except EOFError, OSError:
            return False
        # On Windows the pipe stays open if the process died before it took up its end.
        return self._process.is_alive()

    def _become_idle(self) -> None:
        self.idle_since = time.monotonic()
        if self.job:
            self.last_job_ended = self.idle_since
        self.warm |= self.warming
        self.busy = self.warming = False
        self.job = self.unwanted_since = None

    def kill(self) -> None:
        self._process.kill()
        self._process.join()
        self.pipe.close()
        shutil.rmtree(self._scratch, ignore_errors=True)


def _serve(pipe: Connection, scratch: Path) -> None:
    follow_parent()
    # Copies of users' files must not outlive a process that is killed.
    tempfile.tempdir = str(scratch)
    start_django()
    from django.db import close_old_connections
    from django.urls import reverse

    from apps.jobs.models import Job
    from apps.jobs.running import execute

    reverse("home")  # Imports every app's views, and through them its jobs.
    # Only now: the first upload waits for this start, while the compilers fill the cores.
    give_way_to_pages()
    reports = partial(pipe.send, News.COMPILING), partial(pipe.send, News.COMPILED)
    with suppress(EOFError, ConnectionError), on_compiling(*reports):
        while True:
            pipe.send(News.IDLE)
            order = pipe.recv()
            # Housekeeping removes a folder that has long been unused.
            scratch.mkdir(exist_ok=True)
            if order is None:
                warm_up.warm_up(*warm_up.KERNELS)
                continue
            close_old_connections()
            is_sound = all(map(execute, Job.objects.filter(pk=order[0], attempt=order[1])))
            if not is_sound or psutil.Process().memory_info().rss > MOST_IDLE_BYTES:
                pipe.send(News.SPENT)
                return
