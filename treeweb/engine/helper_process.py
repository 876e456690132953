"""Other processes for native libraries that hold the GIL, or can crash or hang."""

import atexit
import math
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pkgutil import resolve_name
from typing import IO, Any

import msgspec


class HelperFailed(RuntimeError):
    """The function raised an error, or its process died."""


class HelperTimedOut(HelperFailed):
    """The function ran past its time limit and was stopped."""


class Helper:
    """One process that runs `function`, named "module:name". Values travel as MessagePack."""

    def __init__(self, function: str) -> None:
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        # -P keeps the working directory, which may hold anyone's files, off the import path.
        command, pipe = [sys.executable, "-P", "-m", __name__, function], subprocess.PIPE
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=self._log)

    def call(
        self,
        *arguments: object,
        result_type: Any = Any,
        time_limit: float = math.inf,
        waiting: Callable[[float], object] | None = None,
    ) -> Any:
        """`waiting` is told the seconds that have passed, and can cancel the call by raising."""
        started = time.monotonic()
        with ThreadPoolExecutor(1) as thread:
            answer = thread.submit(self._exchange, arguments)
            try:
                while not wait([answer], min(time_limit, 0.25)).done:
                    if (elapsed := time.monotonic() - started) > time_limit:
                        raise HelperTimedOut(f"the call took more than {time_limit} s")
                    if waiting:
                        waiting(elapsed)
            except BaseException:
                self.process.kill()
                raise
        error, result = msgspec.msgpack.decode(answer.result(), type=tuple[str, result_type | None])
        if error:
            raise HelperFailed(error)
        return result

    def _exchange(self, arguments: object) -> bytes:
        assert self.process.stdin and self.process.stdout
        with suppress(OSError):
            _send(self.process.stdin, arguments)
        if answer := _receive(self.process.stdout):
            return answer
        code = self.process.wait()
        self._log.seek(0)
        raise HelperFailed(f"the process ended with code {code}: {self._log.read()!r}")

    def close(self) -> None:
        # Leaving the block closes the pipes and collects the exit code.
        with suppress(OSError), self._log, self.process:
            self.process.kill()


class HelperPool:
    """Runs up to `processes` calls at once, in helpers that start on demand and are kept."""

    def __init__(self, function: str, time_limit: float, processes: int = 2) -> None:
        self._function, self._time_limit, self._processes = function, time_limit, processes
        self._reset()
        atexit.register(self.close)
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._reset)

    def _reset(self) -> None:
        self._idle: list[Helper] = []
        self._turns = threading.Semaphore(self._processes)

    def __call__(self, *arguments: object) -> Any:
        with self._turns:
            helper = self._take()
            try:
                result = helper.call(*arguments, time_limit=self._time_limit)
            except BaseException:
                helper.close()
                raise
            self._idle.append(helper)
            return result

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def _take(self) -> Helper:
        with suppress(IndexError):
            while (helper := self._idle.pop()).process.poll() is not None:
                helper.close()
            return helper
        return Helper(self._function)


def cap_memory(size: int) -> None:
    """For a function that runs in a helper. Windows has no such limit."""
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_AS, (size, size))


def _send(pipe: IO[bytes], value: object) -> None:
    data = msgspec.msgpack.encode(value)
    pipe.writelines([len(data).to_bytes(8), data])
    pipe.flush()


def _receive(pipe: IO[bytes]) -> bytes:
    """Empty if the pipe closed before the whole message came."""
    data = pipe.read(size := int.from_bytes(pipe.read(8)))
    return data if len(data) == size else b""


def _serve(name: str) -> None:
    # Whatever the library prints must not mix with the answers.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    function = resolve_name(name)
    while request := _receive(sys.stdin.buffer):
        try:
            answer = ("", function(*msgspec.msgpack.decode(request)))
        except Exception as error:
            answer = (f"{type(error).__name__}: {error}", None)
        _send(answers, answer)


if __name__ == "__main__":
    _serve(sys.argv[1])
