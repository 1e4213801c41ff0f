"""Runs tileglide from a checkout, with nothing installed but Python 3.11 or later.

    python tools/run.py play     any words go on to the `tileglide` command
    python tools/run.py test     further words go on to pytest

It keeps a virtual environment in `.venv`, and installs there only what the command needs.
"""

import contextlib
import hashlib
import os
import re
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
OLDEST_PYTHON = (3, 11)
MEDIA_FLAGS = ("--video", "--plot")
# A URL, or a libpq connection string.
POSTGRES = re.compile(r"^\s*postgres(ql)?(\+\w+)?://|(^|\s)(host|hostaddr|dbname|service|user)\s*=")


def main(words: "list[str]") -> None:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(f"tileglide needs Python 3.11 or later, and this is {sys.version.split()[0]}")
    if words[:1] == ["test"]:
        prepare("test")
        os.chdir(ROOT)
        become(["-m", "pytest", "-n", "auto", "--maxprocesses", "4", *words[1:]])
    prepare(extra_for(words))
    become(["-P", "-m", "tileglide_tools", *words])


def extra_for(words: "list[str]") -> str:
    """The optional dependencies that a command needs."""
    extras = ["media"] if any(word.startswith(MEDIA_FLAGS) for word in words) else []
    texts = [word.split("--store=")[-1] for word in (*words, os.environ.get("TILEGLIDE_STORE", ""))]
    return ",".join([*extras, "postgres"] if any(map(POSTGRES.search, texts)) else extras)


def prepare(extra: str) -> None:
    """Installs the project, unless this checkout and this manifest are installed already."""
    wanted = hashlib.sha256(os.fsencode(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    stamp = ENVIRONMENT / f"installed-{extra or 'game'}"
    ENVIRONMENT.mkdir(exist_ok=True)
    with (ENVIRONMENT / "lock").open("w") as lock:
        wait_for(lock.fileno())  # a server and a client may well be started together
        if PYTHON.exists() and stamp.exists() and stamp.read_text() == wanted:
            return
        print(f"Installing tileglide into {ENVIRONMENT}", file=sys.stderr)
        if not (PYTHON.exists() and any(ENVIRONMENT.glob("installed-*"))):
            create_environment()
        project = f".[{extra}]" if extra else "."
        install = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-e", project]
        if subprocess.call([PYTHON, *install], cwd=ROOT, stdout=sys.stderr):
            sys.exit("tileglide: the installation failed; pip's message above says why")
        for done in {stamp, ENVIRONMENT / "installed-game"}:
            done.write_text(wanted)


def create_environment() -> None:
    for stale in [*ENVIRONMENT.glob("installed-*"), *PYTHON.parent.glob("python*")]:
        stale.unlink()  # left by a Python that has since been removed
    try:
        venv.create(ENVIRONMENT, with_pip=True, symlinks=sys.platform != "win32")
    except subprocess.CalledProcessError:
        sys.exit("tileglide: this Python cannot install pip; on Debian, install python3-venv")


def wait_for(lock: int) -> None:
    if sys.platform == "win32":
        import msvcrt

        while True:
            with contextlib.suppress(OSError):  # it gives up after ten seconds
                msvcrt.locking(lock, msvcrt.LK_LOCK, 1)
                break
    else:
        import fcntl

        fcntl.flock(lock, fcntl.LOCK_EX)


def become(arguments: "list[str]") -> None:
    """Hands this process over, so that signals and the exit status are the command's own."""
    if sys.platform == "win32":
        child = subprocess.Popen([PYTHON, *arguments])
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # the console gives Ctrl-C to both
        sys.exit(child.wait())
    os.execv(PYTHON, [str(PYTHON), *arguments])


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    except OSError as error:
        sys.exit(f"tileglide: cannot set up {ENVIRONMENT}: {error}")
