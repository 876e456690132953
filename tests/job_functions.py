"""Jobs with which the tests drive the job machinery. Workers import them by name."""

import errno
import os
import signal
import time
from pathlib import Path

from apps.accounts.models import User
from apps.jobs.running import job
from treeweb.engine.errors import InputError

FAILURES = {
    "input": lambda: InputError("Column %(name)s is empty.", name="<Age>"),
    "disk": lambda: OSError(errno.ENOSPC, "No space left on device"),
    "deleted": User.DoesNotExist,
    "bug": ZeroDivisionError,
}


@job
def add_user(run, username, wait_for=None):
    """Until the file `wait_for` exists it sits in a call that never reports progress."""
    run.offer_download(b"a,b\n", 'báo cáo "1"/2.csv')
    while wait_for and not Path(wait_for).exists():
        time.sleep(0.02)
    with run.commit() as result:
        result.data = {"user": User.objects.create(username=f"{username}-{run.job.attempt}").pk}


@job
def fail_in_commit(run, failure):
    run.offer_download(b"half", "half.csv")
    with run.commit():
        User.objects.create(username="half-made")
        raise FAILURES[failure]()


@job
def allocate_too_much(run):
    bytearray(2**60)


@job
def die(run):
    """What the system does to a process when memory runs out."""
    os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))


_kept = []


@job
def keep_memory(run, megabytes, then_fail=False):
    """As a cache does, or an allocator that does not give freed memory back."""
    _kept.append(b"x" * (megabytes * 2**20))
    if then_fail:
        raise MemoryError
