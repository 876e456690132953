"""Long-lived processes for native libraries that hold the GIL, or can crash or hang."""

import atexit
import os
import subprocess
import sys
import threading
from contextlib import suppress
from pkgutil import resolve_name
from typing import Any

import msgspec


class HelperFailed(RuntimeError):
    """The function raised an error, or its process died."""


class HelperTimedOut(HelperFailed):
    """The function ran past its time limit and was stopped."""


class HelperProcess:
    """Calls `function`, named "module:name", in another process. Arguments and result are JSON.

    Up to `processes` calls run at once. A process starts when it is first needed and ends with
    its parent.
    """

    def __init__(self, function: str, time_limit: float, processes: int = 2) -> None:
        self._function = function
        self._time_limit = time_limit
        self._processes = processes
        self._reset()
        atexit.register(self.close)
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._reset)

    def _reset(self) -> None:
        self._idle: list[subprocess.Popen[bytes]] = []
        self._turns = threading.Semaphore(self._processes)

    def __call__(self, *arguments: object) -> Any:
        request = msgspec.json.encode(arguments) + b"\n"
        with self._turns:
            process = self._take()
            try:
                error, result = msgspec.json.decode(self._exchange(process, request))
            except BaseException:
                _stop(process)
                raise
            self._idle.append(process)
        if error:
            raise HelperFailed(error)
        return result

    def close(self) -> None:
        while self._idle:
            _stop(self._idle.pop())

    def _take(self) -> subprocess.Popen[bytes]:
        with suppress(IndexError):
            while (process := self._idle.pop()).poll() is not None:
                _stop(process)
            return process
        # -P keeps the working directory, which may hold anyone's files, off the import path.
        command = [sys.executable, "-P", "-m", __name__, self._function]
        return subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
        )

    def _exchange(self, process: subprocess.Popen[bytes], request: bytes) -> bytes:
        assert process.stdin and process.stdout
        expired = threading.Event()

        def expire() -> None:
            expired.set()
            process.kill()

        timer = threading.Timer(self._time_limit, expire)
        timer.daemon = True
        timer.start()
        try:
            with suppress(OSError):
                process.stdin.write(request)
                process.stdin.flush()
            answer = process.stdout.readline()
        finally:
            timer.cancel()
        if answer.endswith(b"\n"):
            return answer
        if expired.is_set():
            raise HelperTimedOut(f"{self._function} took more than {self._time_limit} s")
        raise HelperFailed(f"the process of {self._function} ended with code {process.wait()}")


def _stop(process: subprocess.Popen[bytes]) -> None:
    # Leaving the block closes the pipes and collects the exit code.
    with suppress(OSError), process:
        process.kill()


def _serve(name: str) -> None:
    # Whatever the library prints must not mix with the answers.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    function = resolve_name(name)
    for request in sys.stdin.buffer:
        try:
            answer = ("", function(*msgspec.json.decode(request)))
        except Exception as error:
            answer = (f"{type(error).__name__}: {error}", None)
        answers.write(msgspec.json.encode(answer) + b"\n")
        answers.flush()


if __name__ == "__main__":
    _serve(sys.argv[1])
