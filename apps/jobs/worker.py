"""The worker: hands waiting jobs to its processes, vouches for them, and recovers lost ones."""

import logging
import os
import secrets
import socket
import threading
import time
from multiprocessing.connection import wait

from django.db import connection
from django.db.models.functions import Now

from apps.jobs import housekeeping, scheduling
from apps.jobs.models import Job, State, Worker
from apps.jobs.process import JobProcess
from apps.jobs.running import claim
from treeweb import reserve

logger = logging.getLogger(__name__)

# All in seconds.
POLL = 0.05
HEARTBEAT = 1
PRESENCE = 4
TIME_TO_STOP = 2
IDLE_LIFE = 120
# One is kept for the next job, and one for a job that comes while that runs.
KEPT_IDLE = 2


class Supervisor:
    def __init__(self, slots: int, compiled: threading.Event) -> None:
        """The processes load the kernels ahead of their jobs once `compiled` is set."""
        self.name = f"{socket.gethostname()}:{os.getpid()}:{secrets.token_hex(3)}"
        self.slots = slots
        self.stopping = threading.Event()
        self._compiled = compiled
        self._processes: list[JobProcess] = []
        self._last_heartbeat = self._last_presence = self._last_death = -float("inf")

    def run(self) -> None:
        """Until `stopping` is set. Jobs under way then go back to wait for another worker."""
        logger.info("worker %s: started with %d slots", self.name, self.slots)
        threading.Thread(target=housekeeping.keep_house, args=[self.stopping], daemon=True).start()
        try:
            while not self.stopping.is_set():
                try:
                    self._step()
                except Exception:
                    logger.exception("worker %s: trying again shortly", self.name)
                    connection.close()
                    self.stopping.wait(HEARTBEAT)
        finally:
            for process in list(self._processes):
                self._discard(process)
            Worker.objects.filter(name=self.name).delete()
            connection.close()

    def _step(self) -> None:
        wait([process.pipe for process in self._processes], POLL)
        for process in list(self._processes):
            is_alive = process.listen()
            if process.spent:
                self._discard(process)
            elif not is_alive:
                logger.warning("process %s died; its job was %s", process.pid, process.job)
                self._last_death = time.monotonic()
                self._discard(process)
        if time.monotonic() - self._last_heartbeat > HEARTBEAT:
            self._last_heartbeat = time.monotonic()
            reserve.release_if_short()
            self._vouch_for_jobs()
            self._recover_jobs()
        self._start_jobs()
        self._keep_processes_ready()

    def _idle(self) -> list[JobProcess]:
        """Best first: warm, then the one whose caches hold the latest work."""
        idle = [process for process in self._processes if not process.busy]
        return sorted(idle, key=lambda each: (each.warm, each.last_job_ended), reverse=True)

    def _start_jobs(self) -> None:
        for process in self._idle():
            owners = [each.job.owner_id for each in self._processes if each.job]
            for job_id in scheduling.next_jobs(owners, self.slots):
                if job := claim(job_id, f"{self.name}:{process.pid}"):
                    process.run(job)
                    break
            else:
                return

    def _vouch_for_jobs(self) -> None:
        now = time.monotonic()
        if now - self._last_presence > PRESENCE:
            if not Worker.objects.filter(name=self.name).update(seen=Now()):
                Worker.objects.create(name=self.name, seen=Now())
            self._last_presence = now
        for process in list(self._processes):
            if not process.job:
                continue
            attempt = Job.objects.attempt_of(process.job)
            running = attempt.filter(state=State.RUNNING)
            if running.update(heartbeat=Now(), compiling=process.compiling):
                continue
            # Cancelled, deleted or given to another worker, and deep in a call that never asks.
            if not attempt.filter(state__in=[State.DONE, State.FAILED]).exists():
                process.unwanted_since = process.unwanted_since or now
                if now - process.unwanted_since > TIME_TO_STOP:
                    self._discard(process)

    def _recover_jobs(self) -> None:
        abandoned = Job.objects.abandoned()
        if abandoned.exists():
            logger.warning("%d jobs of a lost worker will run again", abandoned.run_again())

    def _keep_processes_ready(self) -> None:
        now = time.monotonic()
        idle = self._idle()
        for process in idle[KEPT_IDLE:]:
            if now - process.idle_since > IDLE_LIFE:
                self._discard(process)
        idle = idle[:KEPT_IDLE]

        # One at a time, so that another is free for a job.
        cold = [process for process in idle if not process.warm]
        if cold and self._compiled.is_set() and not any(each.warming for each in self._processes):
            cold[0].warm_up()

        is_any_warm = any(process.warm for process in self._processes)
        spare = [
            each for each in self._processes if not each.job and (is_any_warm or not each.warming)
        ]
        has_room = len(self._processes) < self.slots
        if not spare and has_room and now - self._last_death > HEARTBEAT:
            self._processes.append(JobProcess())

    def _discard(self, process: JobProcess) -> None:
        self._processes.remove(process)
        process.kill()
        if process.job:
            Job.objects.attempt_of(process.job).run_again()
