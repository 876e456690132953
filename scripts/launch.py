"""Installs what is missing into .venv, and then starts TreeWeb or its tests, on any system.

    install [dev]   the pinned dependencies; "dev" adds those of the checks
    run OPTIONS     `treeweb serve`
    test OPTIONS    pytest, without the tests that need other servers
    packages NAMES  Debian packages

An older Python must get as far as being told that it is too old, so this file uses no new syntax.
"""

import hashlib
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
IS_WINDOWS = sys.platform == "win32"
PYTHON = str(VENV / ("Scripts/python.exe" if IS_WINDOWS else "bin/python"))
IS_READY = "import pip, sys; sys.exit(sys.version_info < (3, 15))"
GRAPHVIZ_LIBRARIES = ("libglib2.0-0", "libx11-6", "libxext6", "libxrender1", "libexpat1")


def tell(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def succeeds(*command: str) -> bool:
    if not shutil.which(command[0]):
        return False
    return subprocess.run(command, capture_output=True).returncode == 0


def hand_over(*arguments: str) -> None:
    """End as .venv's Python does with these arguments."""
    if not IS_WINDOWS:
        os.execv(PYTHON, [PYTHON, *arguments])
    # Windows cannot replace a process. Ctrl+C reaches the new one too, which is left to act on it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.exit(subprocess.call([PYTHON, *arguments]))


def has_packages(*names: str) -> bool:
    """Installs those that are missing. Without root and apt-get it only names them."""
    if shutil.which("dpkg-query"):
        query = ["dpkg-query", "--show", "--showformat", "${db:Status-Status}\n", *names]
        states = subprocess.run(query, capture_output=True).stdout.split()
        if states.count(b"installed") == len(names):
            return True
    listed = " ".join(names)
    if not shutil.which("apt-get") or os.geteuid() != 0:
        tell(f"System packages are missing. On Debian or Ubuntu: sudo apt-get install {listed}")
        return False
    tell(f"Installing system packages: {listed}")
    subprocess.check_call(["apt-get", "update", "-qq"])
    subprocess.check_call(
        ["apt-get", "install", "-qq", "--no-install-recommends", *names],
        env={**os.environ, "DEBIAN_FRONTEND": "noninteractive"},
        stdout=subprocess.DEVNULL,
    )
    return True


def packages(*names: str) -> None:
    if not has_packages(*names):
        sys.exit(1)


def install(extra: str = "") -> None:
    pins = "requirements-dev.txt" if extra else "requirements.txt"
    stamp = VENV / f"installed-{pins}"
    sources = [bytes(ROOT), (ROOT / "pyproject.toml").read_bytes(), (ROOT / pins).read_bytes()]
    wanted = hashlib.sha256(b"".join(sources)).digest()
    if stamp.exists() and stamp.read_bytes() == wanted and shutil.which(PYTHON):
        return

    if not succeeds(PYTHON, "-c", IS_READY):
        if sys.version_info < (3, 15):  # noqa: UP036
            sys.exit("TreeWeb needs Python 3.15 or later: https://www.python.org/downloads/")
        subprocess.check_call([sys.executable, "-m", "venv", "--clear", str(VENV)])
    tell("Installing into .venv. The first time takes a few minutes.")
    # Where a wheel is missing, pip would try to build LLVM, and fail after pages of output.
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    pip += ["--only-binary", ":all:", "--constraint", pins]
    if subprocess.call([*pip, "--editable", f".[{extra}]" if extra else "."], cwd=ROOT):
        sys.exit("The install failed. docs/deployment.md lists the systems that TreeWeb runs on.")
    # pip does this for all but an editable project, whose first start would have to.
    subprocess.call([PYTHON, "-m", "compileall", "-qq", "treeweb", "apps"], cwd=ROOT)
    # Graphviz comes in a wheel, but links to libraries that slim Linux images leave out.
    if sys.platform == "linux" and not succeeds(PYTHON, "-c", "import pygraphviz"):
        packages(*GRAPHVIZ_LIBRARIES)
    stamp.write_bytes(wanted)


def run(*options: str) -> None:
    install()
    # -P keeps the working directory, which may hold anyone's files, off the import path.
    hand_over("-P", "-m", "treeweb", "serve", *options)


def test(*options: str) -> None:
    install("dev")
    os.chdir(ROOT)
    has_browser = succeeds(PYTHON, "-m", "tests.chromium")
    if not has_browser and not (sys.platform == "linux" and has_packages("chromium")):
        tell("Without Chromium, Chrome or Edge, tests/browser is left out.")
        options = ("--ignore", "tests/browser", *options)
    hand_over("-m", "pytest", *options)


if __name__ == "__main__":
    commands = {"install": install, "run": run, "test": test, "packages": packages}
    try:
        commands[sys.argv[1]](*sys.argv[2:])
    except subprocess.CalledProcessError as failure:
        sys.exit(failure.returncode)
