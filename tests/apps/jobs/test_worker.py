"""A real worker with real job processes, on the test's database."""

import threading
from urllib.parse import urlsplit

import psutil
import pytest
from django.db import connection
from django.db.models import Q

from apps.accounts.models import User
from apps.jobs.models import Job, State
from apps.jobs.running import start_job
from apps.jobs.worker import Supervisor
from tests import job_functions
from tests.servers import wait_until
from treeweb.engine.i18n import message


@pytest.fixture
def worker(transactional_db, settings, monkeypatch):
    settings.JOBS_INLINE = False
    if connection.vendor == "postgresql":
        url = urlsplit(settings.TEST_DATABASE_URL)._replace(path=connection.settings_dict["NAME"])
        monkeypatch.setenv("DATABASE_URL", url.geturl())
    # These jobs use no kernels, so nothing is gained by loading them.
    supervisor = Supervisor(slots=2, compiled=threading.Event())
    thread = threading.Thread(target=supervisor.run)
    thread.start()

    def stop():
        supervisor.stopping.set()
        thread.join()

    yield stop
    stop()


def start(function, user, **arguments):
    return start_job(function, user, message("Working"), **arguments)


def reaches(job, state):
    wait_until(Job.objects.filter(Q(state=state) | Q(finished__isnull=False), pk=job.pk).exists)
    job.refresh_from_db()
    assert job.state == state, job.error
    return job


def test_a_pile_of_long_jobs_does_not_block_a_short_one(worker, owner, teammate, tmp_path):
    gate = tmp_path / "gate"
    long_jobs = [
        start(job_functions.add_user, owner, username=name, wait_for=str(gate)) for name in "abc"
    ]
    reaches(start(job_functions.add_user, teammate, username="short"), State.DONE)
    assert Job.objects.unfinished().count() == 3
    gate.touch()
    assert [reaches(job, State.DONE).attempt for job in long_jobs] == [1, 1, 1]


def test_a_job_that_kills_its_process_fails_alone(worker, owner, teammate, tmp_path):
    gate = tmp_path / "gate"
    bystander = start(job_functions.add_user, teammate, username="calm", wait_for=str(gate))
    assert "ran out of memory" in reaches(start(job_functions.die, owner), State.FAILED).error
    gate.touch()
    assert reaches(bystander, State.DONE).attempt == 1


def test_a_cancelled_job_that_never_reports_gives_up_its_slot(worker, owner, tmp_path):
    stuck = start(job_functions.add_user, owner, username="stuck", wait_for=str(tmp_path / "never"))
    reaches(stuck, State.RUNNING)
    Job.objects.cancel()
    reaches(start(job_functions.add_user, owner, username="next"), State.DONE)
    assert not User.objects.filter(username__startswith="stuck").exists()


def test_a_stopped_worker_hands_its_job_back(worker, owner, tmp_path):
    job = start(job_functions.add_user, owner, username="a", wait_for=str(tmp_path / "never"))
    reaches(job, State.RUNNING)
    worker()
    assert Job.objects.get().state == State.QUEUED


def process_of(job):
    return int(job.worker.rpartition(":")[2])


def test_a_process_that_has_grown_gives_its_memory_back(worker, owner):
    small = reaches(start(job_functions.keep_memory, owner, megabytes=1), State.DONE)
    large = reaches(start(job_functions.keep_memory, owner, megabytes=600), State.DONE)
    wait_until(lambda: not psutil.pid_exists(process_of(large)), seconds=30)
    assert (small.attempt, large.attempt) == (1, 1)
    reaches(start(job_functions.keep_memory, owner, megabytes=1), State.DONE)


def test_no_job_runs_in_a_process_that_ran_out_of_memory(worker, owner):
    failed = start(job_functions.keep_memory, owner, megabytes=1, then_fail=True)
    assert "out of memory" in reaches(failed, State.FAILED).error
    wait_until(lambda: not psutil.pid_exists(process_of(failed)), seconds=30)
    reaches(start(job_functions.keep_memory, owner, megabytes=1), State.DONE)
