"""How the processes that a server or a worker starts behave."""

import multiprocessing
import os
import signal
import sys
import threading
from contextlib import suppress
from pathlib import Path

import psutil

# Forking a process that has threads is not safe, and Windows cannot.
SPAWN = multiprocessing.get_context("spawn")


def follow_parent() -> None:
    """End when the parent ends, and leave Ctrl+C, which reaches both, for it to act on."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def end_with_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()


def give_way_to_pages() -> None:
    if sys.platform == "win32":
        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(5)
    # When memory runs out, Linux is to pick the largest job and never the web server.
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")
