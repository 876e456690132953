from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from apps.accounts.models import User
from apps.jobs import running
from apps.jobs.models import Job, State, Worker
from apps.jobs.running import Run, claim, execute, start_job
from tests import job_functions
from treeweb.engine.errors import Cancelled
from treeweb.engine.i18n import message

TITLE = message("Working")


@pytest.fixture
def waiting(settings, owner):
    settings.JOBS_INLINE = False
    return start_job(job_functions.add_user, owner, TITLE, username="made")


def made():
    return list(User.objects.filter(username__contains="made").values_list("username", flat=True))


def fall_silent():
    Job.objects.update(heartbeat=timezone.now() - timedelta(minutes=1))


def test_result_is_committed_and_downloaded_under_a_safe_name(owner, owner_client):
    job = start_job(job_functions.add_user, owner, TITLE, username="made")
    assert (job.state, made()) == (State.DONE, ["made-1"])
    response = owner_client.get(f"/jobs/{job.pk}/download/")
    assert response.getvalue() == b"a,b\n"
    assert response["Content-Disposition"].endswith("b%C3%A1o%20c%C3%A1o%20_1__2.csv")


@pytest.mark.parametrize(
    ("failure", "words"),
    [("input", "Column &lt;Age&gt; is empty."), ("disk", "disk is full"), ("deleted", "deleted")],
)
def test_failure_is_explained_and_leaves_nothing(owner, owner_client, stored_files, failure, words):
    upload = SimpleUploadedFile("rows.csv", b"a\n1\n")
    job = start_job(job_functions.fail_in_commit, owner, TITLE, upload=upload, failure=failure)
    assert words in owner_client.get(job.get_absolute_url()).text
    assert (job.state, made(), stored_files()) == (State.FAILED, [], [])


def test_running_out_of_memory_is_explained(owner):
    assert "out of memory" in start_job(job_functions.allocate_too_much, owner, TITLE).error


def test_a_bug_is_logged_and_not_shown(settings, owner, caplog):
    settings.JOBS_INLINE = False
    job = start_job(job_functions.fail_in_commit, owner, TITLE, failure="bug")
    execute(claim(job.pk, "worker"))
    job.refresh_from_db()
    assert job.error.startswith("Something went wrong")
    assert "ZeroDivisionError" in caplog.text


def test_only_marked_functions_run(owner):
    with pytest.raises(LookupError):
        start_job(made, owner, TITLE)


def test_one_of_two_workers_gets_the_job(waiting):
    assert claim(waiting.pk, "first") == waiting
    assert claim(waiting.pk, "second") is None


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_a_worker_taken_for_dead_cannot_commit_too(waiting, stored_files, order):
    first = claim(waiting.pk, "first")
    fall_silent()
    Job.objects.abandoned().run_again()
    attempts = [first, claim(waiting.pk, "second")]
    for index in order:
        execute(attempts[index])
    assert (made(), len(stored_files())) == (["made-2"], 1)


def test_cancelling_stops_progress_and_the_commit(waiting, owner_client, stored_files, monkeypatch):
    monkeypatch.setattr(running, "SECONDS_BETWEEN_REPORTS", 0)
    claimed = claim(waiting.pk, "worker")
    Run(claimed).progress(0.4)
    assert "40% done" in owner_client.get(f"/jobs/{waiting.pk}/status/").text

    owner_client.post(f"/jobs/{waiting.pk}/cancel/")
    with pytest.raises(Cancelled):
        Run(claimed).progress(0.5)
    execute(claimed)
    assert (Job.objects.get().state, made(), stored_files()) == (State.CANCELLED, [], [])


def test_a_job_does_not_stay_running_when_every_worker_is_gone(waiting, owner_client):
    claim(waiting.pk, "worker")
    fall_silent()
    assert "no worker is running" in owner_client.get(waiting.get_absolute_url()).text
    Worker.objects.create(name="new", seen=timezone.now())
    assert "Waiting for its turn" in owner_client.get(waiting.get_absolute_url()).text


def test_a_job_that_waits_for_the_compiler_says_so(waiting, owner_client):
    claim(waiting.pk, "worker")
    Job.objects.update(compiling=True)
    assert "once after an install" in owner_client.get(waiting.get_absolute_url()).text


def test_a_clock_that_was_set_back_keeps_no_dead_worker_alive(waiting, owner_client):
    claim(waiting.pk, "worker")
    ahead = timezone.now() + timedelta(hours=7)
    Job.objects.update(heartbeat=ahead)
    Worker.objects.create(name="worker", seen=ahead)
    assert "no worker is running" in owner_client.get(waiting.get_absolute_url()).text
    assert Job.objects.get().state == State.QUEUED
