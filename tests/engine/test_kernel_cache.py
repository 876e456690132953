import os
import subprocess
import sys

import pytest

# Prints whether it had to compile the smallest kernel, after another process has got as far.
PROGRAM = """
import sys

import numpy as np

from treeweb.engine.splits.kernels.routing import add_up

print(flush=True)
sys.stdin.read()
add_up(np.array([-1, 0]), sums := np.ones((2, 1)))
assert sums.tolist() == [[2], [1]]
print("compiled" if add_up.stats.cache_misses else "loaded")
"""


def run_together(processes, **environment):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    started = [
        subprocess.Popen([sys.executable, "-c", PROGRAM], env=environment, **pipes)
        for _ in range(processes)
    ]
    for process in started:
        process.stdout.readline()
    for process in started:
        process.stdin.close()
    printed = []
    for process in started:
        with process:
            printed.append(process.stdout.read().strip())
    return sorted(printed)


def cached_in(folder):
    return {**os.environ, "NUMBA_CACHE_DIR": str(folder)}


def test_of_processes_that_miss_a_kernel_at_once_only_one_compiles_it(tmp_path):
    assert run_together(3, **cached_in(tmp_path)) == ["compiled", "loaded", "loaded"]


@pytest.mark.linux
def test_kernels_are_kept_in_the_users_cache_folder_under_short_names(tmp_path):
    run_together(1, **cached_in("") | {"XDG_CACHE_HOME": str(tmp_path)})
    [code] = tmp_path.glob("treeweb/kernels-*/*.nbc")
    assert len(str(code.relative_to(tmp_path))) < 70


def test_without_a_cache_folder_the_engine_still_works(tmp_path):
    (tmp_path / "file").touch()
    assert run_together(1, **cached_in(tmp_path / "file" / "cache")) == ["compiled"]


def test_only_versions_that_have_long_been_unused_are_cleared(tmp_path):
    old, recent, foreign = (
        tmp_path / name for name in ("kernels-00000000000a", "kernels-00000000000b", "kernels-x")
    )
    for folder in (old, recent, foreign):
        folder.mkdir()
        (folder / "code").touch()
    for folder in (old, foreign):
        os.utime(folder, (0, 0))
    run_together(1, **cached_in(tmp_path))
    assert [folder.exists() for folder in (old, recent, foreign)] == [False, True, True]
